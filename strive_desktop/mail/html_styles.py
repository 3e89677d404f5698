"""The subset of CSS that determines visibility, strikethrough and line breaks."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import NamedTuple

_ZERO_LENGTH = re.compile(r"(?:0++\.?0*+|\.0++)[a-z%]*+|[01](?:\.\d++)?p[xt]")
_RELATIVE_SIZE = re.compile(r"[\d.]++(?:em|%)|inherit|smaller|larger")
_OFFSCREEN_OFFSET = re.compile(r"-\d{4}")
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->", re.DOTALL)
_TEXT_AND_BRACE = re.compile(r"([^{}]*+)([{}]|\Z)")
_SIMPLE_SELECTOR = re.compile(r"[a-z0-9]*+[.#][\w-]++")


class CssStyle(NamedTuple):
    """An element's declared style. None means that the parent or a style sheet decides."""

    is_hidden: bool | None
    is_tiny: bool | None  # layouts set a zero font size on a container and reset it inside
    matches_background: bool | None  # likewise reset inside a container
    preserves_newlines: bool | None
    is_struck: bool | None
    is_block: bool


@lru_cache(maxsize=2048)
def parse_style(declarations: str) -> CssStyle:
    pairs = (declaration.partition(":") for declaration in declarations.lower().split(";"))
    css = {name.strip(): value.partition("!")[0].strip() for name, _, value in pairs}
    size = css.get("font-size", "inherit")
    is_tiny = _is_zero(size) or (None if _RELATIVE_SIZE.fullmatch(size) else False)
    decoration = css.get("text-decoration-line", css.get("text-decoration"))
    return CssStyle(
        is_hidden=_is_hidden(css) or (False if "display" in css else None),
        is_tiny=False if is_tiny is None and "font" in css else is_tiny,
        matches_background=_matches_background(css),
        preserves_newlines=css["white-space"].startswith("pre") if "white-space" in css else None,
        is_struck=None if decoration is None else "line-through" in decoration,
        is_block=css.get("display") == "block",
    )


def _matches_background(css: dict[str, str]) -> bool | None:
    color, background = css.get("color"), css.get("background-color", css.get("background"))
    if color in (None, "inherit", "initial", "unset", "revert"):
        return False if background else None
    return color in ("transparent", background)


def _is_zero(length: str) -> bool:
    return _ZERO_LENGTH.fullmatch(length) is not None


def _is_hidden(css: dict[str, str]) -> bool:
    sizes = ("height", "max-height", "width", "max-width")
    return (
        css.get("display") == "none"
        or css.get("visibility") in ("hidden", "collapse")
        or _is_zero(css.get("opacity", ""))
        or (css.get("overflow") == "hidden" and any(_is_zero(css.get(size, "")) for size in sizes))
        or any(
            _OFFSCREEN_OFFSET.match(css.get(side, "")) for side in ("left", "top", "text-indent")
        )
    )


def find_hidden_selectors(sheets: Iterable[str]) -> set[str]:
    candidates = (sheet for sheet in sheets if "none" in sheet or "hidden" in sheet)
    return _find_selectors(candidates, lambda style: style.is_hidden)


def find_struck_selectors(sheets: Iterable[str]) -> set[str]:
    candidates = (sheet for sheet in sheets if "line-through" in sheet)
    return _find_selectors(candidates, lambda style: style.is_struck)


def _find_selectors(
    sheets: Iterable[str], get_property: Callable[[CssStyle], bool | None]
) -> set[str]:
    """Return the simple selectors in `sheets` for which `get_property` holds on every screen.

    Simple selectors are `.class`, `tag.class` and `#id`.
    """
    selectors: set[str] = set()
    for sheet in sheets:
        open_selector_lists: list[str] = []
        for text, brace in _TEXT_AND_BRACE.findall(_COMMENT.sub("", sheet)):
            if brace == "{":
                open_selector_lists.append(text)
            elif open_selector_lists:
                candidates = map(str.strip, open_selector_lists.pop().split(","))
                names = set(filter(_SIMPLE_SELECTOR.fullmatch, candidates))
                has_property = get_property(parse_style(text)) if names else None
                if has_property and not open_selector_lists:
                    selectors |= names
                elif has_property is False:  # also in @media: keep what any screen shows
                    selectors -= names
    return selectors
