"""Subject prefixes added by replies, forwards, mailing lists and gateways."""

import re

from strive_desktop.mail.client_strings import FORWARD_PREFIX_PATTERN, REPLY_PREFIX_PATTERN

_LIST_TAG = r"\[[^\]]{0,40}+\]"
# "[dev]", "**EXTERNAL**", "External email -".
_TAG = rf"{_LIST_TAG}|[({{*]++[^)}}*]{{0,40}}+[)}}*]++|(?i:ext(?:ernal[ a-z]{{0,8}})?) ?[:-]"
_TAGS = rf"\s*+(?:(?:{_TAG})\s*+){{0,3}}"
_FORWARD_PREFIX = re.compile(rf"{_TAGS}\[?(?:{FORWARD_PREFIX_PATTERN}) ?[:：]", re.IGNORECASE)
_REPLY_PREFIX = re.compile(rf"{_TAGS}(?:{REPLY_PREFIX_PATTERN}) ?[:：\[]", re.IGNORECASE)
_ANY_PREFIX = re.compile(rf"(?:{_TAGS}\w{{1,9}}\W{{0,3}}?){{1,2}}[:：\[]")
_PREFIXES = re.compile(
    rf"(?:{_TAGS}(?:{REPLY_PREFIX_PATTERN}|{FORWARD_PREFIX_PATTERN})(?:\[\d+\])? ?[:：])++",
    re.IGNORECASE,
)
_RESPONSE_PREFIX = re.compile(
    rf"(?:^|[:：]){_TAGS}(?:{REPLY_PREFIX_PATTERN}|auto(?:matic |-)?reply|out of office"
    r"|undeliverable)(?:\[\d+\])? ?[:：]",
    re.IGNORECASE,
)
_LEADING_LIST_TAG = re.compile(rf"\A\s*+{_LIST_TAG}")


def is_forward(subject: str) -> bool:
    return _FORWARD_PREFIX.match(subject) is not None


def is_reply(subject: str) -> bool:
    return _REPLY_PREFIX.match(subject) is not None


def is_response(subject: str) -> bool:
    """Return whether `subject` has a reply, automatic reply or bounce prefix, also a nested one."""
    return _RESPONSE_PREFIX.search(subject) is not None


def may_have_prefix(subject: str) -> bool:
    """Return whether `subject` may start with a reply or forward prefix in an unknown language."""
    return _ANY_PREFIX.match(subject) is not None


def split_prefixes(subject: str) -> tuple[str, str]:
    """Split `subject` into its reply and forward prefixes and the original subject."""
    prefixes = match[0] if (match := _PREFIXES.match(subject)) else ""
    return prefixes, _LEADING_LIST_TAG.sub("", subject[len(prefixes) :])
