"""Label Studio's full JSON export."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from ..draft import Draft, read_items
from ..record import Record
from ..report import Report
from ..source import Source

DIRECTIONS = {"right": [1], "left": [-1], "bi": [1, -1]}


def recognise(source: Source) -> bool:
    return "data" in source.keys and bool({"annotations", "completions"} & source.keys)


def read(source: Source) -> Iterator[Record]:
    return read_items(source.items, partial(_draft, source.report), source.report)


def _draft(report: Report, place: str, task: dict[str, Any]) -> Draft | None:
    """Of a task's annotations, the ground truth counts, or else the latest."""
    annotations = task.get("annotations") or task.get("completions") or ()
    done = [each for each in annotations if not each.get("was_cancelled")]
    if not done:
        report.left_out["tasks that were cancelled or never annotated"].append(place)
        return None
    done.sort(key=lambda each: (bool(each.get("ground_truth")), str(each.get("updated_at"))))
    report.left_out["other annotations of the same task"] += [place] * (len(done) - 1)
    results = done[-1]["result"]
    regions = [each for each in results if each.get("type") == "labels"]
    relations = [each for each in results if each.get("type") == "relation"]
    others = len(results) - len(regions) - len(relations)
    report.left_out["results that are neither text spans nor relations"] += [place] * others

    text = _text(task["data"], [region.get("to_name") for region in regions])
    draft = Draft(text, place, id=task.get("id"), meta=task.get("meta") or None)
    for number, region in enumerate(regions):
        value, key = region["value"], region.get("id", number)
        mention = value.get("text")
        if mention and mention not in text:  # The editor writes a line break as two characters.
            mention = mention.replace("\\n", "\n")
        for label in value.get("labels") or [None]:
            own_key = (key, number, label) if key in draft.spans else key
            draft.add_span(own_key, (value["start"], value["end"]), label=label, mention=mention)
    for relation in relations:
        for step in DIRECTIONS[relation.get("direction", "right")]:
            for label in relation.get("labels") or [None]:
                draft.add_relation([relation["from_id"], relation["to_id"]][::step], label)
    return draft


def _text(data: dict[str, Any], names: list[str]) -> str:
    """The export doesn't say which field was shown. It is mostly named like its tag."""
    texts = {name: value for name, value in data.items() if isinstance(value, str)}
    named = [texts[name] for name in [*names, "text"] if name in texts]
    return named[0] if named else max(texts.values(), key=len, default=None) or data["text"]
