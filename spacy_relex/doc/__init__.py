"""Relations, spans and sentences on a spaCy Doc."""
