import time

import pytest

from strive_desktop.mail.mime import parse_mime_tree
from tests.mail.samples import build_multipart, build_part, build_raw_message, parse_bytes


@pytest.mark.parametrize(
    "parameters",
    [
        "; charset=iso-8859-7(Greek)",
        "; charset=iso-8859-7 (Ελληνικά; 8 bit)",
        '; charset="iso-8859-7" (Greek)',
        "; charset=(Greek) iso-8859-7",
        " (text); (Greek) CHARSET = iso-8859-7",
        " charset=iso-8859-7",
        '; format=fixed\n charset="iso-8859-7',
        "; charset*=us-ascii''iso-8859-7",
        "; charset=iso-8859-7; charset=utf-8",
    ],
)
def test_charset_is_parsed(parameters):
    data = build_raw_message(
        body="Κλειδιά".encode("iso-8859-7"), content_type=f"text/plain{parameters}"
    )
    assert parse_bytes(data).text == "Κλειδιά"


@pytest.mark.parametrize(
    ("parameters", "boundary"),
    [
        ("; boundary=a(b)=c", "a(b)=c"),
        ("; boundary=<a>", "<a>"),
        (' boundary="a;b" (comment)', "a;b"),
        ('; type="text/html" boundary="a', "a"),
        ('; name=5"; boundary=a', "a"),
        ('; name="C:\\\\"; boundary=a', "a"),
        ('; name="x; boundary=b"; boundary=a', "a"),
        ('; boundary*1="b"; boundary*0=a', "ab"),
        ("; boundary*0=b; boundary=a", "a"),
    ],
)
def test_boundary_is_parsed(parameters, boundary):
    body = build_multipart("mixed", build_part("text/plain", "Keys"), boundary=boundary)["body"]
    data = build_raw_message(body=body, content_type=f"multipart/mixed{parameters}")
    assert parse_bytes(data).text == "Keys"


@pytest.mark.parametrize(
    ("parameters", "expected"),
    [
        ("filename=plan (2).pdf", "plan (2).pdf"),
        ("filename=voilà", "voilà"),
        ('filename="a \\"b\\";\n c.pdf"', 'a "b"; c.pdf'),
        ("filename=a.pdf; filename*=iso-8859-1'de'%E4.pdf", "ä.pdf"),
        ("filename*0*=utf-8''%C3; filename*1*=%A4; filename*2=.pdf", "ä.pdf"),
        ("filename=a; filename*0=b; filename*1=c", "bc"),
        ("filename*=; filename=a", "a"),
        (f"filename=a; other*{'9' * 5000}=b; filename*=c", "a"),
    ],
    ids=lambda value: value[:40],
)
def test_file_name_is_parsed(parameters, expected):
    data = build_raw_message(content_disposition=f"attachment; {parameters}")
    assert parse_mime_tree(data).file_name == expected


@pytest.mark.parametrize("unit", [";", '"', "(", "\\", " a", "; name*{}=a", '; a{}=";"'])
def test_repetitive_parameters_are_parsed_in_linear_time(unit):
    filler = "".join(unit.format(index) for index in range(60_000))
    start = time.process_time()
    for prefix in ("name=", 'name="', "charset="):
        parse_bytes(build_raw_message(content_type=f"text/plain; {prefix}{filler}"))
    assert time.process_time() - start < 10
