"""The document model. `test_architectures` has what it shares with all others."""

import json
import shutil
from itertools import combinations

import pytest
import spacy
import torch
from hypothesis import given as for_all
from hypothesis import strategies as st
from transformers import AutoModel, AutoTokenizer

from spacy_relex import RelexError
from spacy_relex.candidates import document
from spacy_relex.candidates.gold import GoldAnnotation, make_training_batch
from spacy_relex.corpus.files import write_records
from spacy_relex.corpus.formats import read_corpus
from spacy_relex.corpus.record import Record
from spacy_relex.models.bert.pretrained import read_pretrained
from spacy_relex.models.document.inputs import lay_out
from spacy_relex.nn.bert import Bert
from tests.helpers import TOY, all_scores, examples, linked, run, tiny_bert, train, triples, write

NAME = "relation_extractor"
MODEL = {"@architectures": "spacy-relex.Document.v1", "name": tiny_bert()}
RULES = {"max_tokens": 32, "max_distance": 8}
CORPUS = [
    linked(
        "[Ada Byron|PERSON=a] sued [Hooli|ORG=h]. In May [Ada|PERSON=a] joined [Acme|ORG=c].",
        ("works_for", "a", "c"),
        ("founded", "a", "c"),
    ),
    linked(
        "[Initech|ORG=i] rivals [Umbra|ORG=u]. Today [Bob|PERSON=b] was hired.",
        ("works_for", "b", "i"),
        ("rivals", "i", "u"),
    ),
    linked(
        "[Cy|PERSON=y] joined [Globex Corp|ORG=g,k], said [Di|PERSON].",
        ("works_for", "y", "g"),
        ("works_for", "y", "k"),
    ),
]


@pytest.fixture(scope="module")
def nlp():
    return train(CORPUS, 60, model=MODEL, candidates=RULES, symmetric=["rivals"])


def facts(doc):
    return {(fact.label, fact.head.kb_id, fact.tail.kb_id) for fact in doc._.facts}


def doc_of(nlp, markup):
    return examples(nlp, [linked(markup)])[0].predicted


def test_it_learns_facts_and_sets_each_on_one_pair_of_mentions(nlp):
    docs = [nlp(each.predicted) for each in examples(nlp, CORPUS)]
    for doc, each in zip(docs, CORPUS, strict=True):
        listed = {(fact.label, *fact.args) for fact in each.entity_relations}
        assert {fact for fact in facts(doc) if None not in fact} == listed
        assert all(len(fact.evidence) == 1 for fact in doc._.facts)
    assert triples(docs[0]) == [("founded", "Ada", "Acme"), ("works_for", "Ada", "Acme")]


def test_a_records_own_entities_group_its_mentions(nlp):
    fields = CORPUS[0].model_dump()
    ada = [span for span in fields["spans"] if span["kb_id"] == "a"]
    fields["entities"] = [{"name": "Ada Byron", "kb_id": "a", "mentions": ada}]
    for span in ada:
        span["kb_id"] = None
    [grouped, by_id] = examples(nlp, [Record(**fields), CORPUS[0]])
    assert all_scores(nlp, [grouped.predicted]) == all_scores(nlp, [by_id.predicted])
    assert facts(nlp(grouped.predicted)) == facts(grouped.reference) == facts(by_id.reference)


def test_a_model_of_mentions_learns_a_fact_on_each_of_its_pairs():
    corpus = [
        linked(
            "[Ada|PERSON=a], or [Di|PERSON=a], hired [Cy|PERSON], [Bob|PERSON=b].", ("r", "a", "b")
        )
    ]
    nlp = train(corpus, 0)
    gold = [GoldAnnotation(each, None) for each in examples(nlp, corpus)]
    batch = make_training_batch(gold, nlp.get_pipe(NAME).builder)
    answers = zip(batch.candidates.args.tolist(), batch.classes.any(axis=1).tolist(), strict=True)
    # Nothing is known of Cy, who has no id.
    assert list(answers) == [([0, 1], False), ([0, 3], True), ([1, 3], True)]


WORDS = [*(f"[Acme|ORG={number}]" for number in range(12)), *["in", "abcdefghij", ".", "\n"] * 4]


@for_all(
    st.lists(st.lists(st.sampled_from(WORDS), min_size=2, max_size=150), min_size=1, max_size=2)
)
def test_long_texts_lose_no_pair_within_reach_and_no_mention(nlp, texts):
    pipe = nlp.get_pipe(NAME)
    docs = [doc_of(nlp, " ".join(["[Acme|ORG=a] [Acme|ORG=b]", *words])) for words in texts]
    for doc, found in zip(docs, pipe.score_candidates(docs), strict=True):
        pairs = [frozenset(arg.kb_id_ for arg in each.args) for each in found]
        words = [token.ent_kb_id_ for token in doc if not token.is_space]
        reach = RULES["max_distance"] if len(words) > RULES["max_tokens"] else len(words)
        wanted = {
            frozenset([words[first], words[last]])
            for first, last in combinations(range(len(words)), 2)
            if last - first <= reach and "" != words[first] != words[last] != ""
        }
        assert wanted <= set(pairs) and len(pairs) == len(set(pairs))

    pieces = pipe.model.shims[0].pieces
    inputs = lay_out(
        pieces, pipe.builder(docs, [doc.ents for doc in docs]), 64, torch.device("cpu")
    )
    assert (inputs.passes[:, 1] - inputs.passes[:, 0]).max() <= 64
    for window in inputs.windows:
        ids = inputs.pieces[inputs.kept[window.tokens], 0].tolist()
        assert {tuple(ids[start:end]) for start, end in window.mentions} == {
            (*pieces.split(["acme"])[0],)
        }
        assert not {pieces.opening, pieces.closing} & {*ids}


