"""Mail stores that Strive cannot read, with conversion advice for each."""

_OUTLOOK_ADVICE = (
    "Outlook data files (.pst, .ost) cannot be read directly. Convert this one with "
    "`readpst -r -o FOLDER FILE` (from libpst or pst-utils) and import that folder, "
    "or drag the messages from Outlook into a folder."
)
_OUTLOOK_FOR_MAC_ADVICE = (
    "Outlook for Mac archives (.olm) cannot be read directly. Convert this one by importing it "
    "into Apple Mail (File > Import Mailboxes), then export the mailbox as mbox and import that."
)
_OUTLOOK_EXPRESS_ADVICE = (
    "Outlook Express folders (.dbx) cannot be read directly. Convert this one to .eml files "
    "with UnDBX and import those."
)
_NOTES_ADVICE = (
    "Notes databases (.nsf) cannot be read directly. Convert the mail by dragging it from Notes "
    "into a folder, as .eml files, and import that folder."
)
_COMPRESSION_ADVICE = (
    "This kind of archive or compression cannot be read. Unpack it and import the result."
)

_ADVICE_BY_MAGIC = {
    b"!BDN": _OUTLOOK_ADVICE,
    b"\xcf\xad\x12\xfe": _OUTLOOK_EXPRESS_ADVICE,
    b"7z\xbc\xaf\x27\x1c": _COMPRESSION_ADVICE,
    b"Rar!\x1a\x07": _COMPRESSION_ADVICE,
    b"Dovecot-LZ4": _COMPRESSION_ADVICE,
}
_ADVICE_BY_EXTENSION = {
    "pst": _OUTLOOK_ADVICE,
    "ost": _OUTLOOK_ADVICE,
    "olm": _OUTLOOK_FOR_MAC_ADVICE,
    "dbx": _OUTLOOK_EXPRESS_ADVICE,
    "nsf": _NOTES_ADVICE,
}


def get_advice(head: bytes, file_name: str) -> str | None:
    """Return advice if the prefix `head` or `file_name` indicates an unsupported format."""
    magic_matches = (advice for magic, advice in _ADVICE_BY_MAGIC.items() if head.startswith(magic))
    return next(magic_matches, None) or _ADVICE_BY_EXTENSION.get(
        file_name.rpartition(".")[2].lower()
    )
