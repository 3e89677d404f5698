"""Line layout for the text of an HTML body, including quotes, bullets and links."""

import re
from bisect import bisect_right

from strive_desktop.mail.message import Link
from strive_desktop.mail.plain_text import LinkedText, find_urls
from strive_desktop.mail.strikethrough import add_strikethrough

# Encloses the text of each link until `build_text`. Parsed HTML never contains a NUL.
_LINK_DELIMITER = "\0"
# Characters that pad a message preview. Joiners are kept inside Persian words and emoji.
_INVISIBLE_PADDING = re.compile(
    "[\u00ad\u034f\u200b\u2060\u2800\ufeff]++|(?<![^\\s\u034f\u200b])[\u200c-\u200f]++"
)
# Starts a forwarded or original message, which must not get quote prefixes.
_SEPARATOR_LINE = re.compile(r"[-_]{3}")
_GREETING = re.compile(r"(?i:hi|hello|hey|dear|hallo|bonjour|hola|ciao)(?: [\w.'-]++){0,3}[,:]?")
_MAX_QUOTE_DEPTH = 20


class TextLayout:
    """Accumulates text into lines, in the current `url` and style."""

    def __init__(self) -> None:
        self.lines: list[tuple[int, str]] = []  # (quote depth, text)
        self.url = ""
        self.preserves_newlines = self.is_struck = False
        self._fragments: list[str] = []
        self._urls: list[str] = []
        self._quote_depth = 0
        self._last_quoted_index = -1
        self._bullet = ""
        self._needs_blank_line = False
        self._needs_signature_delimiter = False

    def write_text(self, text: str) -> None:
        if self.preserves_newlines and "\n" in text:
            *complete_lines, text = text.split("\n")
            for line in complete_lines:
                self.write_text(line)
                self.break_line()
        if not text.isascii():
            text = _INVISIBLE_PADDING.sub("", text)
        if self.is_struck:
            text = add_strikethrough(text)
        if self.url and (link_text := text.strip()):
            text = text.replace(link_text, _LINK_DELIMITER + link_text + _LINK_DELIMITER, 1)
            self._urls.append(self.url)
        self._fragments.append(text)

    def end_line(self) -> bool:
        """End the current line, and return whether it had any text."""
        if not self._fragments:
            return False
        raw_line = "".join(self._fragments)
        self._fragments.clear()
        line = " ".join(raw_line.split())
        if line:
            self._append_line("-- " if line == "--" and not raw_line.endswith("-") else line)
        elif "\xa0" in raw_line:
            self._needs_blank_line = True
        return bool(line)

    def break_line(self) -> None:
        if not self.end_line():
            self._needs_blank_line = True

    def end_paragraph(self) -> None:
        self.end_line()
        self._needs_blank_line = True

    def start_cell(self) -> None:
        self._fragments.append(" ")

    def start_item(self, bullet: str) -> None:
        self.end_line()
        self._bullet = bullet

    def end_item(self) -> None:
        self.start_item("")

    def start_quote(self) -> None:
        self.end_line()
        self._quote_depth += 1

    def end_quote(self) -> None:
        self.end_paragraph()
        self._quote_depth -= 1
        self._last_quoted_index = len(self.lines) - 1

    def end_history(self, start_index: int) -> None:
        """End a client's container for quoted history, which began at line `start_index`.

        If it contains a blockquote, its other lines are the attribution and inline replies.
        """
        self.end_paragraph()
        if self._last_quoted_index >= start_index or self._has_only_greeting(start_index):
            return
        if not any(
            _SEPARATOR_LINE.match(line) for _, line in self.lines[start_index : start_index + 2]
        ):
            self.lines[start_index:] = [
                (depth + 1, line) for depth, line in self.lines[start_index:]
            ]
            self._last_quoted_index = len(self.lines) - 1

    def start_signature(self) -> None:
        contains_message = not self.lines or self._has_only_greeting(len(self.lines))
        self._needs_signature_delimiter = (
            not contains_message and self.lines[-1][1].rstrip() != "--"
        )

    def end_signature(self) -> None:
        self.end_line()
        self._needs_signature_delimiter = False

    def _has_only_greeting(self, line_count: int) -> bool:
        """Return whether the first `line_count` lines are only a greeting.

        If so, the sender typed the message into the signature or history container after them.
        """
        return line_count == 1 and _GREETING.fullmatch(self.lines[0][1]) is not None

    def _append_line(self, line: str) -> None:
        if self._needs_blank_line and self.lines:
            self.lines.append((min(self._quote_depth, self.lines[-1][0]), ""))
        if self._needs_signature_delimiter and line.rstrip() != "--":
            self.lines.append((self._quote_depth, "-- "))
        self.lines.append((self._quote_depth, self._bullet + line))
        self._bullet, self._needs_blank_line, self._needs_signature_delimiter = "", False, False

    def build_text(self) -> LinkedText:
        self.end_line()
        delimited_text = "\n".join(
            "> " * min(depth, _MAX_QUOTE_DEPTH) + line if depth else line
            for depth, line in self.lines
        )
        fragments = delimited_text.split(_LINK_DELIMITER)
        text = "".join(fragments)
        links = _build_anchor_links(fragments, self._urls)
        url_links = [link for link in find_urls(text) if not _overlaps_any(link, links)]
        return LinkedText(text, tuple(sorted(links + url_links)))


def _build_anchor_links(fragments: list[str], urls: list[str]) -> list[Link]:
    """Link the odd-indexed `fragments` to `urls`, and merge adjacent links with the same URL."""
    links: list[Link] = []
    end = 0
    for preceding_text, link_text, url in zip(fragments[::2], fragments[1::2], urls, strict=False):
        start = end + len(preceding_text)
        end = start + len(link_text)
        if links and links[-1].url == url and preceding_text in ("", " "):
            start = links.pop().start
        links.append(Link(start, end, url))
    return links


def _overlaps_any(link: Link, others: list[Link]) -> bool:
    next_index = bisect_right(others, link.start, key=lambda other: other.end)
    return next_index < len(others) and others[next_index].start < link.end
