"""Imports run one way, as `docs/architecture.md` says."""

import ast
from collections import defaultdict
from graphlib import TopologicalSorter
from importlib.util import resolve_name

from tests.helpers import ROOT


def imports():
    """For each module or package at the top of spacy_relex, the others that it imports."""
    graph = defaultdict(set)
    for path in (ROOT / "spacy_relex").rglob("*.py"):
        *package, _ = parts = path.relative_to(ROOT).with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level:
                name = resolve_name("." * node.level + (node.module or ""), ".".join(package))
                targets = name.split(".")[1:2] or [alias.name for alias in node.names]
                graph[parts[1]].update(set(targets) - {parts[1]})
    return graph


def test_imports_have_no_cycle_and_the_networks_stand_alone():
    graph = imports()
    order = list(TopologicalSorter(graph).static_order())
    assert order.index("bridge") < order.index("component")
    assert graph["nn"] == set()
    assert [name for name in graph if "cli" in graph[name]] == ["__main__"]
