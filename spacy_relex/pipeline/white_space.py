"""The `hide_white_space` and `restore_white_space` components."""

from collections.abc import Iterable, Iterator

from spacy.language import Language
from spacy.tokens import Doc

from ..doc.white_space import copy_annotation_back, without_white_space

_ORIGINAL = "relex_original"


def hide_white_space(doc: Doc) -> Doc:
    """Hands on a copy of the Doc whose words are parted by single spaces.

    A tagger, a parser or a recogniser would take any other white space for a word.
    `restore_white_space` must follow them.

    Example:
        >>> [token.text for token in hide_white_space(nlp.make_doc("Ada  joined\\nAcme"))]
        ['Ada', 'joined', 'Acme']
    """
    words = without_white_space(doc)
    if words is not doc:
        words.user_data[_ORIGINAL] = doc
    return words


def restore_white_space(words: Doc) -> Doc:
    """Hands on the original Doc again, with all that has been found since `hide_white_space`.

    Example:
        >>> hider = nlp.add_pipe("hide_white_space", first=True)
        >>> restorer = nlp.add_pipe("restore_white_space")
        >>> [span.text for span in nlp("Ada  Byron joined Acme.").ents]
        ['Ada  Byron', 'Acme']
    """
    original = words.user_data.pop(_ORIGINAL, None)
    return words if original is None else copy_annotation_back(words, original)


def pipe_words(nlp: Language, docs: Iterable[Doc], disable: Iterable[str] = ()) -> Iterator[Doc]:
    """`nlp.pipe`, as if the pipeline began and ended with those two components."""
    return map(restore_white_space, nlp.pipe(map(hide_white_space, docs), disable=disable))
