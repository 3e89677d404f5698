import base64

import pytest

from tests.mail.samples import build_multipart, build_part, build_raw_message, parse_bytes

BASE64_HEADER = "Content-Transfer-Encoding: base64\n"
INVITATION = """BEGIN:VCALENDAR
METHOD:REQUEST
BEGIN:VEVENT
SUMMARY:Review
DTSTART:20240306T140000Z
LOCATION:Room 4
DESCRIPTION:Bring the plan\\, ple
 ase.
END:VEVENT
END:VCALENDAR
"""


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("iso-8859-1", "cp1252", "“5 €”"),
        ("us-ascii", "utf-8", "Grüße"),
        ("nonsense", "cp1252", "Grüße"),
        ("GB2312", "gbk", "朱镕基"),
        ("ks_c_5601-1987", "cp949", "똠방"),
        ("iso-8859-8-i", "iso8859-8", "שלום"),
        ("windows-874", "cp874", "สวัสดี"),
        ("iso-2022-jp", "iso2022_jp", "会議"),
        ("CP932", "cp932", "会議"),
        ("cp850", "cp850", "Grüße"),
        ("utf-7", "utf-7", "Grüße"),
        ("utf-16", "utf-16", "Grüße"),
    ],
)
def test_charset_labels_are_decoded(label, codec, text):
    body = base64.encodebytes(text.encode(codec))
    fields = {
        "content_type": f'text/plain; charset="{label}"',
        "content_transfer_encoding": "BASE64",
    }
    assert parse_bytes(build_raw_message(body=body, **fields)).text == text


@pytest.mark.parametrize(
    ("content_type", "body", "expected"),
    [
        ("text/plain", "\r\n a\0\r\nb\rc\r\n", " a\nb\nc"),
        ("text/plain", "\x1b[1;32ma\xa0b\x1b[0m", "a b"),
        ("text/plain", "a\n[cid:image001.png@01DB8C.12]", "a"),
        ("text/plain", "Grüße für Jo".encode() + b"\xc3", "Grüße für Jo\ufffd"),
        ("text/plain; format=flowed", "a \nb\n> c \n> d \n e\n-- \nf", "a b\n> c d \ne\n-- \nf"),
        ("text/plain; format=Flowed; delsp=yes", "fig \nures", "figures"),
        ("text/plain", "<html><body>Sent as <b>HTML</b>", "Sent as HTML"),
        ("text/html", b'<meta charset="koi8-r">\xc4\xc1', "да"),
        ("text/enriched", "<bold>a</bold> << b", "a < b"),
        ("text/markdown", "*a*", "*a*"),
        ("text/rtf", r"{\rtf1\ansi{\fonttbl{\f0 Arial;}}Gr\'fc\'dfe\par two}", "Grüße\ntwo"),
        ("text/rtf", r"{\rtf1\ansi{\fonttbl{\f1\fswiss\fcharset204 A;}}\f1\'e4\'e0}", "да"),
        ("multipart/mixed; boundary=absent", "Still here", "Still here"),
        (
            "text/calendar",
            INVITATION,
            "Invitation: Review\nWhen: 2024-03-06 14:00 UTC\nWhere: Room 4\n\n"
            "Bring the plan, please.",
        ),
    ],
)
def test_text_media_types_are_converted(content_type, body, expected):
    message = parse_bytes(build_raw_message(body=body, content_type=content_type))
    assert (message.text, message.unreadable) == (expected, None)


@pytest.mark.parametrize(
    ("encoding", "body"),
    [
        ("base64", "UGxlYXNlI"),
        ("base64", "UGw=\nZQ==\nYXNl\n"),
        ("base64", "UGxlYXNlCg==\n-- \nA list's footer\n"),
        ('"base64"', "UGxlYXNl"),
        ("quoted-printable;", "Ple=\nase"),
    ],
)
def test_malformed_transfer_encodings_are_decoded(encoding, body):
    assert (
        parse_bytes(build_raw_message(body=body, content_transfer_encoding=encoding)).text
        == "Please"
    )


@pytest.mark.parametrize(
    ("plain", "html", "expected"),
    [
        ("*Sign* it", "<b>Sign</b> it", "*Sign* it"),
        (" \n", "Sign it", "Sign it"),
        ("Your program cannot show this message. Try a browser.", "Sign it", "Sign it"),
        (f"View it online: https://example.org/{'a' * 1000}", "Sign it", "Sign it"),
        ("<p>Sign&nbsp;it</p>", "Sign it", "Sign it"),
        ("Sign it", "<img src=a>", "Sign it"),
    ],
)
def test_plain_alternative_is_preferred_unless_it_is_a_stub(plain, html, expected):
    alternatives = build_multipart(
        "alternative", build_part("text/plain", plain), build_part("text/html", html)
    )
    assert parse_bytes(build_raw_message(**alternatives)).text == expected


@pytest.mark.parametrize("is_encoded", [False, True])
def test_attached_message_is_appended_as_forward(is_encoded):
    inner = build_raw_message("Lease", "See (https://example.org/a).", to=None)
    encoded_arguments = (
        ("message/rfc822", base64.encodebytes(inner), BASE64_HEADER) if is_encoded else None
    )
    attachment = (
        build_part(*encoded_arguments) if encoded_arguments else build_part("message/rfc822", inner)
    )
    message = parse_bytes(
        build_raw_message(
            **build_multipart("mixed", build_part("text/plain", "For you."), attachment)
        )
    )
    assert message.text == (
        "For you.\n\n---------- Forwarded message ----------\nFrom: Dana Ruiz <dana@example.org>\n"
        "Date: Tue, 5 Mar 2024 09:30:00 +0100\nSubject: Lease\n\nSee (https://example.org/a)."
    )
    [link] = message.links
    assert message.text[link.start : link.end] == link.url == "https://example.org/a"


def test_signed_smime_is_unwrapped():
    inner = build_part("text/plain", "Please sign.")
    octet_strings = b"".join(bytes([4, len(chunk)]) + chunk for chunk in (inner[:9], inner[9:]))
    prefix = "308006092a864886f70d010702a0803080020101310030800609" + "2a864886f70d010701a0802480"
    data = build_raw_message(
        body=bytes.fromhex(prefix) + octet_strings + b"\0\0", content_type="application/pkcs7-mime"
    )
    message = parse_bytes(data)
    assert (message.text, message.unreadable, message.attachments) == ("Please sign.", None, ())


@pytest.mark.parametrize(
    ("fields", "expected_word"),
    [
        (
            build_multipart("encrypted", build_part("application/pgp-encrypted", "Version: 1")),
            "encrypted",
        ),
        ({"content_type": "application/pkcs7-mime; smime-type=enveloped-data"}, "encrypted"),
        ({"body": "-----BEGIN PGP MESSAGE-----\n\nhQEMA\n"}, "encrypted"),
        (
            build_multipart(
                "mixed", build_part("text/plain", ""), build_part("application/ms-tnef", "x")
            ),
            "winmail",
        ),
        ({"body": bytes(range(1, 256))}, "damaged"),
        ({"content_type": "text/calendar"}, "invitation"),
    ],
)
def test_unreadable_body_has_reason(fields, expected_word):
    assert expected_word in parse_bytes(build_raw_message(**fields)).unreadable
