"""Templates for the labels that nobody has described.

A label's name may say what it means (`works_for`), leave the direction open (`founder`), or say
nothing (`R1`). So templates are proposed from the name and from the words between the label's gold
arguments, and the untrained entailment model picks the one that tells the gold data apart best.
"""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence

import numpy as np

from ...candidates.gold import TrainingBatch
from ...candidates.schema import Schema
from .queries import Query, Templates, class_queries

PREPOSITIONS = frozenset("about as at by for from in into of on to with".split())  # noqa: SIM905
#: A phrase between two arguments makes a template if it has at most this many words.
MAX_PHRASE = 5
#: The most phrases that are tried for a label.
N_PHRASES = 3
#: Each template is tried on this many positives, and on as many negatives.
N_TRIALS = 8
#: So few trials are noisy, so another template must beat the name's likeliest by this much.
NAME_BONUS = 0.1


def name_templates(label: str) -> list[str]:
    """The ways to read a label's name as a sentence, the likeliest first."""
    words = _words_of(label)
    phrase = " ".join(words)
    if words[-1] in PREPOSITIONS:
        # Of three words, the first may be the head's type, as in OrgBased_In.
        phrases = [phrase, " ".join(words[1:])] if len(words) > 2 else [phrase]
        verbs = [verb for each in phrases for verb in _with_preposition(each)]
        return [f"{{head}} {verb} {{tail}}." for verb in verbs]
    as_verb = f"{{head}} {_as_verb(phrase) if len(words) == 1 else phrase} {{tail}}."
    return [
        as_verb,
        f"{{tail}} is the {phrase} of {{head}}.",
        f"{{head}} is the {phrase} of {{tail}}.",
    ]


def _words_of(label: str) -> list[str]:
    name = re.split(r"[:/]", label.strip(":/"))[-1] or label
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()) or [label]


def _with_preposition(phrase: str) -> list[str]:
    """Make "is part of", "is located in" and "works for" of their bare forms."""
    needs_is = re.search(r"( of$)|^(?!is |was |has )(\w+ed|born|made|held|known) ", phrase)
    return [f"is {phrase}", phrase] if needs_is else [_as_verb(phrase)]


def _as_verb(phrase: str) -> str:
    """Turn "work for" into "works for". A first word that is inflected already stays."""
    return re.sub(r"^([a-z]+)\b(?<!s)(?<!ed)", r"\1s", phrase)


def phrase_templates(positives: Sequence[Query], least_count: int) -> list[str]:
    """Templates from the commonest short phrases between the arguments of gold relations."""
    counts: Counter[str] = Counter()
    for query in positives:
        first, second = sorted([query.head, query.tail], key=lambda arg: arg.start)
        between = [token for token in first.doc[first.end : second.start] if not token.is_space]
        has_content = any(token.is_alpha and not token.is_stop for token in between)
        names_others = any(token.ent_type or token.is_punct for token in between)
        if has_content and not names_others and len(between) <= MAX_PHRASE:
            roles = ["{head}", "{tail}"] if first is query.head else ["{tail}", "{head}"]
            counts[" ".join([roles[0], *map(str, between), roles[1]]) + "."] += 1
    common = [each for each in counts if counts[each] >= least_count]
    return sorted(common, key=lambda each: (-counts[each], len(each), each))[:N_PHRASES]


def choose_templates(
    entailment: Callable[[Sequence[Query]], np.ndarray],
    schema: Schema,
    batches: Sequence[TrainingBatch],
    described: Templates,
) -> dict[str, list[str]]:
    """The described templates, and one that no other label has for each of the rest."""
    chosen = {label: list(templates) for label, templates in described.items()}
    if not (undescribed := [label for label in schema.labels if label not in chosen]):
        return chosen
    positives, negatives = _collect_queries(schema, batches, undescribed)
    sample = random.Random(0).sample
    for label in undescribed:
        taken = {template for templates in chosen.values() for template in templates}
        from_name = [each for each in name_templates(label) if each not in taken]
        from_name = from_name or [f"{{head}} {label} {{tail}}."]
        # A name such as "based in" says what it means. A phrase from one sentence could only beat
        # it by luck.
        least_count = 2 if _words_of(label)[-1] in PREPOSITIONS else 1
        phrases = phrase_templates(positives[label], least_count)
        proposed = from_name + [each for each in phrases if each not in taken]
        trials = [
            sample(each[label], min(len(each[label]), N_TRIALS)) for each in (positives, negatives)
        ]
        merits = [_separation(entailment, template, *trials) for template in proposed]
        merits[0] += NAME_BONUS
        chosen[label] = [proposed[int(np.argmax(merits))]]
    return chosen


def _collect_queries(
    schema: Schema, batches: Sequence[TrainingBatch], labels: Collection[str]
) -> tuple[dict[str, list[Query]], dict[str, list[Query]]]:
    """Each label's true and false queries, still without a template."""
    positives: dict[str, list[Query]] = defaultdict(list)
    negatives: dict[str, list[Query]] = defaultdict(list)
    blank = dict.fromkeys(labels, ("",))
    for batch in batches:
        for row, column in np.argwhere(batch.candidates.allowed).tolist():
            if (label := schema.classes[column].label) in labels:
                side = positives if batch.classes[row, column] else negatives
                side[label].append(class_queries(batch.candidates, blank, row, column)[0])
    return positives, negatives


def _separation(
    entailment: Callable[[Sequence[Query]], np.ndarray],
    template: str,
    positives: Sequence[Query],
    negatives: Sequence[Query],
) -> float:
    """How much more probable the template is for the positives than for the negatives."""
    if not positives:
        return 0.0
    scores = entailment([each._replace(template=template) for each in [*positives, *negatives]])
    return float(
        scores[: len(positives)].mean() - scores[len(positives) :].sum() / max(len(negatives), 1)
    )
