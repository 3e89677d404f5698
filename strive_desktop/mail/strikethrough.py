"""Strikethrough in plain text, represented by a combining stroke after each character."""

import re

_STROKE = "\u0336"
_STROKE_ON_WHITESPACE = re.compile(rf"(?<!\S){_STROKE}")
_STRUCK_RUN = re.compile(rf"(?:.{_STROKE})++")


def add_strikethrough(text: str) -> str:
    """Add a stroke to each character of `text` except whitespace, which must still collapse."""
    return _STROKE_ON_WHITESPACE.sub("", text.replace("", _STROKE))


def remove_struck_text(text: str) -> str:
    return _STRUCK_RUN.sub("", text) if _STROKE in text else text
