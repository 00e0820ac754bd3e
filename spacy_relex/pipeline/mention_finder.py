"""The `mention_finder` component: the spans that a distantly supervised model was trained on."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import srsly
from spacy.language import Language
from spacy.matcher import PhraseMatcher
from spacy.pipeline import Pipe
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import filter_spans, load_model_from_config, minibatch
from thinc.api import Config
from wasabi import msg

from ..doc.record_fields import record_meta
from ..doc.spans import UNTYPED, find_spans, gold_spans
from ..doc.white_space import restore_spans, without_white_space
from ..facts.names import look_up, normalise
from ..util.errors import RelexError
from .components import recognisers
from .loading import load_pipeline

FILE = "mentions.msgpack"
#: What `label` puts in the `meta` of each record that it makes from a table of facts.
DISTANT_META = {"labelled_by": "distant supervision"}


class EntityName(NamedTuple):
    """One way to write an entity, with its type and its id."""

    text: str
    type: str
    kb_id: str


class MentionFinder(Pipe):
    """Sets `doc.ents` the way that `spacy-relex label --kb` found the mentions for a corpus.

    That is with a recogniser, which is saved inside it, or else by matching the names in the table
    of facts. A mention of one of the names gets that name's `kb_id`. Entities that are already set
    stay. `init-config --bags` adds it.

    Example:
        >>> from spacy_relex.pipeline.mention_finder import EntityName
        >>> nlp = spacy.blank("en")
        >>> names = [EntityName(text="Acme", type="ORG", kb_id="Q1")]
        >>> finder = nlp.add_pipe("mention_finder").configure(names, recogniser=None)
        >>> [(span.text, span.kb_id_) for span in nlp("She joined ACME.").ents]
        [('ACME', 'Q1')]
    """

    keeps_given_spans = True

    def __init__(self, nlp: Language, name: str = "mention_finder") -> None:
        self.nlp, self.name = nlp, name
        self.recogniser: Language | None = None
        self.names: dict[str, EntityName] = {}
        self._matcher: PhraseMatcher | None = None

    def configure(self, names: Iterable[EntityName], recogniser: Language | None) -> Self:
        """Set the names and the recogniser, if any, in place of `initialize`."""
        self.names = {normalise(name.text): name for name in names}
        self.recogniser, self._matcher = recogniser, None
        return self

    @property
    def labels(self) -> tuple[str, ...]:
        """The entity types that it can set."""
        if self.recogniser is None:
            return tuple(sorted({name.type or UNTYPED for name in self.names.values()}))
        groups = self.recogniser.pipe_labels
        return tuple(
            label for name in recognisers(self.recogniser) for label in groups.get(name, ())
        )

    def __call__(self, doc: Doc) -> Doc:
        """Set a Doc's entities, unless it already has some."""
        return next(self.pipe([doc]))

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        """Set the entities of a stream of Docs, in batches."""
        for docs in minibatch(stream, batch_size):
            bare = [doc for doc in docs if find_spans(doc) is None]
            for doc, spans in zip(bare, self.find(bare), strict=True):
                doc.set_ents(spans)
            yield from docs

    def find(self, docs: Sequence[Doc]) -> list[list[Span]]:
        """Each Doc's mentions, in order. They don't overlap."""
        copies = [without_white_space(doc) for doc in docs]
        found = (
            self._recognise(copies, self.recogniser)
            if self.recogniser
            else map(self._match, copies)
        )
        return [
            spans if copy is doc else restore_spans(spans, doc)
            for doc, copy, spans in zip(docs, copies, found, strict=True)
        ]

    def _recognise(self, docs: Sequence[Doc], recogniser: Language) -> Iterator[list[Span]]:
        types = self.labels
        for doc, annotated in zip(docs, recogniser.pipe(doc.text for doc in docs), strict=True):
            spans = []
            for span in annotated.ents:
                kb_id, name = span.kb_id_ or span.id_, look_up(self.names, span.text)
                # Washington the person is not Washington the place.
                if name and (name.type == span.label_ or name.type not in types):
                    kb_id = name.kb_id if kb_id in ("", "NIL") or name.kb_id == name.text else kb_id
                place = span.start_char, span.end_char
                spans.append(doc.char_span(*place, span.label_, kb_id, alignment_mode="expand"))
            yield filter_spans(span for span in spans if span)

    def _match(self, doc: Doc) -> list[Span]:
        if self._matcher is None:
            self._matcher = PhraseMatcher(self.nlp.vocab, attr="LOWER")
            patterns: Any = map(
                self.nlp.tokenizer, (" ".join(name.text.split()) for name in self.names.values())
            )
            self._matcher.add("name", patterns)
        spans: list[Span] = []
        reach, overlap = 0, False
        for _, start, end in self._matcher(doc):
            span = doc[start:end]
            text = span.text
            name = self.names.get(normalise(text))
            # Letter case is ignored, except that "apple" is no mention of "Apple".
            if name and not (end - start == 1 and text.islower() and not name.text.islower()):
                span.label_, span.kb_id_ = name.type or UNTYPED, name.kb_id
                spans.append(span)
                reach, overlap = end, overlap or start < reach
        return filter_spans(spans) if overlap else spans

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        corpus: Path | None = None,
    ) -> None:
        """Take the recogniser and the names from the `.mentions.json` file beside `corpus`.

        For a corpus that `label` didn't make, take the names of the examples' spans.
        """
        if corpus and mentions_path(Path(corpus)).exists():
            note = srsly.read_json(mentions_path(Path(corpus)))
            recogniser = load_pipeline(note["pipeline"]) if note["pipeline"] else None
            self.configure(map(EntityName._make, note["names"]), recogniser)
            source = note["pipeline"] or f"the table's {len(self.names)} names"
        else:
            references = [example.reference for example in get_examples()]
            if corpus and any(map(_is_distantly_labelled, references)):
                raise RelexError(
                    f"{mentions_path(Path(corpus))} is missing. `label` wrote it beside the corpus "
                    "to say how mentions are found. Put it back, or to match only the corpus's own "
                    f"names, set [initialize.components.{self.name}] corpus = null."
                )
            spans = (span for doc in references for span in gold_spans(doc))
            self.configure(
                (EntityName(span.text, span.label_, span.kb_id_) for span in spans), None
            )
            source = f"the corpus's {len(self.names)} names"
        msg.info(f"{self.name}: finds mentions in raw text by {source}")

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """The names and the recogniser, as bytes."""
        inner = None
        if self.recogniser:
            inner = [self.recogniser.config.to_str(), self.recogniser.to_bytes()]
        return srsly.msgpack_dumps({"names": list(self.names.values()), "recogniser": inner})

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        """Load what `to_bytes` gave."""
        try:
            state = srsly.msgpack_loads(bytes_data)
        except ValueError:
            raise RelexError(f"{self.name}: {FILE} is damaged. Copy the pipeline again.") from None
        recogniser = None
        if inner := state["recogniser"]:
            recogniser = load_model_from_config(Config().from_str(inner[0])).from_bytes(inner[1])
        return self.configure(map(EntityName._make, state["names"]), recogniser)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """Save the names and the recogniser in a folder."""
        Path(path).mkdir(parents=True, exist_ok=True)
        Path(path, FILE).write_bytes(self.to_bytes())

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        """Load what `to_disk` saved."""
        return self.from_bytes(Path(path, FILE).read_bytes())


def _is_distantly_labelled(doc: Doc) -> bool:
    return isinstance(meta := record_meta(doc), dict) and meta.items() >= DISTANT_META.items()


def mentions_path(corpus: Path) -> Path:
    """The file beside a corpus in which `label` saves its recogniser's name and its names."""
    return corpus.with_name(f"{corpus.stem}.mentions.json")
