"""Parses addresses as users type or paste them."""

from strive_desktop.errors import StriveError


def normalize_address(text: str) -> str:
    """Return the stored form of an address or List-Id, which may be written "Name <address>"."""
    address = text.rpartition("<")[2].partition(">")[0]
    return address.strip().lower().encode(errors="replace").decode()


def parse_own_address(text: str) -> str:
    if "@" not in (address := normalize_address(text)):
        raise StriveError(f"An address looks like name@example.org, not {text!r}.")
    return address
