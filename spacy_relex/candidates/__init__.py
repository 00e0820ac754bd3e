"""Which tuples of spans are scored, their gold answers, and how scores become relations."""
