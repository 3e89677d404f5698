from tests.mail.samples import build_multipart, build_part, build_raw_message, parse_bytes


def test_html_alternative_is_preferred_for_a_single_struck_digit():
    words = " ".join(f"word{i}" for i in range(50))
    plain_part = build_part("text/plain", f"{words} 3 4")
    html_part = build_part("text/html", f"{words} <s>3</s> 4")
    data = build_raw_message(**build_multipart("alternative", plain_part, html_part))
    assert parse_bytes(data).text.endswith("3\u0336 4")
