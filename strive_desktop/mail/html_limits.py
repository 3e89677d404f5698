"""Rejection of HTML that would take too long to parse.

Parsing time is quadratic in the nesting depth, and in the number of attributes on one element.
"""

import re
from collections import defaultdict

from strive_desktop.mail import limits

_TAG = re.compile(
    r"<!--.*?(?:-->|\Z)"
    r"|<(script|style|textarea|title|xmp|iframe|noembed|noframes)\b.*?(?:</\1|\Z)"
    r"|<(/?)([a-z][^\s/>]*+)((?:[^>=]++|=\s*+\"[^\"]*+\"|=\s*+'[^']*+'|=)*+)",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(r"[^\s/=]++(?:\s*+=\s*+(?:\"[^\"]*+\"|'[^']*+'|\S*+))?")
_SLOW_TAG_NAME = r"(?=(?i:b|big|code|em|font|i|nobr|s|select|small|strike|strong|tt|u)[\s/>])"
_SLOW_START_TAG, _SLOW_END_TAG = re.compile(f"<{_SLOW_TAG_NAME}"), re.compile(f"</{_SLOW_TAG_NAME}")
# XML tools self-close empty elements. An HTML parser reads the rest of the input as their content.
_SELF_CLOSED_RAW_TEXT_TAG = re.compile(r"<(?i:title|style|script|textarea|iframe)\b[^<>]*+(?<=/)>")
_VOID_TAGS = {"area", "base", "br", "col", "head", "hr", "img", "input", "link", "meta", "wbr", ""}
_TABLE_CHILD_TAGS = {"tbody", "td", "th", "tr"}
_IMPLICITLY_CLOSED_TAGS = {"a", "dd", "dt", "li", "option", "p"}
_INLINE_TAGS = {"a", "b", "big", "em", "font", "i", "o:p", "small", "span", "strong", "u"}
_BLOCK_TAGS = {
    "blockquote",
    "center",
    "div",
    "dl",
    "li",
    "ol",
    "pre",
    "table",
    "ul",
    *_TABLE_CHILD_TAGS,
}
_MAX_UNCHECKED_LENGTH = 1 << 17


def sanitize_html(html: str) -> str:
    """Return `html` in a form that parses quickly. Raise `StriveError` if it exceeds a limit."""
    html = _SELF_CLOSED_RAW_TEXT_TAG.sub("", html)
    tag_count = html.count("<")
    if tag_count > limits.MAX_HTML_TAGS:
        raise limits.build_count_error("HTML tags", limits.MAX_HTML_TAGS)
    if tag_count > limits.MAX_HTML_DEPTH or len(html) > _MAX_UNCHECKED_LENGTH:
        _check_tags(html.lower())
    # The parser reopens each unclosed formatting element in every later paragraph, and rescans a
    # <select> for each option. The prefix "x-" makes them unknown elements, which need neither.
    return _SLOW_END_TAG.sub("</x-", _SLOW_START_TAG.sub("<x-", html))


def _check_tags(html: str) -> None:
    elements = _OpenElementStack()
    root_attributes = []
    for _, end_slash, name, attributes in _TAG.findall(html):
        if len(attributes) > limits.MAX_HTML_ATTRIBUTES:
            _check_attributes(attributes)
        if name in ("html", "body"):  # the parser merges the attributes of repeated tags
            root_attributes.append(attributes)
        elif end_slash:
            elements.close_element(name)
        elif name not in _VOID_TAGS:
            elements.open_element(name)
    _check_attributes(" ".join(set(root_attributes)))


def _check_attributes(attributes: str) -> None:
    if (
        _ATTRIBUTE.subn("", attributes, limits.MAX_HTML_ATTRIBUTES + 1)[1]
        > limits.MAX_HTML_ATTRIBUTES
    ):
        raise limits.build_count_error("attributes on one HTML element", limits.MAX_HTML_ATTRIBUTES)


class _OpenElementStack:
    """An approximation of the parser's stack of open elements that errs towards keeping them."""

    def __init__(self) -> None:
        self._stack: list[str] = []
        self._indices_by_name: defaultdict[str, list[int]] = defaultdict(lambda: [-1])

    def open_element(self, name: str) -> None:
        if name in _TABLE_CHILD_TAGS and self._indices_by_name["table"][-1] < 0:
            return
        if name in _TABLE_CHILD_TAGS or name in _IMPLICITLY_CLOSED_TAGS:
            self.close_element(name, is_implicit=True)
        self._indices_by_name[name].append(len(self._stack))
        self._stack.append(name)
        if len(self._stack) > limits.MAX_HTML_DEPTH:
            raise limits.build_depth_error("The message's HTML", limits.MAX_HTML_DEPTH)

    def close_element(self, name: str, is_implicit: bool = False) -> None:
        index = self._indices_by_name[name][-1]
        if index < 0:
            return
        if name in _TABLE_CHILD_TAGS or (name in _BLOCK_TAGS and not is_implicit):
            is_in_scope = all(
                index >= self._indices_by_name[scope_tag][-1] for scope_tag in ("table", "object")
            )
        else:
            is_in_scope = _INLINE_TAGS.issuperset(self._stack[index + 1 :])
        while is_in_scope and len(self._stack) > index:
            self._indices_by_name[self._stack.pop()].pop()
