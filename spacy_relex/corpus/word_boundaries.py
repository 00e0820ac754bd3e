"""Holding spans against the words of their text, which shows offsets in the wrong unit."""

import re
from collections.abc import Iterable, Iterator, Sequence

from ..util.errors import PlacedError
from ..util.streams import batches
from .record import Record, SpanRecord

#: Thai, Lao, Tibetan, Myanmar, Khmer, Chinese and Japanese put no space between words, and Korean
#: none between a name and its particle.
UNSPACED = re.compile("[\u0e00-\u109f\u1780-\u17ff\u2e80-\ud7ff\uf900-\ufaff\U00020000-\U0003ffff]")
#: Fewer spans inside words may well be meant, as for "bio" in "biotech".
FEW_CUTS = 5
#: A file is checked this many records at a time.
BATCH_SIZE = 500


def cuts_word(text: str, start: int, end: int) -> bool:
    """Whether either offset falls between two letters or digits of one word."""
    pairs = (text[at - 1 : at + 1] for at in (start, end) if 0 < at < len(text))
    return any(pair.isalnum() and not UNSPACED.search(pair) for pair in pairs)


def checked(records: Iterable[Record]) -> Iterator[Record]:
    """The same records, unless most of their spans cut words."""
    for batch in batches(records, lambda record: 1, BATCH_SIZE):
        require_whole_words(batch)
        yield from batch


def require_whole_words(records: Sequence[Record], few: float = FEW_CUTS) -> None:
    """Refuse spans that mostly cut words, unless they are under `few` and can't be token offsets.

    A span that gives its own text has been held against that, and doesn't count.
    """
    spans = [(record, span) for record in records for span in record.spans]
    cut = [
        (record, span)
        for record, span in spans
        if span.text is None and cuts_word(record.text, span.start, span.end)
    ]
    if 2 * len(cut) <= len(spans):
        return
    if all(_could_count_tokens(record, span) for record, span in spans):
        cause = "The offsets seem to count tokens, where characters are wanted."
    elif len(cut) >= few:
        cause = "The offsets may count bytes, or belong to another version of the text."
    else:
        return
    record, span = cut[0]
    raise PlacedError(
        f"{record.place}: {len(cut)} of {len(spans)} spans start or end inside a word, such as "
        f"{record.text[span.start : span.end]!r}. {cause} If the spans are right, give each its "
        '"text".'
    )


def _could_count_tokens(record: Record, span: SpanRecord) -> bool:
    return span.end <= len(record.tokens or re.findall(r"\w+|[^\w\s]", record.text))
