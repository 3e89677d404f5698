from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from strive_desktop.mail.html_text import convert_html
from strive_desktop.text.due_dates import extract_due_date
from tests.mail.samples import build_multipart, build_part, build_raw_message, parse_bytes


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<title>T</title><p>a\n b</p><p>c<b>d</b>&amp;<br>e</p><!--f-->", "a b\n\ncd&\ne"),
        ("<div>a</div><div><br></div><div>b</div><div>c</div>", "a\n\nb\nc"),
        ("<p class=MsoNormal>a<p class=MsoNormal>b<p class=MsoNormal>&nbsp;<p>c", "a\nb\n\nc"),
        ("<ul><li><p>a<li>b</ul><ol><li>c<li>d</ol>e", "• a\n\n• b\n\n1. c\n2. d\n\ne"),
        ("<table><tr><td>a<td>b<tr><th>c</table>", "a b\nc"),
        ("<ol start=3><li>a</ol>", "3. a"),
        ("<a style=display:block>a</a><span style=display:block>b</span>c", "a\nb\nc"),
        ("<head><title/><style type='text/css' /></head>a", "a"),
        ("<pre>a\nb</pre><div style='white-space:pre-wrap'>c\nd</div>", "a\nb\n\nc\nd"),
        ("a &zwnj;&nbsp;&#847;&zwnj; &#8203;b&shy;c می&zwnj;رود", "a bc می\u200cرود"),
    ],
)
def test_lines_and_paragraphs_are_laid_out(html, expected):
    assert convert_html(html).text == expected


@pytest.mark.parametrize(
    "attributes",
    [
        'style="DISPLAY: none !important"',
        "style=visibility:hidden",
        "style=opacity:0",
        'style="max-height:0;overflow:hidden"',
        "style=font-size:1px",
        'style="position:absolute;left:-9999px"',
        'style="color:#fff;background:#fff"',
        "hidden",
        'class="x preview"',
    ],
)
def test_hidden_text_is_omitted(attributes):
    html = f"<style>/* {{ */ .preview {{display:none}}</style><div {attributes}><b>no</b></div>yes"
    assert convert_html(html).text == "yes"


@pytest.mark.parametrize(
    "html",
    [
        "<div style=font-size:0><div style=font-size:14px>yes</div></div>",
        "<style>@media (max-width:9px){.wide{display:none}}</style><p class=wide>yes",
        '<p style="opacity:0.9;font-size:0.9em;mso-hide:all;height:0">yes',
        '<p style="color:transparent;color:red">yes',
        '<div style="color:#333;background:#333">no<p style="color:#fff">yes',
        '<div style="color:transparent">no<a href="https://x.org">yes</a>no',
        '<p style="color:initial;background-color:initial">yes',
    ],
)
def test_visible_text_is_kept(html):
    assert convert_html(html).text == "yes"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("a<blockquote>b<blockquote>c</blockquote></blockquote>d", "a\n> b\n> > c\n\nd"),
        ("<div class=gmail_quote>Bo:<blockquote>b</blockquote>inline</div>", "Bo:\n> b\n\ninline"),
        ("a<div class=yahoo_quoted>b<br>c</div>", "a\n> b\n> c"),
        ("<div class=gmail_quote>--- Forwarded message ---<br>b", "--- Forwarded message ---\nb"),
        ('<blockquote style="margin:0 0 0 40px;border:none">mine</blockquote>', "mine"),
        ("a<div class=gmail_signature>Dana</div>", "a\n-- \nDana"),
        ("a<br>-- <br><div class=gmail_signature>Dana</div>", "a\n-- \nDana"),
        ("a<div class=moz-signature>-- <br>Dana</div>", "a\n-- \nDana"),
        ("<div id=Signature>Typed in the box</div>", "Typed in the box"),
        ("Hi Bo,<div id=Signature>Typed in the box</div>", "Hi Bo,\nTyped in the box"),
        ("Hi Bo,<div class=gmail_quote>Typed in the box</div>", "Hi Bo,\nTyped in the box"),
        ('<blockquote style="margin-top:0;margin-bottom:0">mine</blockquote>', "mine"),
        ("a<div>--</div>a typed divider", "a\n--\na typed divider"),
    ],
)
def test_quotes_and_signatures_get_plain_text_markers(html, expected):
    assert convert_html(html).text == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<s>$50</s> $40", "$~5~0~ $40"),
        ("a <STRIKE> b\n <b>c</b> </STRIKE> d", "a b~ c~ d"),
        ("<del cite=x>a</del><ins>b</ins>", "a~b"),
        ("<pre><del>-a\n-b\n</del>+c</pre>", "-~a~\n-~b~\n+c"),
        ("<ul><li style='text-decoration:underline line-through'>a<li>b", "• a~\n• b"),
        ("<p style='text-decoration-line:line-through'>a<p>b", "a~\n\nb"),
        ("<style>.old{text-decoration:line-through}</style><i class=old>a</i>b", "a~b"),
        ("<s><a style=text-decoration:none>a</a></s>", "a~"),
        ("<del style=text-decoration:none>a</del>", "a"),
        ("<s hidden>a</s>b", "b"),
        ("<p><s>a<p>b", "a~\n\nb"),
    ],
)
def test_strikethrough_becomes_combining_strokes(html, expected):
    assert convert_html(html).text == expected.replace("~", "\u0336")


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("by <s>Thursday</s> Monday", date(2025, 2, 17)),
        ("by February <del>14</del><ins>21</ins>", date(2025, 2, 21)),
        ("<s>by Thursday</s> when you can", None),
    ],
)
def test_struck_date_is_not_a_due_date(phrase, expected):
    assert (
        extract_due_date(convert_html(f"Please reply {phrase}.").text, date(2025, 2, 11))
        == expected
    )


def test_html_with_strikethrough_is_preferred_to_short_plain_alternative():
    plain = build_part("text/plain", "Please reply by Thursday Monday.")
    rich = build_part("text/html", "Please reply by <s>Thursday</s> Monday.")
    assert (
        "Thursday"
        not in parse_bytes(build_raw_message(**build_multipart("alternative", plain, rich))).text
    )


def test_only_web_and_mail_links_are_kept():
    text, links = convert_html(
        '<blockquote>😀 <a href=" https://x.org/a"> the <b>form</b> </a>'
        ' <a href="javascript:a()">b</a>'
        ' <a href="file:///c">c</a> <a href="MAILTO:d@x.org">d</a> http://x.org/e'
        ' <a href="https://x.org/f">https://bank.example</a>'
    )
    assert [(text[start:end], url) for start, end, url in links] == [
        ("the form", "https://x.org/a"),
        ("d", "MAILTO:d@x.org"),
        ("http://x.org/e", "http://x.org/e"),
        ("https://bank.example", "https://x.org/f"),
    ]


TAGS = "p div b blockquote li ul pre br td table".split()  # noqa: SIM905
FRAGMENTS = [f"<{slash}{tag}>" for tag in TAGS for slash in ("", "/")] + [" ", "\n", "&#0;", "w"]


@given(st.lists(st.sampled_from([*FRAGMENTS, "<a href=http://x>linked</a>."]), max_size=60))
def test_any_markup_preserves_words_and_links(fragments):
    html = "".join(fragments)
    text, links = convert_html(html)
    assert text.count("w") == fragments.count("w")
    assert [text[start:end] for start, end, _ in links] == ["linked"] * html.count("linked")
