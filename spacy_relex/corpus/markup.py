"""The text of an HTML or Markdown file, as a reader sees it."""

import re
from collections.abc import Iterator
from pathlib import Path

from bs4 import BeautifulSoup, NavigableString, PageElement, Tag, UnicodeDammit
from markdown_it import MarkdownIt

from ..util.files import read_bytes, read_text
from ..util.folders import content_suffix

MARKDOWN_SUFFIXES = (".md", ".markdown")
SUFFIXES = (*MARKDOWN_SUFFIXES, ".html", ".htm")
#: Elements that stand apart from the text around them.
_BLOCKS = re.compile(
    "address|article|aside|blockquote|button|caption|dd|details|div|dl|dt|fieldset|figcaption|"
    "figure|footer|form|h[1-6]|header|hr|legend|li|main|nav|ol|option|p|pre|section|summary|table|"
    "td|th|tr|ul"
)
#: Elements that a browser doesn't show as text, or shows struck out.
_UNREAD = re.compile("title|script|style|template|noscript|iframe|svg|del|s|strike")
_HIDING_STYLE = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_FRONT_MATTER = re.compile(r"\A---\n(?=[\w-]+:).*?\n(---|\.\.\.)\n", re.DOTALL)
#: What HTML counts as white space. A no-break space is none.
_SPACES = re.compile(r"[ \t\n\r\f]+")
_MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
_PARAGRAPH_BREAK = "\n\n"


def read_markup(path: Path) -> str:
    """A file's words without their markup, with a blank line between blocks."""
    if content_suffix(path) in MARKDOWN_SUFFIXES:
        return html_to_text(_MARKDOWN.render(_FRONT_MATTER.sub("", read_text(path))))
    decoded = UnicodeDammit(read_bytes(path), user_encodings=["utf-8"], is_html=True)
    return html_to_text(decoded.unicode_markup or "")


def html_to_text(html: str) -> str:
    """The visible text. Blank lines part headings, paragraphs, list items and table cells."""
    # Without a doctype, Beautiful Soup would warn of a text that looks like a URL or like XML.
    text = "".join(_pieces(BeautifulSoup(f"<!DOCTYPE html>{html}", "lxml")))
    lines = "\n".join(_SPACES.sub(" ", line).strip() for line in text.split("\n"))
    return re.sub(r"\n{3,}", _PARAGRAPH_BREAK, lines).strip()


def _pieces(root: Tag) -> Iterator[str]:
    # Tags that are never closed nest too deeply for recursion.
    pending: list[PageElement | None] = [root]
    while pending:
        node = pending.pop()
        if node is None:
            yield _PARAGRAPH_BREAK
        elif type(node) is NavigableString:  # Its subclasses are comments, scripts and the like.
            is_preformatted = node.parent and "pre" in (node.parent.name, _grandparent(node))
            yield str(node) if is_preformatted else _SPACES.sub(" ", node).replace("\xad", "")
        elif isinstance(node, Tag) and not _is_unread(node):
            if node.name == "br":
                yield "\n"
            elif _BLOCKS.fullmatch(node.name):
                yield _PARAGRAPH_BREAK
                pending.append(None)
            pending += reversed(node.contents)


def _grandparent(node: PageElement) -> str | None:
    return node.parent.parent.name if node.parent and node.parent.parent else None


def _is_unread(tag: Tag) -> bool:
    # A footnote's mark would stick to the word before it, which is often a name.
    is_footnote_mark = tag.name == "sup" and tag.find("a", recursive=False)
    is_hidden = tag.has_attr("hidden") or _HIDING_STYLE.search(str(tag.get("style", "")))
    return bool(is_footnote_mark or is_hidden or _UNREAD.fullmatch(tag.name))
