"""What `train` has found out about the pipeline that it saved."""

import shlex
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from spacy.language import Language
from spacy.training import Example

from ..corpus.reader import input_doc
from ..pipeline.components import finds_spans
from ..scoring.intervals import describe_interval
from ..util.streams import batches
from .plan import pretrained_models

N_WEAKEST = 3
#: The speed is measured on the first texts, up to about this many seconds for each of three runs.
TIMING_SECONDS = 2.0


@dataclass(frozen=True, kw_only=True)
class TrainingResult:
    """What `train` returns. `str()` gives the summary that the command prints.

    Attributes:
        output: The saved pipeline.
        model: The preset and its pretrained model.
        reason: Why that was chosen.
        scores: As `evaluate` gives them.
        scored_on: Which texts those come from, and what else they were used for.
        words_per_second: The whole pipeline's speed.
        mistakes: The page of its mistakes on those texts.
        is_slow: Whether it needs a pass for each pair, so that a student would pay.
        takes_raw_text: Whether it finds the spans too.

    Example:
        >>> result = train(Path("sample.jsonl"), Path("model"), preset="fast", max_steps=8)
        >>> result.model, result.mistakes.name
        ('fast', 'mistakes.html')
    """

    output: Path
    model: str
    reason: str
    scores: dict[str, Any]
    scored_on: str
    words_per_second: float
    mistakes: Path
    is_slow: bool
    takes_raw_text: bool

    def __str__(self) -> str:
        rows = [
            ("Model", f"{self.model}, since {self.reason}"),
            ("F1", f"{_f_score(self.scores, 'rel_micro_f')} on gold spans"),
        ]
        if raw := self.scores.get("end_to_end"):
            entities = f"entities alone {100 * (raw['ents_f'] or 0):.1f}"
            rows.append(("", f"{_f_score(raw, 'rel_strict_f')} from raw text; {entities}"))
        by_label = sorted(self.scores["rel_per_type"].items(), key=lambda item: item[1]["f"])
        weakest = (f"{label} {100 * row['f']:.1f}" for label, row in by_label[:N_WEAKEST])
        advice = ". With --texts, it teaches a far faster model" if self.is_slow else ""
        texts = "texts.txt" if self.takes_raw_text else "texts_with_spans.jsonl"
        rows += [
            ("", self.scored_on),
            ("Weakest", ", ".join(weakest)),
            ("Speed", f"{self.words_per_second:,.0f} words per second{advice}"),
            ("Mistakes", str(self.mistakes)),
            ("Next", f"spacy-relex extract {shlex.quote(str(self.output))} {texts} relations.csv"),
        ]
        return "\n".join(f"{heading:10}{text}" for heading, text in rows)


def _f_score(scores: dict[str, Any], name: str) -> str:
    return f"{100 * scores[name]:.1f} {describe_interval(scores[f'{name}_interval'])}"


def measure_speed(nlp: Language, examples: list[Example]) -> float:
    """The pipeline's words per second on these texts, as the median of three runs."""

    def run() -> float:
        n_words, seconds = 0, 0.0
        for batch in batches(examples, len, 300):
            docs = [input_doc(each.reference, nlp, not finds_spans(nlp)) for each in batch]
            start = time.perf_counter()
            n_words += sum(map(len, nlp.pipe(docs)))
            seconds += time.perf_counter() - start
            if seconds > TIMING_SECONDS:
                break
        return n_words / seconds

    return median(run() for _ in range(3))


def describe_model(preset: str, nlp: Language) -> str:
    """The preset's name, with that of its pretrained model if it has one."""
    model = nlp.config.interpolate()["components"]["relation_extractor"]["model"]
    names = [model["name"]] if "name" in model else pretrained_models(nlp.config)
    return f"{preset} ({names[0]})" if names else preset
