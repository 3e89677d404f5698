"""Charset decoding."""

import webencodings

# Labels that mail uses and browsers reject, or whose Python codec lacks common characters.
_MAIL_CODECS = {
    "utf-7": "utf-7",
    "unicode-1-1-utf-7": "utf-7",
    "iso-2022-kr": "iso2022_kr",
    "iso-2022-jp": "iso2022_jp_ext",
    "hz-gb-2312": "hz",
    "gb2312": "gb18030",
    "gbk": "gb18030",
} | {f"cp{code_page}": f"cp{code_page}" for code_page in (437, 850, 852, 874, 932, 936, 949, 950)}


def decode_bytes(data: bytes, charset: str = "") -> str:
    """Decode `data`, interpreting the `charset` label as browsers do.

    UTF-8 is also detected where it is unlabelled or labelled as Latin-1, as it often is.
    """
    if codec := _MAIL_CODECS.get(charset):
        return sanitize_text(data.decode(codec, "replace"))
    encoding = webencodings.lookup(charset)
    if encoding is None or encoding.name in ("windows-1252", "replacement"):
        encoding = "utf-8" if data.isascii() or _is_mostly_utf8(data) else "windows-1252"
    text: str = webencodings.decode(data, encoding)[0]
    return text.replace("\0", "")


def _is_mostly_utf8(data: bytes) -> bool:
    """Tolerate a few invalid bytes in `data`: a list's Latin-1 footer or a truncated character."""
    valid_text = data.decode("utf-8", "ignore")
    valid_byte_count = len(valid_text.encode())
    return valid_byte_count - len(valid_text) > len(data) - valid_byte_count


def sanitize_text(text: str) -> str:
    """Remove NULs and replace lone surrogates in `text`, which SQLite and Qt reject."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\0", "")
