"""Small mailboxes for tests. All the mail is model-written."""

from datetime import UTC, datetime, timedelta
from email.message import EmailMessage
from email.utils import format_datetime

from strive_desktop.services.importing.importer import import_paths
from strive_desktop.storage import list_queries, messages
from strive_desktop.storage.list_queries import ListQuery, View

OWN_ADDRESS = "me@home.example"
MONDAY = datetime(2026, 3, 2, 9, tzinfo=UTC)
REQUEST = "Could you please send me the signed contract by Thursday?"
NEWS = "The roof was repaired last week. It all went smoothly."


def build_message(
    name, text=REQUEST, sender="Dana Ruiz <dana@work.example>", to=OWN_ADDRESS, day=0, **headers
):
    """Return a message whose Message-ID and default subject are `name`.

    It is dated `day` days after `MONDAY`. In `headers`, "_" stands for "-" and None omits a header.
    """
    message = EmailMessage()
    fields = {
        "From": sender,
        "To": to,
        "Subject": name,
        "Date": format_datetime(MONDAY + timedelta(days=day)),
        "Message-ID": f"<{name}>",
    } | {key.replace("_", "-"): value for key, value in headers.items()}
    for key, value in fields.items():
        if value is not None:
            message[key] = value
    message.set_content(text, cte="8bit")
    return message.as_bytes()


def build_mbox(*raw_messages):
    return b"".join(b"From - Mon Mar  2 09:00:00 2026\n" + data + b"\n" for data in raw_messages)


def write_maildir(directory, **raw_messages):
    for subdirectory in ("cur", "new", "tmp"):
        (directory / subdirectory).mkdir(parents=True, exist_ok=True)
    for name, data in raw_messages.items():
        (directory / "new" / name).write_bytes(data)
    return directory


def import_messages(library, *raw_messages, name="inbox.mbox"):
    """Import `raw_messages` from an mbox called `name` in the library's parent. Return its path."""
    path = library.directory.parent / name
    path.write_bytes(build_mbox(*raw_messages))
    assert not import_paths(library, [path]).source_errors
    return path


def list_names(library, view=View.ALL, **query_fields):
    """Return the Message-IDs in `view`, in order. `query_fields` go to `ListQuery`."""
    ids = list_queries.list_message_ids(library, ListQuery(view, **query_fields))
    return [message.internet_message_id for message in messages.load_messages(library, ids)]


def load_named_message(library, name):
    return messages.load_message(library, messages.resolve_message_id(library, name))
