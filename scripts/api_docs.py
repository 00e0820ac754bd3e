"""Write the API reference in docs/api from the docstrings.

Usage: python scripts/api_docs.py

`tests/test_api_docs.py` fails if the pages are out of date, and runs their examples.
"""

import ast
import inspect
import json
import pkgutil
import re
import textwrap
from collections.abc import Iterator
from importlib.metadata import EntryPoint, distribution
from pathlib import Path
from typing import Any

import spacy
from thinc.api import Config

from spacy_relex.presets import PRESETS, make_config

FOLDER = Path(__file__).parent.parent / "docs" / "api"
NOTICE = "<!-- Written by scripts/api_docs.py. Change the docstrings, and run `make docs`. -->"

EXTRACTOR = ["__call__", "pipe", "score_candidates", "predict", "set_annotations", "score"]
EXTRACTOR += ["labels", "threshold"]
SAVING = ["to_disk", "from_disk", "to_bytes", "from_bytes"]
#: Each factory's class or function, below `spacy_relex.pipeline`.
COMPONENTS = {
    "relation_extractor": "relation_extractor.RelationExtractor",
    "general_relation_extractor": "general.GeneralExtractor",
    "zero_shot_relation_extractor": "zero_shot.ZeroShotExtractor",
    "relation_ruler": "relation_ruler.RelationRuler",
    "entity_resolver": "entity_resolver.EntityResolver",
    "relation_status": "relation_status.RelationStatus",
    "entity_tagger": "entity_tagger.EntityTagger",
    "span_tagger": "span_tagger.SpanTagger",
    "mention_finder": "mention_finder.MentionFinder",
    "hide_white_space": "white_space.hide_white_space",
    "restore_white_space": "white_space.restore_white_space",
}
#: The public names of each further page, below `spacy_relex`.
PAGES = {
    "Results": [
        "Relation",
        "candidates.decisions.Candidate",
        "Entity",
        "DocFact",
        "facts.Fact",
        "facts.statements.Evidence",
        "facts.find_facts",
        "output.fact_files.save_facts",
        "to_rows",
        "to_graph",
        "output.rdf.to_rdf",
        "render",
        "display",
        "RelexError",
    ],
    "Corpora": [
        "corpus.record.Record",
        "corpus.docs.doc_to_record",
        "corpus.files.read_records",
        "corpus.texts.read_texts",
        "corpus.convert.convert",
        "corpus.report.Report",
        "inspection.inspect",
        "inspection.Inspection",
    ],
    "Jobs": [
        "load",
        "training.train",
        "training.summary.TrainingResult",
        "training.optimizing.optimize",
        "training.optimizing.Measurement",
        "presets.make_config",
        "evaluation.evaluate",
        "extraction.extract",
        "extraction.extract_file",
        "extraction.extract_facts",
        "extraction.saved.read_saved_facts",
        "weak.distant.label_corpus",
        "weak.teaching.teach",
        "weak.rules.label_by_patterns",
        "active.suggest",
        "active.choose_texts",
        "pipeline.descriptions.Description",
    ],
    "Extending": [
        "Suggester",
        "candidates.suggesters.suggest_nearby",
        "doc.layout.Layout",
        "candidates.rules.Rules",
        "models.architectures.build_classifier",
        "nn.network.Network",
        "nn.batch.Batch",
        "nn.ranges.pool_ranges",
        "Extractor",
    ],
}
#: The public methods and properties of each class that has any.
MEMBERS = {
    "RelationExtractor": [*EXTRACTOR, "add_label", "extend", "initialize", "update", *SAVING],
    "GeneralExtractor": [*EXTRACTOR, *SAVING],
    "ZeroShotExtractor": [*EXTRACTOR, *SAVING],
    "RelationRuler": ["__call__", "add_patterns", "patterns", "labels", "initialize", *SAVING],
    "MentionFinder": ["__call__", "pipe", "labels", "configure", "initialize", *SAVING],
    "Relation": ["head", "tail"],
    "Entity": ["mentions"],
    "DocFact": ["head", "tail"],
    "Fact": ["evidence", "time"],
    "Record": ["to_line"],
    "Report": ["lines"],
    "Suggester": ["__call__"],
    "Network": ["forward"],
    "Batch": ["arg_ranges"],
    "Extractor": [
        *("name", "labels", "__call__", "score_candidates", "symmetric", "arity", "spans_key"),
        *("entity_labels", "predicts_types", "span_setup"),
    ],
}


def resolve(name: str) -> Any:
    """The object with this name below `spacy_relex`."""
    module, _, attribute = f"spacy_relex.{name}".rpartition(".")
    return pkgutil.resolve_name(f"{module}:{attribute}")


def registered() -> list[EntryPoint]:
    """The functions that a config can name."""
    groups = distribution("spacy-relex").entry_points
    return sorted((each for each in groups if each.name.startswith("spacy-relex.")), key=str)


def sections(thing: Any) -> dict[str, str]:
    """A docstring's sections by their headings. The text before the first is under ""."""
    text, *rest = re.split(r"(?m)^(\w+):\n", inspect.getdoc(thing) or "")
    return {"": text.strip()} | {
        heading: textwrap.dedent(body).strip()
        for heading, body in zip(rest[::2], rest[1::2], strict=True)
    }


def entries(section: str) -> dict[str, str]:
    """The names and the descriptions in a section such as Args."""
    found = re.findall(r"(?m)^(\w+): (.*(?:\n .*)*)", section)
    return {name: " ".join(text.split()) for name, text in found}


