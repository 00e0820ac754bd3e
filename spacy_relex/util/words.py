"""Word lists that read as plain text."""


def word_set(words: str) -> frozenset[str]:
    """The words of a text that is parted by white space."""
    return frozenset(words.split())
