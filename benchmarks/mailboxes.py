"""Builds the mailboxes that the speed benchmarks run on."""

import html
import itertools
import random
import re
import tarfile
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from email.charset import QP, Charset
from email.mime.application import MIMEApplication
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText
from email.policy import compat32
from email.utils import format_datetime
from pathlib import Path

_UTF8_CHARSET = Charset("utf-8")
_UTF8_CHARSET.body_encoding = QP
# Some newsletter subjects contain an unfolded line break, which `email` rejects by default.
_POLICY = compat32.clone(verify_generated_headers=False)
_INLINE_CSS = "font-family:Helvetica,Arial,sans-serif;font-size:14px;line-height:20px;color:#202124"


def read_enron_messages(archive_path: Path) -> Iterator[bytes]:
    with tarfile.open(archive_path) as tar_file:
        for member in tar_file:
            if not member.name.endswith(".csv") and (file := tar_file.extractfile(member)):
                yield file.read()


def read_spamassassin_messages(directory: Path) -> Iterator[bytes]:
    """Yield the messages in `directory`, without the "From " line that most files begin with."""
    for path in sorted(directory.glob("*/*.txt")):
        yield re.sub(rb"\AFrom .*\n", b"", path.read_bytes())


def repeat_messages(messages: Sequence[bytes], count: int) -> Iterator[bytes]:
    """Return `count` distinct messages: each pass over `messages` gets new subjects and IDs."""
    copies = (
        _make_distinct(message, number) for number in itertools.count() for message in messages
    )
    return itertools.islice(copies, count)


def _make_distinct(message: bytes, number: int) -> bytes:
    message = message.replace(b"\nSubject:", b"\nSubject: %d" % number, 1)
    return message.replace(b"-ID: <", b"-ID: <%d." % number, 1)


def generate_modern_messages(corpus: Iterable[bytes], count: int) -> Iterator[bytes]:
    """Yield `count` messages with a modern MIME structure and paragraphs taken from `corpus`.

    The mean size is about 45 KB. Four in five have HTML, and a third are newsletters. Replies
    quote their whole thread. One in twenty has an attachment, a few of which exceed a megabyte.
    """
    rng = random.Random(1)
    paragraphs = [
        text
        for message in corpus
        for block in message.decode("latin-1").replace("\r", "").split("\n\n")[1:]
        if 80 < len(text := " ".join(block.split())) < 600 and not re.search(r"[:>=_*]|--", text)
    ]
    thread: list[tuple[str, str, str]] = []  # Message-ID, plain text and HTML of each message
    subject = ""
    for number in range(count):
        date = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(minutes=45 * number)
        message_id = f"<{number}.{rng.randbytes(12).hex()}@mail.example>"
        if rng.random() < 1 / 3:
            sender = f"News <news@shop{rng.randrange(60)}.example>"
            plain_text, html_text = _generate_newsletter(
                rng, rng.sample(paragraphs, rng.randint(4, 12))
            )
            headers = {"Subject": plain_text[:60], "List-Unsubscribe": f"<{_generate_url(rng)}>"}
        else:
            sender = f"Person <p{rng.randrange(400)}@work.example>"
            if rng.random() < 0.25 or not thread:
                thread, subject = [], rng.choice(paragraphs)[:50]
            plain_text, html_text = _build_thread_message(
                rng.sample(paragraphs, rng.randint(1, 3)), thread, date
            )
            headers = {"Subject": f"Re: {subject}" if thread else subject}
            if thread:
                headers["References"] = "\n ".join(ancestor_id for ancestor_id, _, _ in thread)
            thread.append((message_id, plain_text, html_text))
            html_text = html_text if rng.random() < 0.7 else ""
        headers |= {"From": sender, "To": "me@work.example", "Message-ID": message_id}
        yield _serialize_message(
            rng, headers | {"Date": format_datetime(date)}, plain_text, html_text
        )


