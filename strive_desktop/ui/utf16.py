"""Converts between Python's code point offsets and Qt's UTF-16 offsets."""


def count_utf16_units(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def utf16_to_index(text: str, unit_count: int) -> int:
    """Return the number of whole characters in the first `unit_count` UTF-16 units of `text`."""
    return len(
        text.encode("utf-16-le", "surrogatepass")[: 2 * unit_count].decode("utf-16-le", "ignore")
    )
