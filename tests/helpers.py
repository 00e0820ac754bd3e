"""Small corpora and pipelines for the tests."""

import atexit
import json
import re
import shutil
import string
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

import pytest
import spacy
from spacy.training import Example
from spacy.util import fix_random_seed
from thinc.api import Adam
from typer.testing import CliRunner

from spacy_relex.cli import app
from spacy_relex.corpus.docs import record_to_doc
from spacy_relex.corpus.reader import input_doc
from spacy_relex.corpus.record import Record

ROOT = Path(__file__).parent.parent
SAMPLE = ROOT / "assets" / "sample"
DATA = ROOT.parent / "shared" / "data"
BROWSER = shutil.which("chromium") or shutil.which("google-chrome")

needs_browser = pytest.mark.skipif(not BROWSER, reason="no Chromium is installed")
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the public corpora aren't there")
needs_sm = pytest.mark.skipif(
    not spacy.util.is_package("en_core_web_sm"), reason="en_core_web_sm isn't installed"
)


def record(markup, *relations, **fields):
    """A record from "[Ada|PERSON] joined [Acme|ORG]." and tuples such as ("works_for", 0, 1)."""
    text, spans = "", []
    for plain, words, label in re.findall(r"([^\[]*)(?:\[([^|\]]*)\|?(\w*)\])?", markup):
        text += plain
        if words:
            spans.append({"start": len(text), "end": len(text + words), "label": label or None})
            text += words
    listed = [{"label": label, "args": args} for label, *args in relations]
    return Record(text=text, spans=spans, relations=listed, **fields)


def linked(markup, *facts, **fields):
    """A record from "[Ada|PERSON=ada] joined [Acme|ORG=acme]." and ("works_for", "ada", "acme").

    A mention with several ids, as in "=a,b", gives a span for each.
    """
    id_lists = re.findall(r"\|\w*(?:=([\w,]+))?\]", markup)
    plain = record(re.sub(r"=[\w,]+\]", "]", markup))
    spans = [
        span.model_copy(update={"kb_id": kb_id or None})
        for span, ids in zip(plain.spans, id_lists, strict=True)
        for kb_id in ids.split(",")
    ]
    listed = [{"label": label, "args": args} for label, *args in facts]
    return Record(text=plain.text, spans=spans, entity_relations=listed, **fields)


def parsed(each):
    """The record with a parse in which each token hangs from the next one of its sentence."""
    tokens = [token.text for token in spacy.blank("en")(each.text)]
    heads = [i + (token != "." and i < len(tokens) - 1) for i, token in enumerate(tokens)]
    return each.model_copy(update={"tokens": tokens, "heads": heads})


TOY = [
    record("[Ada Byron|PERSON] joined [Acme|ORG] in May.", ("works_for", 0, 1)),
    record("[Initech|ORG] hired [Bob|PERSON].", ("works_for", 1, 0)),
    record("[Cy|PERSON] sued [Globex Corp|ORG] today."),
    record("[Acme|ORG] bought [Hooli|ORG], said [Di|PERSON].", ("acquired", 0, 1)),
    record("[Umbra|ORG] was sold to [Vandelay|ORG].", ("acquired", 1, 0)),
    record("[Hooli|ORG] rivals [Initech|ORG] in [Oslo|GPE]."),
]


def examples(nlp, records=TOY):
    references = [record_to_doc(each, nlp) for each in records]
    return [Example(input_doc(doc, nlp, given_spans=True), doc) for doc in references]


def given(nlp, markup):
    """A Doc with the marked spans, and no relations."""
    return examples(nlp, [record(markup)])[0].predicted


def with_spans(parser, markup):
    """A parsed Doc whose entities are the marked spans."""
    return parser(given(parser, markup))


def train(records=TOY, steps=40, nlp=None, name="relation_extractor", **config):
    fix_random_seed(0)
    nlp = nlp or spacy.blank("en")
    nlp.add_pipe("relation_extractor", name, config=config)
    data = examples(nlp, records)
    optimizer = nlp.initialize(lambda: data, sgd=Adam(0.01))
    for _ in range(steps):
        nlp.update(data, sgd=optimizer)
    return nlp


def triples(doc):
    return [(rel.label, *(arg.text for arg in rel.args)) for rel in doc._.relations]


def assert_learned(nlp, records=TOY):
    for example in examples(nlp, records):
        assert triples(nlp(example.predicted)) == triples(example.reference)


def all_scores(nlp, docs):
    found = nlp.get_pipe("relation_extractor").score_candidates(docs)
    return [rel.score for doc in found for candidate in doc for rel in candidate.relations]


def write(path, records):
    path.write_text("".join(each.to_line() for each in records), encoding="utf-8")
    return path


def read(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def run(*args, code=0):
    """The output of a `spacy-relex` command."""
    result = CliRunner().invoke(app, [str(arg) for arg in args], catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.output


def spacy_train(config, train, dev, output, *options):
    paths = ["--paths.train", train, "--paths.dev", dev, "--output", output]
    command = [sys.executable, "-m", "spacy", "train", config, *paths, *options]
    return subprocess.run(command, capture_output=True, text=True)


@cache
def tiny_bert():
    """The folder of an untrained BERT that knows the toy corpus's words, and single letters."""
    from transformers import BertConfig, BertModel

    folder = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    words = {word for each in TOY for word in re.findall(r"\w+|\S", each.text.lower())}
    letters = {prefix + letter for prefix in ("", "##") for letter in string.ascii_lowercase}
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *sorted(words | letters)]
    (folder / "vocab.txt").write_text("\n".join(pieces) + "\n", "utf-8")
    sizes = {"hidden_size": 32, "intermediate_size": 48, "max_position_embeddings": 64}
    config = BertConfig(vocab_size=len(pieces), num_hidden_layers=2, num_attention_heads=2, **sizes)
    fix_random_seed(0)
    BertModel(config).save_pretrained(folder)
    return str(folder)
