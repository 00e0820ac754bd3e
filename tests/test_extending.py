"""A user's own suggester, network and extractor, as `docs/extending.md` shows them."""

import re
import subprocess
import sys
from functools import cache

import pytest
import spacy
from thinc.api import Config

from spacy_relex import Extractor, RelexError
from spacy_relex.evaluation import evaluate
from spacy_relex.extraction import extract_file
from spacy_relex.presets import make_config
from tests.helpers import ROOT, TOY, given, read, spacy_train, train, triples, write

PAGE = (ROOT / "docs" / "extending.md").read_text(encoding="utf-8")
SUGGESTER, NETWORK, EXTRACTOR = re.findall(r"(?s)```python\n(.*?)```", PAGE)
NAME = "relation_extractor"


@pytest.mark.slow
def test_a_suggester_and_a_network_from_a_users_file_train_save_and_load(tmp_path):
    (code := tmp_path / "own.py").write_text(SUGGESTER + NETWORK)
    blocks = "".join(re.findall(r"(?s)```ini\n(.*?)```", PAGE))
    own = Config().from_str(f"[components]\n[components.{NAME}]\n{blocks}")
    config, corpus = make_config(), write(tmp_path / "toy.jsonl", TOY[:3])
    config["components"][NAME].update(own["components"][NAME])
    config.to_disk(tmp_path / "own.cfg", interpolate=False)
    options = "--code", code, "--training.max_steps", "200"
    result = spacy_train(tmp_path / "own.cfg", corpus, corpus, tmp_path, *options)
    assert result.returncode == 0, result.stderr
    script = f"""
import own, spacy
from tests.helpers import given, triples
nlp = spacy.load("model-last")
pipe = nlp.get_pipe("{NAME}")
assert isinstance(pipe.model.shims[0].predictor.network, own.BagOfWords)
assert triples(nlp(given(nlp, "[Initech|ORG] hired [Bob|PERSON]."))) == [
    ("works_for", "Bob", "Initech")]
assert triples(nlp(given(nlp, "[Cy|PERSON] sued [Globex Corp|ORG] today."))) == []
[found] = pipe.score_candidates([given(nlp, "[A|ORG] hired [B|PERSON]; [C|ORG] did not.")])
assert [[arg.text for arg in each.args] for each in found] == [["A", "B"]]
"""
    script = f"import sys; sys.path.append({str(ROOT)!r})\n{script}"
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    command = [sys.executable, "-m", "spacy_relex", "facts", "model-last", corpus, "facts.jsonl"]
    subprocess.run([*command, "--code", code], cwd=tmp_path, check=True)
    assert {each["head"] for each in read(tmp_path / "facts.jsonl")} == {"Ada Byron", "Bob"}


@pytest.fixture
def suggesting(saved):
    def pairs(tuples, *markups):
        nlp = spacy.load(saved)
        (pipe := nlp.get_pipe(NAME)).suggester = lambda layout, rules: tuples
        found = pipe.score_candidates([given(nlp, markup) for markup in markups])
        return [[arg.text for arg in each.args] for group in found for each in group]

    return pairs


def test_a_suggester_may_go_beyond_the_rules_in_any_order(suggesting):
    markup = "[A|ORG] grew. It rained. [B|PERSON] left [C|ORG]."
    assert suggesting([(2, 1), (1, 0), (0, 1), (2, 2)], markup) == [["A", "B"], ["B", "C"]]
    assert suggesting([], markup) == []


@pytest.mark.parametrize("tuples", [[(0, 4)], [(-1, 0)], [(0, 1, 2)], [0, 1], [(1, 2)], [(0.5, 1)]])
def test_a_suggesters_wrong_tuples_are_refused(suggesting, tuples):
    with pytest.raises(RelexError, match="The suggester"):
        suggesting(tuples, "[A|ORG] hired [B|PERSON].", "[C|ORG] hired [D|PERSON].")


def test_initialisation_counts_the_relations_that_a_suggester_leaves_out(capsys):
    spacy.registry.misc("nothing.v1", func=lambda: lambda layout, rules: [])
    train(steps=0, suggester={"@misc": "nothing.v1"})
    assert "keep 0 of 4 gold relations" in capsys.readouterr().out


@cache
def register_rule():
    exec(EXTRACTOR, {"__name__": __name__})


def test_the_commands_take_a_users_extractor(tmp_path):
    register_rule()
    nlp, corpus = spacy.blank("en"), write(tmp_path / "toy.jsonl", TOY)
    assert isinstance(nlp.add_pipe("joined_rule"), Extractor)
    assert triples(nlp(given(nlp, "[A|P] joined [B|O]."))) == [("works_for", "A", "B")]
    scores = evaluate(nlp, corpus, "bags")
    assert (scores["rel_micro_p"], scores["rel_micro_r"], scores["bag_auc"]) == (1, 0.25, 0.25)
    nlp.to_disk(tmp_path / "pipeline")
    extract_file(str(tmp_path / "pipeline"), corpus, tmp_path / "found.jsonl")
    assert [len(each["relations"]) for each in read(tmp_path / "found.jsonl")] == [1] + [0] * 5


def test_our_own_components_follow_the_protocol(trained, blank):
    config = {"relations": {"r": {"templates": "{head} {tail}"}}}
    described = blank.create_pipe("zero_shot_relation_extractor", config=config)
    assert isinstance(trained.get_pipe(NAME), Extractor)
    assert isinstance(described, Extractor)
    assert not isinstance(blank.create_pipe("mention_finder"), Extractor)
