"""Address field parsing.

`email.utils.getaddresses` is not used: it is slow, and discards a whole list if one entry is
malformed.
"""

import re
from functools import lru_cache

from strive_desktop.mail.headers import COMMENT, decode_field
from strive_desktop.mail.message import Address

_QUOTED_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_ENCODED_WORD = r"=\?[^?\s]++\?[bBqQ]\?[^?]*+\?="
_LIST_ENTRY = re.compile(
    rf'(?:[^,;"(<=]++|{_QUOTED_STRING}|{COMMENT.pattern}|<[^<>]*+>|{_ENCODED_WORD}|[(<=])++'
)
_BARE_ADDRESS_LIST = re.compile(r"(?:[\w.+-]++@[\w.-]++(?:,\s*+|\Z))*+", re.ASCII)
_GROUP_NAME = re.compile(r'[^:"(<@=]*+:')
_ANGLE_ADDRESS = re.compile(r"<([^<>]*+)>")
_QUOTED_PAIR = re.compile(r"\\(.)")


def parse_addresses(value: str, charset: str = "") -> tuple[Address, ...]:
    if _BARE_ADDRESS_LIST.fullmatch(value):
        return tuple([Address("", email) for email in value.lower().replace(",", " ").split()])
    addresses = [_parse_entry(entry, charset) for entry in _LIST_ENTRY.findall(value)]
    return tuple(filter(None, addresses))


@lru_cache(maxsize=4096)
def parse_single_address(value: str, charset: str = "") -> Address | None:
    """Parse a From or Reply-To `value`, whose display name may contain an unquoted comma."""
    names = []
    for address in parse_addresses(value, charset):
        names.append(address.name)
        if address.email:
            return Address(", ".join(filter(None, names)), address.email)
    return Address(", ".join(names), "") if names else None


@lru_cache(maxsize=4096)
def parse_display_name(value: str) -> str:
    """Return the name in a `value` that is not an address list: `Doe, Jo </O=ACME/CN=JDOE>`."""
    name = _unquote_name(decode_field(value).partition("<")[0])
    return "" if "@" in name else name


@lru_cache(maxsize=8192)
def _parse_entry(entry: str, charset: str) -> Address | None:
    if group := _GROUP_NAME.match(entry):
        entry = entry[group.end() :]
    entry = decode_field(entry, charset)
    if matches := list(_ANGLE_ADDRESS.finditer(entry)):
        name, email = entry[: matches[-1].start()], matches[-1][1].rpartition(":")[2]
    elif "@" in (uncommented := COMMENT.sub("", entry)):
        name = " ".join(comment[1:-1] for comment in COMMENT.findall(entry))
        email = next(word for word in uncommented.replace(" @ ", "@").split() if "@" in word)
    else:
        name, email = entry, ""
    name, email = _unquote_name(name), COMMENT.sub("", email).strip("<>'\" ")
    if "@" not in email:
        name, email = name or email, ""
    email = email.replace(" ", "").lower()
    return Address("" if name.lower() == email else name, email) if name or email else None


def _unquote_name(name: str) -> str:
    name = name.strip()
    if name.startswith('"'):
        name = _QUOTED_PAIR.sub(r"\1", re.sub(r'(?<!\\)"', "", name)).strip()
    return name[1:-1] if name.startswith("'") and name.endswith("'") else name
