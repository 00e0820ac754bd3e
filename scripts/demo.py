"""Print the facts that the ready-made model finds in a folder of articles, and draw their graph.

Usage: python scripts/demo.py ARTICLES GRAPH.html
"""

import sys
from pathlib import Path

from spacy.util import is_package

import spacy_relex
from spacy_relex.extraction import extract_facts
from spacy_relex.output.fact_files import save_facts

PIPELINES = ("en_core_web_sm", "en_core_web_md", "en_core_web_lg")


def main(articles: str, graph: str) -> None:
    """Without an English pipeline, say how to get one. The rest of the demo needs none."""
    if not (name := next(filter(is_package, PIPELINES), None)):
        print(
            "The ready-made model needs one of spaCy's English pipelines, and none is installed. "
            f"Get one, and run this again:\n    {sys.executable} -m spacy download {PIPELINES[0]}"
        )
        return
    facts = extract_facts(spacy_relex.load(name), Path(articles))
    for fact in sorted(facts, key=lambda fact: (fact.names[0], fact.label)):
        ended = ", ended" if fact.status == "ended" else ""
        print(f"{fact.names[0]}  --{fact.label}->  {fact.names[1]}  ({fact.score:.2f}{ended})")
    save_facts(facts, Path(graph))
    print(f"\nOpen {graph} to see each fact's sentences. For your own articles:")
    print(f"    spacy-relex facts {name} {articles} graph.html")


if __name__ == "__main__":
    main(*sys.argv[1:])
