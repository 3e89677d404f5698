"""Single-line forms of mail text, for terminals, exports, notifications and links."""

import re
from urllib.parse import quote, urlencode

from strive_desktop.mail.subjects import is_reply
from strive_desktop.storage.messages import StoredMessage

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x20\x7f-\x9f\u2028\u2029]+")


def flatten_text(text: str) -> str:
    """Replace the control characters that a terminal, header or file format would interpret."""
    return _CONTROL_CHARACTERS.sub(" ", text).strip()


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_task(message: StoredMessage) -> str:
    """Return the requests of `message` on one line, or else its subject."""
    requests = " ".join(highlight.text for highlight in message.highlights)
    return flatten_text(requests or message.unreadable or message.subject or "(no subject)")


def build_reply_url(message: StoredMessage) -> str:
    """Return a mailto URL (RFC 6068) that replies to `message`, or follows up the user's own."""
    subject = flatten_text(message.subject)
    fields = {"subject": subject if is_reply(subject) else f"Re: {subject}"}
    if message.internet_message_id:
        fields["In-Reply-To"] = f"<{flatten_text(message.internet_message_id)}>"
    recipients = message.to if message.is_own else [message.reply_to]
    to = ",".join(quote(flatten_text(recipient.email), safe="@") for recipient in recipients)
    return f"mailto:{to}?{urlencode(fields, quote_via=quote)}"