def test_too_many_entities_are_refused_before_the_encoder_runs(nlp, monkeypatch):
    monkeypatch.setattr(Bert, "embed", None)
    crowd = " ".join(f"[Acme|ORG={number}]" for number in range(document.MAX_ENTITIES + 1))
    with pytest.raises(RelexError, match="has 5,001 entities"):
        nlp(doc_of(nlp, crowd))
    ids = ",".join(map(str, range(document.MAX_WINDOW_ENTITIES + 1)))
    with pytest.raises(RelexError, match="has 301 entities within"):
        nlp(doc_of(nlp, f"[Acme|ORG={ids}]"))


def test_remembering_the_frozen_layers_changes_no_loss(monkeypatch):
    monkeypatch.setattr("spacy_relex.nn.document.table.NAME_DROPOUT", 0.0)
    nlp = train(CORPUS, 0, model=MODEL)
    pipe, data = nlp.get_pipe(NAME), examples(nlp, CORPUS)
    gold = [GoldAnnotation(each, None) for each in data]
    afresh = pipe.model.predict(make_training_batch(gold, pipe.builder))
    assert [pipe.update(data)[NAME] for _ in range(2)] == pytest.approx([afresh] * 2, rel=1e-3)


def test_it_takes_no_bags():
    with pytest.raises(RelexError, match="neither `bags`"):
        train(CORPUS, 0, model=MODEL, bags="mean")


def test_roberta_is_read_as_hugging_face_reads_it():
    name, words = "distilbert/distilroberta-base", ["Ada", "joined", "</s>", "Acme"]
    pretrained = read_pretrained(name, lambda _: 1)
    pieces = pretrained.pieces
    ids = [pieces.opening, *sum(pieces.split(words), []), pieces.closing]  # noqa: RUF017
    tokenizer = AutoTokenizer.from_pretrained(name, split_special_tokens=True)
    assert ids == tokenizer(" " + " ".join(words))["input_ids"]
    ours, theirs = Bert(pretrained.sizes), AutoModel.from_pretrained(name, num_hidden_layers=1)
    ours.load_state_dict(pretrained.weights)
    found = ours.eval()(torch.tensor(ids), 0.0, torch.tensor([[0, len(ids)]]))
    assert torch.allclose(found, theirs(torch.tensor([ids])).last_hidden_state[0], atol=1e-4)


def test_an_older_model_without_safetensors_is_read(tmp_path):
    shutil.copytree(tiny_bert(), tmp_path, dirs_exist_ok=True)
    (tmp_path / "model.safetensors").unlink()
    saved = AutoModel.from_pretrained(tiny_bert()).state_dict()
    older = {f"bert.{name}".replace("Norm.weight", "Norm.gamma"): saved[name] for name in saved}
    torch.save(older, tmp_path / "pytorch_model.bin")
    found, expected = (read_pretrained(str(name)).weights for name in (tmp_path, tiny_bert()))
    torch.testing.assert_close(found, expected)


def test_from_a_pubtator_file_to_facts_by_the_commands(tmp_path, blank):
    both_ways = linked("[Hooli|ORG=h] rivals [Acme|ORG=c].", ("tied", "h", "c"), ("tied", "c", "h"))
    records = [
        each.model_copy(update={"text": each.text + " So" * number})
        for number, each in enumerate([*CORPUS, both_ways] * 5)
    ]
    corpus, model = tmp_path / "corpus.pubtator", tmp_path / "model"
    write_records(records, corpus, blank)
    output = run("train", corpus, model, "--model", tiny_bert(), "--max-steps", 4)
    assert "document (" in output and "facts between entities" in output
    nlp = spacy.load(model)
    assert nlp.has_pipe("ner") and nlp.get_pipe(NAME).symmetric == ["tied"]

    # The untrained recogniser would find nothing, so any fact is between the given entities.
    nlp.get_pipe(NAME).threshold = 0.0
    nlp.to_disk(model)
    run("extract", model, corpus, tmp_path / "found.pubtator")
    for found, given in zip(read_corpus(tmp_path / "found.pubtator"), records, strict=True):
        assert given.entity_relations[0] in found.entity_relations
    run("facts", model, corpus, tmp_path / "facts.csv")
    assert "Ada" in (tmp_path / "facts.csv").read_text()

    records[0] = linked(
        "[Cy|PERSON=y] joined [Acme|ORG=c].", ("works_for", "y", "c"), ("founded", "y", "z")
    )
    test, scores = tmp_path / "test.pubtator", tmp_path / "scores.json"
    write_records(records[:1], test, blank)
    seen = write(tmp_path / "seen.jsonl", TOY)
    output = run("evaluate", model, test, "--metric", "facts", "--seen", seen, "--output", scores)
    assert "1 facts have an entity with no mention" in output
    scores = json.loads(scores.read_text())
    assert [scores[name] for name in ("fact_p", "fact_r", "fact_ign_f")] == pytest.approx([0.5] * 3)
