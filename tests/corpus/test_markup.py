import gzip
from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_relex.corpus.markup import html_to_text
from spacy_relex.corpus.texts import read_texts

MARKDOWN = """---
title: Notes
---
# Deals

- **Pemble Foods** acquired [Arlo](arlo.md)'s mill.
- _Ada Berg_ works
  for ~~Teal~~ `Norvik` &amp; Co.

| Who | Where |
| --- | --- |
| Ada | Malmö |
"""
HTML = """<!DOCTYPE html><html><head><meta charset="{}"><title>Notes</title><style>p {{}}</style>
<h1>Deals</h1><!-- Teal --><script>let a = "<p>"</script><div hidden><p>Teal</p></div>
<ul><li><b>Pemble</b> <b>Foo</b>ds acquired <a href="x">Arlo</a>'s mill.<sup><a>[1]</a></sup>
<li>Ada Berg   works
for <del>Teal</del> Norvik &amp; Co.</ul><table><tr><th>Who<th>Where<tr><td>Ada<td>Malmö</table>"""
TEXT = (
    "Deals\n\nPemble Foods acquired Arlo's mill.\n\nAda Berg works for Norvik & Co.\n\n"
    "Who\n\nWhere\n\nAda\n\nMalmö"
)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", MARKDOWN.encode()),
        ("a.MD", MARKDOWN.replace("\n", "\r\n").encode("utf-8-sig")),
        ("a.html", HTML.format("utf-8").encode()),
        ("a.htm", HTML.format("windows-1252").replace("\n", "\r\n").encode("cp1252")),
        ("a.html", HTML.format("utf-8").encode("utf-16")),
        ("a.html.gz", gzip.compress(HTML.format("utf-8").encode("utf-8-sig"))),
    ],
)
def test_a_file_reads_as_its_reader_sees_it(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    for path in (tmp_path, tmp_path / name):
        assert [(each.id, each.text) for each in read_texts(path)] == [(name, TEXT)]


@given(st.lists(st.tuples(st.text("ab<&é ", max_size=5), st.sampled_from(["b", "a", "span"]))))
def test_inline_tags_change_no_word(pieces):
    html = "".join(f"<{tag}>{escape(text)}</{tag}>" for text, tag in pieces)
    assert html_to_text(html) == " ".join("".join(text for text, _ in pieces).split())


@pytest.mark.parametrize("tag", ["p", "div", "font", "li"])
def test_tags_that_are_never_closed_lose_nothing(tag):
    assert html_to_text("<p hidden>b<p>" + f"<{tag}>a " * 3000).split() == ["a"] * 3000


def test_a_readme_beside_shards_is_no_text(tmp_path, capsys):
    (tmp_path / "README.md").write_text("About")
    (tmp_path / "a.jsonl").write_text('{"text": "Hi"}')
    assert [each.text for each in read_texts(tmp_path)] == ["Hi"]
    assert "left out 1 .md files" in capsys.readouterr().err