def write_maildir(directory: Path, messages: Iterable[bytes]) -> None:
    for name in ("cur", "new", "tmp"):
        (directory / name).mkdir(parents=True)
    for number, message in enumerate(messages):
        (directory / "new" / f"{number:07}.benchmark").write_bytes(message)


def write_mbox(path: Path, messages: Iterable[bytes]) -> None:
    with path.open("wb") as file:
        for message in messages:
            escaped = re.sub(rb"\n(>*From )", rb"\n>\1", message)
            file.write(b"From - Thu Jan  1 00:00:00 2026\n%b\n\n" % escaped.rstrip(b"\r\n"))


def _generate_url(rng: random.Random) -> str:
    return f"https://click.shop.example/t/{rng.randbytes(60).hex()}"


def _generate_newsletter(rng: random.Random, paragraphs: list[str]) -> tuple[str, str]:
    cell_start_tags = (
        f'<table role="presentation" width="100%" cellpadding="0"><tr><td style="{_INLINE_CSS}">'
    )
    css_rules = "".join(f".c{index}{{margin:{index}px;{_INLINE_CSS}}}\n" for index in range(60))
    blocks = "\n".join(
        f'{cell_start_tags * 4}<img src="{_generate_url(rng)}" alt="">'
        f'<p style="{_INLINE_CSS}">{html.escape(text)}</p>'
        f'<a href="{_generate_url(rng)}" style="{_INLINE_CSS}">Read more</a>'
        f"{'</td></tr></table>' * 4}"
        for text in paragraphs
    )
    plain_text = "\n\n".join(f"{textwrap.fill(text)}\n{_generate_url(rng)}" for text in paragraphs)
    return plain_text, f"<html><head><style>{css_rules}</style></head><body>{blocks}</body></html>"


def _build_thread_message(
    paragraphs: list[str], thread: list[tuple[str, str, str]], date: datetime
) -> tuple[str, str]:
    plain_text = "\n\n".join(map(textwrap.fill, paragraphs))
    html_text = "".join(
        f'<div style="{_INLINE_CSS}">{html.escape(text)}</div><br>' for text in paragraphs
    )
    if thread:
        _, parent_plain_text, parent_html_text = thread[-1]
        attribution = f"On {date:%a, %b %d, %Y at %H:%M} Person <person@work.example> wrote:"
        plain_text += f"\n\n{attribution}\n" + textwrap.indent(
            parent_plain_text, "> ", lambda _: True
        )
        html_text += (
            f'<div class="gmail_quote"><div class="gmail_attr">{html.escape(attribution)}</div>'
            f'<blockquote class="gmail_quote">{parent_html_text}</blockquote></div>'
        )
    return plain_text, html_text


def _serialize_message(
    rng: random.Random, headers: dict[str, str], plain_text: str, html_text: str
) -> bytes:
    def build_text_part(content: str, subtype: str) -> MIMEText:
        return MIMEText(content, subtype, _UTF8_CHARSET)

    def build_multipart(
        subtype: str, *parts: MIMEText | MIMEMultipart | MIMEApplication
    ) -> MIMEMultipart:
        return MIMEMultipart(subtype, rng.randbytes(14).hex(), parts)

    message = build_text_part(plain_text, "plain")
    if html_text:
        message = build_multipart("alternative", message, build_text_part(html_text, "html"))
    if rng.random() < 0.05:
        size = (
            rng.randint(1 << 20, 4 << 20) if rng.random() < 0.08 else rng.randint(20_000, 400_000)
        )
        attachment = MIMEApplication(rng.randbytes(size), "pdf")
        attachment.add_header("Content-Disposition", "attachment", filename="report.pdf")
        message = build_multipart("mixed", message, attachment)
    for name in ["Received"] * 4 + ["DKIM-Signature", "ARC-Seal", "Authentication-Results"] * 2:
        message[name] = "\n ".join(rng.randbytes(36).hex() for _ in range(4))
    for name, value in headers.items():
        message[name] = value
    return message.as_bytes(policy=_POLICY)
