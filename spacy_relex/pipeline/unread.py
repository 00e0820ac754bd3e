"""Finding the components that a job can skip, since nothing reads what they set."""

import re

from spacy.language import Language

#: They set only tags, morphology and lemmas, which no output file holds.
TAGGING = {"tagger", "morphologizer", "attribute_ruler", "lemmatizer", "trainable_lemmatizer"}
#: They read none of those, unless their config names it.
BLIND = {
    *("tok2vec", "transformer", "parser", "senter", "sentencizer", "ner"),
    *("entity_tagger", "span_tagger", "relation_extractor"),
    *("hide_white_space", "restore_white_space"),
}
_ATTRIBUTES = re.compile(r"'(TAG|POS|MORPH|LEMMA|DEP)'", re.IGNORECASE)
_REGISTERED = re.compile(r"'@\w+': '([^']*)'")
#: How the names of spaCy's, thinc's and our own registered functions start.
_KNOWN = ("spacy.", "spacy-relex.", "spacy-transformers.", "reduce_")


def unread_components(nlp: Language) -> list[str]:
    """The components that tag and lemmatise, if it is certain that nothing needs them."""
    factories = {name: nlp.pipe_factories[name] for name in nlp.pipe_names}
    tagging = [name for name, factory in factories.items() if factory in TAGGING]
    others = repr([nlp.get_pipe_config(name) for name in factories if name not in tagging])
    is_unread = (
        {*factories.values()} <= TAGGING | BLIND
        and not _ATTRIBUTES.search(others)
        and all(name.startswith(_KNOWN) for name in _REGISTERED.findall(others))
        and all(_only_tags(nlp.get_pipe(name)) for name in tagging)
    )
    return tagging if is_unread else []


def _only_tags(pipe: object) -> bool:
    """An attribute ruler can set anything. spaCy's own also label the white space in a parse."""
    rules = getattr(pipe, "patterns", ())
    return all(_ATTRIBUTES.fullmatch(repr(name)) for rule in rules for name in rule["attrs"])
