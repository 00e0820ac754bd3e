"""A user's descriptions of relations, and the schema that follows from them."""

import re
from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

import srsly
from pydantic import BaseModel, Field, field_validator

from ..candidates.rules import RuleOverrides, Rules
from ..candidates.schema import Schema
from ..models.entailment.queries import PLACEHOLDER
from ..util.errors import RelexError, at
from ..util.files import read_text


class Description(BaseModel, extra="forbid"):
    """What one relation means, as `zero_shot_relation_extractor` takes it under `relations`.

    Attributes:
        templates: Sentences with `{head}` and `{tail}`. Other braces are plain text. Each costs one
            pass of the model for each pair and direction.
        head: The entity types that the head may have. Without any, it takes every span. A type that
            the pipeline's recognisers never produce is an error.
        tail: The same for the tail.
        symmetric: True for a relation without a direction.

    Example:
        >>> Description(templates=["{head} works for {tail}."], head=["PERSON"]).tail
        []
    """

    templates: list[str] = Field(min_length=1)
    head: list[str] = []
    tail: list[str] = []
    symmetric: bool = False

    @field_validator("templates", "head", "tail", mode="before")
    @classmethod
    def _as_list(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else value

    @field_validator("templates")
    @classmethod
    def _has_placeholders(cls, templates: list[str]) -> list[str]:
        for template in templates:
            if len(set(PLACEHOLDER.findall(template))) < 2:
                raise ValueError(f"{template!r} needs both {{head}} and {{tail}}")
        return templates

    def takes(self, head: str, tail: str) -> bool:
        """Whether a head and a tail of these entity types fit."""
        return head in (self.head or [head]) and tail in (self.tail or [tail])


def parse_descriptions(relations: Any, origin: str = "relations") -> dict[str, Description]:
    """Validate the setting `relations`. `origin` says where it came from, for messages."""
    if not (isinstance(relations, Mapping) and relations):
        raise RelexError(
            f"{origin}: describe at least one relation, as in "
            '{"works_for": {"templates": ["{head} works for {tail}."]}}'
        )
    descriptions = {}
    for label, fields in relations.items():
        with at(f"{origin}: {label}"):
            descriptions[str(label)] = Description.model_validate(fields)
    return descriptions


def read_descriptions(path: Path) -> dict[str, Description]:
    """A YAML file with the setting `relations`, or just its value."""
    try:
        content = srsly.yaml_loads(read_text(path))
    except ValueError as error:
        if isinstance(error, RelexError):
            raise
        line = [*re.findall(r"line (\d+)", str(error)), "1"][0]
        raise RelexError(f"{path}:{line}: broken YAML. Put each template in quotes.") from None
    is_wrapped = isinstance(content, Mapping) and list(content) == ["relations"]
    return parse_descriptions(content["relations"] if is_wrapped else content, str(path))


def make_schema(
    descriptions: Mapping[str, Description], symmetric: Sequence[str], overrides: RuleOverrides
) -> Schema:
    """The schema that the descriptions imply, with the user's candidate rules laid over it."""
    types = {
        label: [list(pair) for pair in product(each.head, each.tail)]
        for label, each in descriptions.items()
        if each.head and each.tail
    }
    rules = overrides.apply(
        Rules(arity=2, types=types, max_sentences=1, max_distance=64, max_tokens=256)
    )
    if rules.arity != 2:
        raise RelexError("Descriptions have a head and a tail, so candidates.arity must be 2.")
    names = {name for each in descriptions.values() for name in [*each.head, *each.tail]}
    return Schema(
        labels=sorted(descriptions),
        symmetric=sorted(symmetric),
        entity_types=sorted(names),
        multi_label=True,
        rules=rules,
    )
