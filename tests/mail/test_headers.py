import pytest
from hypothesis import given
from hypothesis import strategies as st

from strive_desktop.errors import StriveError
from tests.mail.samples import build_raw_message, parse_bytes


@pytest.mark.parametrize(
    ("subject", "expected"),
    [
        ("one\n\ttwo  three", "one two three"),
        ("Re: =?iso-8859-1?q?=80_f=FCr?= you", "Re: € für you"),
        ("=?utf-8?q?caf=C3?=\n =?UTF-8?b?qQ?=", "café"),
        ("=?utf-8*de?q?a=0Ab=00?=", "a b"),
        ("=?ks_c_5601-1987?b?x9Gx2w==?=", "한글"),
        ("=?unknown?q?caf=E9?=", "café"),
        ("=?utf-8?b?A?=", "=?utf-8?b?A?="),
        ("voilà =?utf-8?q?tout?=", "voilà tout"),
        (b"caf\xe9", "café"),
    ],
)
def test_subject_is_decoded(subject, expected):
    assert parse_bytes(build_raw_message(subject)).subject == expected


def test_unencoded_header_bytes_use_body_charset():
    data = build_raw_message("Привет".encode("koi8-r"), content_type="text/plain; charset=koi8-r")
    assert parse_bytes(data).subject == "Привет"


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("A@x.org,\n b@x.org", [("", "a@x.org"), ("", "b@x.org")]),
        ('"Ruiz, \\"D\\"" <D@x.org>; b@x.org (Bo)', [('Ruiz, "D"', "d@x.org"), ("Bo", "b@x.org")]),
        ("=?utf-8?q?Ruiz,_Jos=C3=A9?= <j@x.org>", [("Ruiz, José", "j@x.org")]),
        ('"boss@x.org <boss@x.org>" <a@y.org>', [("boss@x.org <boss@x.org>", "a@y.org")]),
        ("Team: a@x.org, Bo <b@x.org>;", [("", "a@x.org"), ("Bo", "b@x.org")]),
        ("undisclosed-recipients:;", []),
        ("Lee Park", [("Lee Park", "")]),
    ],
)
def test_recipients_are_parsed(value, expected):
    assert list(parse_bytes(build_raw_message(to=value)).to) == expected


@pytest.mark.parametrize(
    ("fields", "name"),
    [
        ({"from_": "Ruiz, Dana <d@x.org>"}, "Ruiz, Dana"),
        ({"from_": "d@x.org", "x_from": "Ruiz, Dana </O=ACME/CN=DRUIZ>"}, "Ruiz, Dana"),
        ({"from_": "d@x.org", "x_from": "d@x.org@ACME"}, ""),
        ({"from_": None, "sender": "Dana <d@x.org>"}, "Dana"),
    ],
)
def test_sender_is_parsed(fields, name):
    assert parse_bytes(build_raw_message(**fields)).sender == (name, "d@x.org")


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, "2024-03-05T09:30:00+01:00"),
        ({"date": "5 Mar 2024 09:30"}, "2024-03-05T09:30:00+00:00"),
        ({"date": "Tue, 5 Mar 102 9:30:00 PM EST"}, "2002-03-05T21:30:00-05:00"),
        ({"date": "2024-03-05T09:30:00+02:00"}, "2024-03-05T09:30:00+02:00"),
        ({"date": "?", "received": "by x;\n 6 Mar 2024 10:00 +0000"}, "2024-03-06T10:00:00+00:00"),
        ({"date": "31 Feb 2024 09:30 +9999"}, "2001-09-09T01:46:40+00:00"),
    ],
)
def test_date_is_parsed_or_falls_back(fields, expected):
    assert parse_bytes(build_raw_message(**fields), modified_ns=10**18).date.isoformat() == expected


def test_message_id_and_references_are_parsed():
    data = build_raw_message(
        message_id="<[c@x]>", references="<a@x>\n <[c@x]> <a@x>", in_reply_to="<b@x> (Bo)"
    )
    message = parse_bytes(data)
    assert (message.internet_message_id, message.references) == ("[c@x]", ("a@x", "b@x"))
    assert parse_bytes(build_raw_message(message_id="<>")).internet_message_id is None


@pytest.mark.parametrize(
    ("fields", "bulk", "automatic"),
    [
        ({"auto_submitted": "no", "from_": "bruno.reply@x.org"}, False, False),
        ({"list_unsubscribe": "<mailto:off@x.org>"}, True, False),
        ({"precedence": "Bulk", "from_": "No-Reply@x.org"}, True, True),
        ({"x_mailer": "MailChimp Mailer"}, True, False),
        ({"auto_submitted": "auto-replied"}, False, True),
    ],
)
def test_bulk_and_automatic_mail_is_detected(fields, bulk, automatic):
    message = parse_bytes(build_raw_message(**fields))
    assert (message.is_bulk, message.is_automatic) == (bulk, automatic)


def test_list_id_and_delivered_to_are_parsed():
    message = parse_bytes(
        build_raw_message(list_id="Builders <Dev.x.org>", delivered_to="Lee@x.org")
    )
    assert (message.mailing_list, message.delivered_to) == ("dev.x.org", "lee@x.org")


def test_end_of_malformed_header_is_found():
    assert (
        parse_bytes(build_raw_message().replace(b"\n\n", b"\n")).text == "Please send the figures."
    )
    unindented = build_raw_message("one\ntwo", "<p>Hello</p>", content_type="text/html")
    assert parse_bytes(unindented).text == "Hello"
    with pytest.raises(StriveError, match="no mail header"):
        parse_bytes(b"\0\1\2")


VALUE_FRAGMENTS = [
    b"=?utf-7?q?+2AA-?=",
    b"=?",
    b"?=",
    b"\0",
    b"\xed\xa0\x80",
    b"\xff\xfe",
    b"\n ",
    b"a@b",
]
VALUE_FRAGMENTS += [bytes([byte]) for byte in b'"\\(<>),;:=* '] + [
    b"text/plain",
    b"charset=",
    b"name*=",
]
FIELD_NAMES = "from_ to subject date message_id references list_id content_type content_disposition"


@given(
    st.dictionaries(
        st.sampled_from(FIELD_NAMES.split()), st.lists(st.sampled_from(VALUE_FRAGMENTS))
    )
)
def test_any_header_yields_storable_text(fields):
    message = parse_bytes(
        build_raw_message(**{name: b"".join(value) for name, value in fields.items()})
    )
    texts = [message.subject, message.text, message.mailing_list, message.internet_message_id or ""]
    texts += [
        *message.sender,
        *message.references,
        *(text for address in message.to for text in address),
    ]
    assert (
        b"\0"
        not in "".join(texts + [attachment.name for attachment in message.attachments]).encode()
    )
