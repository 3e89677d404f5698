"""Conversion of an HTML body to its visible text."""

import re
from collections.abc import Callable
from functools import partial

from selectolax.lexbor import LexborHTMLParser, LexborNode

from strive_desktop.mail.html_layout import TextLayout
from strive_desktop.mail.html_limits import sanitize_html
from strive_desktop.mail.html_styles import (
    find_hidden_selectors,
    find_struck_selectors,
    parse_style,
)
from strive_desktop.mail.plain_text import LinkedText

type _Attributes = dict[str, str | None]
type _EndHandler = Callable[[], object]
# is_tiny, matches_background, preserves_newlines, is_struck, url
type _InheritedState = tuple[bool, bool, bool, bool, str]

_INVISIBLE_TAGS = {"-comment", "script", "style", "title", "template", "x-select", "svg", "iframe"}
_INVISIBLE_TAGS |= {"img", "noembed", "noframes", "xml"}
_STRIKETHROUGH_TAGS = {"x-s", "x-strike", "del"}  # as renamed by `sanitize_html`
_PARAGRAPH_TAGS = {"p", "h1", "h2", "h3", "h4", "h5", "h6", "pre", "hr", "dl", "figure"}
_PARAGRAPH_TAGS |= {"blockquote"}
_LINE_TAGS = {"div", "tr", "table", "dt", "dd", "center", "address", "caption", "form", "fieldset"}
_LINE_TAGS |= {"article", "aside", "footer", "header", "main", "nav", "section", "summary"}
_LINE_TAGS |= {"details"}
_HISTORY_CONTAINER = re.compile(
    r"gmail_quote|yahoo_quoted|protonmail_quote|zmail_extra|OLK_SRC_BODY_SECTION|front-blockquote"
)
_SIGNATURE_CONTAINER = re.compile(
    r"gmail_signature(?!_)|moz-signature|protonmail_signature_block(?!-)"
    r"|ms-outlook-mobile-signature| (?:x_)?[Ss]ignature$"
)
_COLOR_ATTRIBUTES = {"class", "color", "bgcolor", "href"}
_SAFE_URL = re.compile(r"(?i)(?:https?://|mailto:)[^\x00-\x1f]++")
_INDENT_STYLE = re.compile(
    r"(?=.*40px).*border: ?(?:none|medium)(?!.*border-left)"  # Gmail, Apple Mail
    r"|margin-top: ?0(?:px)?; ?margin-bottom: ?0(?:px)?;?$",  # Outlook on the web
    re.DOTALL,
)


def convert_html(html: str) -> LinkedText:
    tree = LexborHTMLParser(sanitize_html(html))
    sheets = [sheet.text() for sheet in tree.tags("style")]
    walker = _HtmlTreeWalker(find_hidden_selectors(sheets), find_struck_selectors(sheets))
    if tree.body:
        walker.walk_body(tree.body)
    return walker.layout.build_text()


