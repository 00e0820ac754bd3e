"""Imports only go down, in the order in which `docs/architecture.md` lists the folders."""

import ast
import re
from graphlib import TopologicalSorter
from importlib.util import resolve_name

from tests.helpers import ROOT

PACKAGE = ROOT / "spacy_relex"
PAGE = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
FLOORS = re.findall(r"`(\w+)/`", "".join(re.findall(r"(?m)^\| (`.*?) \|", PAGE)))


def name_of(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


MODULES = {name_of(path): path for path in PACKAGE.glob("*/**/*.py")}


def imports(path):
    """The modules that a file imports, also inside its functions."""
    package = name_of(path.with_name("__init__.py"))
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names:
                yield name if (name := f"{source}.{alias.name}") in MODULES else source


def test_the_package_is_the_listed_folders_and_the_tests_mirror_them():
    assert sorted(FLOORS) == sorted(path.parent.name for path in PACKAGE.glob("*/__init__.py"))
    assert {path.name for path in PACKAGE.glob("*.py")} == {"__init__.py", "__main__.py"}
    assert {path.parent.name for path in ROOT.glob("tests/*/test_*.py")} == set(FLOORS)


def test_no_folder_imports_from_one_above_it():
    for module, path in MODULES.items():
        below = FLOORS[FLOORS.index(module.split(".")[1]) :]
        for target in (each for each in imports(path) if each.startswith("spacy_relex")):
            assert [*target.split("."), "the top"][1] in below, f"{module} imports {target}"


def test_no_modules_import_each_other():
    graph = {module: set(imports(path)) & MODULES.keys() for module, path in MODULES.items()}
    assert len(list(TopologicalSorter(graph).static_order())) == len(MODULES)


def test_the_networks_know_nothing_of_spacy():
    found = {name for path in PACKAGE.glob("nn/*.py") for name in imports(path)}
    assert "torch" in found
    assert not [name for name in found if re.match(r"(spacy|thinc|spacy_relex\.doc)\b", name)]
