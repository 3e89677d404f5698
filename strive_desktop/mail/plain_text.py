"""Plain-text bodies: format=flowed, URL detection and concatenation."""

import re
from typing import NamedTuple

from strive_desktop.mail.message import Link

_URL = re.compile(r"https?://[^\s<>\"\x00-\x1f]++")
# ANSI colour codes, and Outlook's placeholder for an inline image.
_CLIENT_ARTIFACT = re.compile(r"\x1b\[[\d;]*+m|\[cid:[^\s\[\]]++\]")


class LinkedText(NamedTuple):
    text: str
    links: tuple[Link, ...] = ()


def convert_plain_text(text: str) -> LinkedText:
    """Normalise the newlines of `text`, strip the blank lines around it, and link its URLs."""
    if "\x1b" in text or "[cid:" in text:
        text = _CLIENT_ARTIFACT.sub("", text)
    text = normalize_newlines(text).replace("\xa0", " ").rstrip()
    indent = len(text) - len(text.lstrip())
    text = text[text.rfind("\n", 0, indent) + 1 :]
    return LinkedText(text, tuple(find_urls(text)))


def find_urls(text: str) -> list[Link]:
    if "://" not in text:
        return []
    links = []
    for match in _URL.finditer(text):
        url = match[0].rstrip(".,;:!?'*]" if "(" in match[0] else ".,;:!?'*])")
        links.append(Link(match.start(), match.start() + len(url), url))
    return links


def normalize_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def unwrap_flowed_text(text: str, delete_space: bool) -> str:
    """Join the wrapped lines of format=flowed `text` (RFC 3676). `delete_space` is DelSp=yes."""
    fragments = []
    flowing_depth = None
    for line in normalize_newlines(text).split("\n"):
        content = line.lstrip(">")
        depth = len(line) - len(content)
        content = content.removeprefix(" ")
        is_signature_delimiter = content == "-- "
        if depth != flowing_depth or is_signature_delimiter:
            fragments.append(f"\n{'>' * depth} " if depth else "\n")
        is_flowed = content.endswith(" ") and not is_signature_delimiter
        fragments.append(content[:-1] if is_flowed and delete_space else content)
        flowing_depth = depth if is_flowed else None
    return "".join(fragments)[1:]


def join_paragraphs(texts: list[LinkedText]) -> LinkedText:
    """Join the non-empty `texts` with blank lines, and adjust the offsets of their links."""
    texts = [paragraph for paragraph in texts if paragraph.text]
    if len(texts) == 1:
        return texts[0]
    links: list[Link] = []
    offset = 0
    for text, paragraph_links in texts:
        links += [Link(start + offset, end + offset, url) for start, end, url in paragraph_links]
        offset += len(text) + 2
    return LinkedText("\n\n".join(paragraph.text for paragraph in texts), tuple(links))