class _HtmlTreeWalker:
    """Walks the DOM without recursion and writes its visible text to `layout`."""

    def __init__(self, hidden_selectors: set[str], struck_selectors: set[str]) -> None:
        self.layout = TextLayout()
        self.hidden_selectors, self.struck_selectors = hidden_selectors, struck_selectors
        self.is_tiny = self.matches_background = False
        self.list_numbers: list[int | None] = []

    def walk_body(self, body: LexborNode) -> None:
        layout = self.layout
        ancestors: list[tuple[LexborNode, _EndHandler | None, _InheritedState]] = []
        node = body.first_child
        while node is not None or ancestors:
            if node is None:
                node, end_handler, parent_state = ancestors.pop()
                (
                    self.is_tiny,
                    self.matches_background,
                    layout.preserves_newlines,
                    layout.is_struck,
                    layout.url,
                ) = parent_state
                if end_handler:
                    end_handler()
            elif (tag := node.tag or "") == "-text":
                if not (self.is_tiny or self.matches_background):
                    layout.write_text(node.text_content or "")
            elif tag == "br":
                layout.break_line()
            elif tag not in _INVISIBLE_TAGS:
                attributes = node.attributes
                parent_state = (
                    self.is_tiny,
                    self.matches_background,
                    layout.preserves_newlines,
                    layout.is_struck,
                    layout.url,
                )
                if not attributes and tag in _STRIKETHROUGH_TAGS:
                    layout.is_struck = True
                if not attributes or self.apply_style(tag, attributes):
                    ancestors.append((node, self.start_element(tag, attributes), parent_state))
                    node = node.first_child
                    continue
            node = node.next

    def apply_style(self, tag: str, attributes: _Attributes) -> bool:
        """Apply the style of an element unless it is hidden, and return whether it is visible."""
        is_hidden, is_tiny, matches_background, preserves_newlines, is_struck, _ = parse_style(
            attributes.get("style") or ""
        )
        if is_hidden is None:
            is_hidden = "hidden" in attributes or _matches_selector(
                self.hidden_selectors, tag, attributes
            )
        if is_hidden:
            return False
        if is_tiny is not None:
            self.is_tiny = is_tiny
        elif self.is_tiny and ("class" in attributes or "size" in attributes):
            # A style sheet may reset the size, and dropping visible text is the worse error.
            self.is_tiny = False
        if matches_background is not None:
            self.matches_background = matches_background
        elif self.matches_background and not _COLOR_ATTRIBUTES.isdisjoint(attributes):
            self.matches_background = False
        if preserves_newlines is not None:
            self.layout.preserves_newlines = preserves_newlines
        if is_struck is None:
            is_struck = tag in _STRIKETHROUGH_TAGS or _matches_selector(
                self.struck_selectors, tag, attributes
            )
        if is_struck:  # a descendant cannot remove an ancestor's strikethrough
            self.layout.is_struck = True
        return True

    def start_element(self, tag: str, attributes: _Attributes) -> _EndHandler | None:
        """Start an element, and return the function to call at its end."""
        if tag in _LINE_TAGS or tag in _PARAGRAPH_TAGS:
            return self.start_block(tag, attributes)
        if tag in ("td", "th", "button"):
            self.layout.start_cell()
        elif tag == "a":
            url = (attributes.get("href") or "").strip()
            self.layout.url = url if _SAFE_URL.fullmatch(url) else ""
        elif tag in ("ul", "ol"):
            self.layout.end_line()
            start = (attributes.get("start") or "")[:6]
            previous_number = int(start) - 1 if start.isdecimal() else 0
            self.list_numbers.append(previous_number if tag == "ol" else None)
            return self.end_list
        elif tag == "li":
            self.layout.start_item(self.take_next_bullet())
            return self.layout.end_item
        if (style := attributes.get("style")) and parse_style(style).is_block:
            self.layout.end_line()
            return self.layout.end_line
        return None

    def start_block(self, tag: str, attributes: _Attributes) -> _EndHandler:
        layout = self.layout
        names = f"{attributes.get('class')} {attributes.get('id')}" if attributes else ""
        if tag == "blockquote" and not _is_indent(attributes):
            layout.start_quote()
            return layout.end_quote
        # Microsoft Word writes each line as a paragraph without margins.
        end_block = layout.end_line if tag in _LINE_TAGS or "Mso" in names else layout.end_paragraph
        end_block()
        if tag == "pre":
            layout.preserves_newlines = True
        if names and _HISTORY_CONTAINER.search(names):
            return partial(layout.end_history, len(layout.lines))
        if "ignature" in names and _SIGNATURE_CONTAINER.search(names):
            layout.start_signature()
            return layout.end_signature
        return end_block

    def take_next_bullet(self) -> str:
        number = self.list_numbers[-1] if self.list_numbers else None
        if number is None:
            return "• "
        self.list_numbers[-1] = number + 1
        return f"{number + 1}. "

    def end_list(self) -> None:
        self.list_numbers.pop()
        if not self.list_numbers:
            self.layout.end_paragraph()


def _matches_selector(selectors: set[str], tag: str, attributes: _Attributes) -> bool:
    if not selectors:
        return False
    names = [f".{name}" for name in (attributes.get("class") or "").split()]
    names.append(f"#{attributes.get('id')}")
    return any(name in selectors or tag + name in selectors for name in names)


def _is_indent(blockquote: _Attributes) -> bool:
    """Return whether `blockquote` is borderless: webmail's indentation of the sender's own text."""
    style = (blockquote.get("style") or "")[:500]
    return "type" not in blockquote and _INDENT_STYLE.match(style) is not None
