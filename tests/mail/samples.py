"""Small model-written messages, and functions that build and parse them."""

from strive_desktop.mail.message import Message, MessageLocator, RawMessage
from strive_desktop.mail.parsing import parse_message
from strive_desktop.sources.files import list_mail_files, read_messages
from strive_desktop.sources.source import ReadFailure

ENVELOPE = b"From dana@example.org Tue Mar  5 09:30:00 2024\n"


def build_raw_message(subject="Budget", body="Please send the figures.\n", **fields):
    """Return a message as bytes. Pass `fields` as `content_type=...`; None omits a field."""
    header = {
        "from": "Dana Ruiz <dana@example.org>",
        "to": "lee@example.net",
        "date": "Tue, 5 Mar 2024 09:30:00 +0100",
        "subject": subject,
    } | {name.strip("_").replace("_", "-"): value for name, value in fields.items()}
    lines = [
        _encode_text(name.title()) + b": " + _encode_text(value)
        for name, value in header.items()
        if value is not None
    ]
    return b"\n".join([*lines, b"", _encode_text(body)])


def _encode_text(text):
    return text.encode() if isinstance(text, str) else text


def build_part(content_type, body, extra=""):
    return f"Content-Type: {content_type}\n{extra}\n".encode() + _encode_text(body)


def build_multipart(subtype, *parts, boundary="cut"):
    """Return the `content_type` and `body` arguments for `build_raw_message` or `build_part`."""
    delimiter = f"--{boundary}".encode()
    body = b"".join(delimiter + b"\n" + part + b"\n" for part in parts) + delimiter + b"--\n"
    return {"content_type": f'multipart/{subtype}; boundary="{boundary}"', "body": body}


def build_mbox(*messages):
    return b"".join(ENVELOPE + message + b"\n" for message in messages)


def parse_bytes(data, **raw_fields):
    return parse_message(RawMessage(data, MessageLocator("test"), **raw_fields))


def write_files(root, files):
    for name, data in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data)
    return root


def read_items(root):
    return [
        item
        for mail_file in list_mail_files(root)
        for item in (
            [mail_file] if isinstance(mail_file, ReadFailure) else read_messages(mail_file)
        )
    ]


def parse_items(root):
    """Return each item under `root`: parsed if it is a message, else its skip or failure record."""
    return [
        parse_message(item) if isinstance(item, RawMessage) else item for item in read_items(root)
    ]


def parse_messages(root):
    return [item for item in parse_items(root) if isinstance(item, Message)]


def get_folders_by_subject(root):
    return {message.subject: message.folders for message in parse_messages(root)}
