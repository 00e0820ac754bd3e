"""The networks and objectives: pure torch, with no knowledge of spaCy."""
