import csv
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_relex import RelexError
from spacy_relex.corpus.texts import Shard, open_shard, read_texts
from tests.helpers import SAMPLE


def texts(path, content):
    path.write_text(content, encoding="utf-8", newline="")
    return [(record.id, record.text) for record in read_texts(path)]


@pytest.mark.parametrize(
    "content",
    [
        'id,text\n1,"a, b"\n2,"c;\nd"\n',
        '\ufeffID;Text\r\n1;a, b\r\n;\r\n\r\n2;"c;\r\nd"\r\n',
        'My texts\n\n TEXT \tid\tnote\na, b\t1\n"c;\nd"\t2\tx',
        'sep=;\nid;text;;\n1;a, b;;\n2;"c;\nd";;\n',
    ],
)
def test_a_table_as_people_save_it(tmp_path, content):
    assert texts(tmp_path / "a.CSV", content) == [("1", "a, b"), ("2", "c;\nd")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\n1,2", r"a\.csv:1: .*header row"),
        ("id,text\n1,a\n2,b, c", r"a\.csv:3: .*more cells"),
        ('id,text\n1,"a\n2,b', r"a\.csv:2: .*quotes"),
        ("text,Text\na,b", "two columns"),
    ],
)
def test_an_ambiguous_table_is_refused(tmp_path, content, message):
    with pytest.raises(RelexError, match=message):
        texts(tmp_path / "a.csv", content)


@given(st.lists(st.sampled_from(["a", '"b, c"', '"d\ne"', "bad, cells", '"bad', '"bad" quote'])))
def test_a_malformed_row_fails_alone(tmp_path_factory, cells):
    path = tmp_path_factory.mktemp("table") / "a.csv"
    rows = [f"{number},{cell}\n" for number, cell in enumerate(cells)]
    path.write_text("id,text\n" + "".join(rows))
    for number, (cell, unread) in enumerate(zip(cells, open_shard(Shard(path)), strict=True)):
        if "bad" in cell:
            line = 2 + "".join(rows[:number]).count("\n")
            with pytest.raises(RelexError, match=rf"a\.csv:{line}: the row"):
                unread.read()
        else:
            assert (unread.read().id, unread.read().text) == (str(number), cell.strip('"'))


def test_a_text_file_has_a_text_on_each_line_and_a_folder_in_each_file(tmp_path):
    assert texts(tmp_path / "a.txt", "\ufeffone\r\n\r\ntwo") == [(None, "one"), (None, "two")]
    assert [(each.id, each.text) for each in read_texts(tmp_path)] == [("a.txt", "one\n\ntwo")]


@pytest.mark.parametrize(
    "cells", [['"Go on', "b", 'a 5"'], ['"Go," she said', "b"], ['"Go', "b"], ["a", '"b']]
)
def test_a_stray_quote_in_a_tsv_file_is_text(tmp_path, cells):
    rows = [(str(number), cell) for number, cell in enumerate(cells)]
    content = "id\ttext\n" + "".join(f"{number}\t{cell}\n" for number, cell in rows)
    assert texts(tmp_path / "a.tsv", content) == rows
    assert texts(tmp_path / "a.tsv", "text\n" + "\n".join(cells)) == [(None, c) for c in cells]


def test_a_cell_may_hold_an_article_and_the_csv_module_stays_as_it_was(tmp_path):
    limit = csv.field_size_limit()
    assert texts(tmp_path / "a.csv", "text\n" + "a" * 200_000) == [(None, "a" * 200_000)]
    assert csv.field_size_limit() == limit


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("name", ["a.txt", "a.jsonl", "a.csv"])
def test_utf_16_is_refused(tmp_path, encoding, name):
    (tmp_path / name).write_text("text\nAda joined Acme.", encoding=encoding)
    with pytest.raises(RelexError, match=r"UTF-16.*Save it as UTF-8"):
        list(read_texts(tmp_path / name))


SENTENCES = (SAMPLE / "news.txt").read_text(encoding="utf-8").splitlines()


@given(
    st.integers(40, 120), st.integers(0, 800), st.integers(1, 5), st.sampled_from(["\n", "\r\n"])
)
def test_a_hard_wrapped_article_is_read_by_paragraphs(tmp_path_factory, width, at, n, newline):
    paragraphs = [" ".join(SENTENCES[at + 4 * i :][:4]) for i in range(n)]
    wrapped = "\n\n".join(textwrap.fill(each, width, break_on_hyphens=False) for each in paragraphs)
    found = texts(tmp_path_factory.mktemp("wrapped") / "a.txt", wrapped.replace("\n", newline))
    assert [text.replace("\n", " ") for _, text in found] == paragraphs


@given(st.integers(0, 800), st.integers(2, 60), st.sampled_from(["", "."]))
def test_sentences_and_headlines_stay_one_to_a_line(tmp_path_factory, at, n, cut):
    lines = [line.rstrip(cut) for line in SENTENCES[at : at + n]]
    found = texts(tmp_path_factory.mktemp("lines") / "a.txt", "\n".join(lines))
    assert [text for _, text in found] == lines
