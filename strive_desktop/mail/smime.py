"""Extraction of the content of S/MIME SignedData (RFC 5652). Signatures are not verified."""

_SIGNED_DATA_OID = bytes.fromhex("06092a864886f70d010702")
_DATA_OID_AND_TAG = bytes.fromhex("06092a864886f70d010701a0")
_OCTET_STRING, _CONSTRUCTED_OCTET_STRING = 0x04, 0x24


def extract_signed_content(envelope: bytes) -> bytes:
    """Return the MIME entity in `envelope`, or no bytes if it is encrypted or malformed."""
    position = envelope.find(_DATA_OID_AND_TAG, 0, 256)
    if position < 0 or _SIGNED_DATA_OID not in envelope[:24]:
        return b""
    content = bytearray()
    try:
        position, _ = _find_value_range(envelope, position + len(_DATA_OID_AND_TAG) - 1)
        if envelope[position] == _CONSTRUCTED_OCTET_STRING:
            position, _ = _find_value_range(envelope, position)
        while envelope[position] == _OCTET_STRING:
            start, position = _find_value_range(envelope, position)
            content += envelope[start:position]
    except IndexError:
        pass  # truncated: return the content so far
    return bytes(content)


def _find_value_range(data: bytes, position: int) -> tuple[int, int]:
    """Return the start and end offsets of the value of the BER element at `position`."""
    length, start = data[position + 1], position + 2
    if length >= 0x80:
        length_bytes = data[start : start + length - 0x80]
        length, start = int.from_bytes(length_bytes), start + len(length_bytes)
    return start, start + length
