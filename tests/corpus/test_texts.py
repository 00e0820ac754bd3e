import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_relex import RelexError
from spacy_relex.corpus.texts import open_shard, read_texts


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
    for number, (cell, unread) in enumerate(zip(cells, open_shard(path), strict=True)):
        if "bad" in cell:
            line = 2 + "".join(rows[:number]).count("\n")
            with pytest.raises(RelexError, match=rf"a\.csv:{line}: the row"):
                unread.read()
        else:
            assert (unread.read().id, unread.read().text) == (str(number), cell.strip('"'))


def test_a_text_file_has_a_text_on_each_line_and_a_folder_in_each_file(tmp_path):
    assert texts(tmp_path / "a.txt", "\ufeffone\r\n\r\ntwo") == [(None, "one"), (None, "two")]
    assert [(each.id, each.text) for each in read_texts(tmp_path)] == [("a.txt", "one\n\ntwo")]
