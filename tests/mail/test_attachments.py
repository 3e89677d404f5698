import base64

import pytest
from hypothesis import given
from hypothesis import strategies as st

from strive_desktop.errors import StriveError
from strive_desktop.mail.attachments import extract_attachment, sanitize_file_name
from tests.mail.samples import build_multipart, build_part, build_raw_message, parse_bytes

BASE64_HEADER = "Content-Transfer-Encoding: base64\n"


@given(st.binary(max_size=300), st.sampled_from([b"\n", b"\r\n"]))
def test_attachment_size_and_content_are_exact(content, newline):
    attachment = build_part(
        "application/pdf; name=a.pdf", base64.encodebytes(content), BASE64_HEADER
    )
    data = build_raw_message(
        **build_multipart("mixed", build_part("text/plain", "Hi"), attachment)
    ).replace(b"\n", newline)
    assert parse_bytes(data).attachments == (("a.pdf", "application/pdf", len(content)),)
    assert extract_attachment(data, 0) == content


def test_attachments_are_listed_in_order_and_excluded_from_text():
    data = build_raw_message(
        **build_multipart(
            "mixed",
            build_part("text/plain", "Hi"),
            build_part(
                "text/plain", "log", "Content-Disposition: attachment; filename=run 1.log\n"
            ),
            build_part(
                "image/png", "x", "Content-Disposition: inline; filename*=utf-8''B%C3%BCro.png\n"
            ),
            build_part('image/png; name="=?utf-8?q?caf=C3=A9.png?="', "x"),
            build_part("message/rfc822", build_raw_message("A/B")),
            build_part("application/pgp-signature", "x"),
        )
    )
    message = parse_bytes(data)
    names = [attachment.name for attachment in message.attachments]
    assert names == ["run 1.log", "Büro.png", "café.png", "A_B.eml"]
    assert "log" not in message.text
    assert extract_attachment(data, 3) == build_raw_message("A/B")
    with pytest.raises(StriveError):
        extract_attachment(data, 4)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("../../.profile", "profile"),
        ("C:\\Users\\a:b.txt. ", "a_b.txt"),
        ("nul.txt", "_nul.txt"),
        ("photo\u202egnp.exe", "photo_gnp.exe"),
        ("..", "attachment"),
        ("é" * 300 + ".pdf", "é" * 100 + ".pdf"),
    ],
)
def test_sanitize_file_name(name, expected):
    assert sanitize_file_name(name) == expected
