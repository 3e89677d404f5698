"""The parameters of Content-Type and Content-Disposition fields, parsed by `email`.

The boundary decides which parts the fingerprint skips, so the same boundaries must stay accepted.
"""

import email.message
import email.utils
import re
from collections.abc import Mapping
from functools import lru_cache

from strive_desktop.mail.charsets import decode_bytes
from strive_desktop.mail.headers import decode_field, encode_raw_field

_LENIENT_PARAMETER = re.compile(
    r'[;\s]([\w*-]++)\s*+=\s*+(?:"((?:[^"\\]++|\\.)*+)"?|([^;\r\n]*+))', re.ASCII
)
_MAX_CACHED_FIELD_LENGTH = 200
# Far above any file name. `email` raises ValueError for a section number of over 4,300 digits.
_MAX_EXTENDED_FIELD_LENGTH = 4096


def parse_parameter(field_value: str, name: str) -> str | None:
    """Return the first parameter with the lower-case `name`, as raw as `field_value` itself."""
    if name not in field_value.lower():
        return None
    if len(field_value) > _MAX_CACHED_FIELD_LENGTH:
        return _parse_parameters.__wrapped__(field_value).get(name)
    return _parse_parameters(field_value).get(name)


def parse_extended_parameter(field_value: str, name: str) -> str:
    """Return the decoded text of the RFC 2231 parameter `name*`, or an empty string."""
    if f"{name}*" not in field_value.lower():
        return ""
    parameters = _split_parameters(field_value[:_MAX_EXTENDED_FIELD_LENGTH])
    # `email` lists the extended form last, as (charset, language, text) if it was percent-encoded.
    value: str | tuple[str | None, str | None, str] = dict(parameters).get(name, "")
    charset, _, encoded = ("", "", value) if isinstance(value, str) else value
    text = decode_bytes(encoded.encode("latin-1"), (charset or "").lower())
    return decode_field(text) if text.isascii() else text


@lru_cache(maxsize=1024)
def _parse_parameters(field_value: str) -> Mapping[str, str]:
    return {
        name: value.encode("latin-1").decode("ascii", "surrogateescape")
        for name, value in reversed(_split_parameters(_repair_parameters(field_value)))
    }


def _split_parameters(field_value: str) -> list[tuple[str, str]]:
    message = email.message.Message()
    # Latin-1 keeps 8-bit bytes intact, whereas `email` replaces surrogate escapes.
    message["content-type"] = encode_raw_field(field_value).decode("latin-1")
    return message.get_params([])


def _repair_parameters(field_value: str) -> str:
    """Rewrite the plain parameters of `field_value` as well-formed `; name="value"` items.

    `email` loses the parameters after a missing semicolon or an unbalanced quote.
    """
    items = []
    for name, quoted, unquoted in _LENIENT_PARAMETER.findall(field_value):
        value = quoted.replace("\r", "").replace("\n", "") or email.utils.quote(unquoted.strip())
        if value.endswith("\\"):  # `email` would take the closing quote as escaped
            value += " "
        if "*" not in name:
            items.append(f'; {name}="{value}"')
    return "".join(items)
