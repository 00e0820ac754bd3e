"""`spacy-relex check`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

from typer import Argument, Option
from wasabi import table

from ..corpus.convert import summarise
from ..corpus.formats import read_corpus
from ..corpus.report import some
from ..inspection import inspect
from ..pipeline.loading import load_pipeline
from ..util.errors import RelexError
from .options import Lang


def check(
    corpus: Annotated[Path, Argument(help="A training corpus, in any format that convert reads.")],
    dev: Annotated[Path | None, Option(help="Its dev set.")] = None,
    lang: Lang = "en",
) -> None:
    """Show what is in a corpus, and what would go wrong in training."""
    records = read_corpus(corpus)
    if not any(record.all_relations for record in records):
        raise RelexError(f"{corpus}: the corpus has no relations.")
    found = inspect(records, load_pipeline(f"blank:{lang}"), read_corpus(dev) if dev else ())
    counts = Counter((seen.label, " > ".join(seen.types)) for seen in found.relation_stats)
    rows = sorted(((*key, count) for key, count in counts.items()), key=lambda r: (r[0], -r[2]))
    print(summarise(records))
    print(table(rows, header=("Label", "Types", "Count"), aligns=("l", "l", "r"), max_col=80))
    for field, name in (
        ("distance", "Tokens between arguments"),
        ("sentences", "Sentences spanned"),
    ):
        values = found.quantiles(field, [0.5, 0.9, 0.99, 1])
        print("{}: median {}, 90% within {}, 99% within {}, at most {}".format(name, *values))
    print(f"Candidate rules: {found.reach}, of the types above")
    print(f"Recall ceiling: {1 - found.n_missed / len(found.relation_stats):.1%}")
    share = found.n_positive / max(found.n_candidates, 1)
    print(f"Positives: {found.n_positive} of {found.n_candidates} candidates ({share:.1%})")
    for problem, advice, places in found.findings:
        print(f"\n{problem}")
        if places:
            print(f"  At {some(places)}")
        print(f"  {advice}")
    if not found.findings:
        print("\nNo problems found.")