def signature(name: str, thing: Any) -> str:
    """A function's or a class's parameters, with their annotations as the source spells them."""
    node: Any = ast.parse(textwrap.dedent(inspect.getsource(thing))).body[0]
    if isinstance(node, ast.ClassDef):
        if inspect.isfunction(init := vars(thing).get("__init__")) and any(
            getattr(each, "name", "") == "__init__" for each in node.body
        ):
            return f"class {signature(name, init).removesuffix(' -> None')}"
        fields = [ast.unparse(each) for each in node.body if isinstance(each, ast.AnnAssign)]
        bases = f"({', '.join(map(ast.unparse, node.bases))})" if node.bases else ""
        return "\n    ".join([f"class {name}{bases}{':' if fields else ''}", *fields])
    parameters = re.sub(r"^self(, )?|(?<=\S)=", _without_self, ast.unparse(node.args))
    result = f" -> {ast.unparse(node.returns)}"
    if len(line := f"{name}({parameters}){result}") <= 88:
        return line
    lines = re.sub(r", (?=\w+: |\*)", ",\n    ", parameters)
    return f"{name}(\n    {lines},\n){result}"


def _without_self(match: re.Match[str]) -> str:
    return " = " if match[0] == "=" else ""


def describe(thing: Any, defaults: dict[str, Any] | None = None) -> Iterator[str]:
    """A docstring as blocks of Markdown. `defaults` are those of a component's settings."""
    for heading, body in sections(thing).items():
        if heading == "Example":
            yield f"```pycon\n{body}\n```"
        elif heading == "Returns":
            yield f"**Returns** {body[0].lower()}{' '.join(body[1:].split())}"
        elif heading == "Settings" and defaults:
            rows = (
                f"| `{name}` | {_default(defaults[name])} | {text} |"
                for name, text in entries(body).items()
            )
            yield "\n".join(["| Setting | Default | |", "| --- | --- | --- |", *rows])
        elif heading:
            rows = (f"| `{name}` | {text} |" for name, text in entries(body).items())
            title = "Argument" if heading == "Args" else "Attribute"
            yield "\n".join([f"| {title} | |", "| --- | --- |", *rows])
        else:
            yield body


def _default(value: Any) -> str:
    if isinstance(value, dict) and (name := _function_name(value)):
        link = f"[`{name}`](registry.md#{name.lower().replace('.', '')})"
        return link if name.startswith("spacy-relex.") else f"`{name}`"
    return f"`{json.dumps(value)}`"


def _function_name(block: dict[str, Any]) -> str | None:
    return next((value for key, value in block.items() if key.startswith("@")), None)


def members(owner: Any, level: str) -> Iterator[str]:
    """A section for each of a class's public methods and properties."""
    for name in MEMBERS.get(owner.__name__, ()):
        member = getattr(owner, name)
        yield f"{level} `{owner.__name__}.{name}`"
        if isinstance(member, property):
            result = signature(name, member.fget).partition(" -> ")[2]
            yield f"```python\n{name}: {result}\n```"
        else:
            yield f"```python\n{signature(name, member)}\n```"
        yield from describe(member)


def component_page(factory: str) -> Iterator[str]:
    """A component's settings, an example, and its methods."""
    thing, meta = resolve(f"pipeline.{COMPONENTS[factory]}"), spacy.blank("en").get_factory_meta
    yield f"# `{factory}`"
    yield f'```python\nnlp.add_pipe("{factory}")\n```'
    yield from describe(thing, meta(factory).default_config)
    yield from members(thing, "##")


def names_page(title: str) -> Iterator[str]:
    """Each name's import, signature, description and example."""
    yield f"# {title}"
    for path in PAGES[title]:
        module, _, name = f"spacy_relex.{path}".rpartition(".")
        yield f"## `{name}`"
        yield f"```python\nfrom {module} import {name}\n\n{signature(name, resolve(path))}\n```"
        yield from describe(resolve(path))
        yield from members(resolve(path), "###")


def registry_page() -> Iterator[str]:
    """Each registered function, with an example from the first preset that uses it."""
    yield "# Registered functions"
    yield "A config names these, and gives their arguments as settings."
    used: dict[str, tuple[str, dict]] = {}
    for config in [*map(make_config, PRESETS), make_config(train_ner=True)]:
        for path, block in _blocks(config):
            used.setdefault(_function_name(block) or "", (path, block))
    for entry in registered():
        function, registry = entry.load(), entry.group.partition("_")[2]
        yield f"## `{entry.name}`"
        yield f"```python\n{signature(entry.name, function).rpartition(' -> ')[0]}\n```"
        yield from describe(function)
        path, block = used.get(entry.name, ("block", {f"@{registry}": entry.name}))
        plain = {key: value for key, value in block.items() if not isinstance(value, dict)}
        lines = Config({"block": plain}).to_str(interpolate=False).splitlines()[1:]
        heading = [] if path == "block" else [f"[{path}]"]
        yield "\n".join(["```ini", *heading, *lines, "```"])


def _blocks(section: dict[str, Any], path: str = "") -> Iterator[tuple[str, dict[str, Any]]]:
    for key, value in section.items():
        if isinstance(value, dict):
            yield f"{path}{key}", value
            yield from _blocks(value, f"{path}{key}.")


def make_pages() -> dict[str, str]:
    """The text of each generated file."""
    pages = {factory: component_page(factory) for factory in COMPONENTS}
    pages |= {title.lower(): names_page(title) for title in PAGES}
    pages["registry"] = registry_page()
    return {f"{name}.md": "\n\n".join([NOTICE, *blocks]) + "\n" for name, blocks in pages.items()}


if __name__ == "__main__":
    for file, text in make_pages().items():
        (FOLDER / file).write_text(text, encoding="utf-8")
