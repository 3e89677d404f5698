from urllib.parse import parse_qs, urlsplit

from strive_desktop.services.formatting import build_reply_url
from tests.mailboxes import build_message, import_messages, load_named_message


def test_subject_cannot_inject_headers_into_a_reply_url(library):
    subject = '=HYPERLINK("x"), é; [a](http://b.example) <img>&bcc=c@d.example'
    import_messages(library, build_message("a", Subject=subject, Reply_To="desk@work.example"))
    url = urlsplit(build_reply_url(load_named_message(library, "a")))
    assert url.path == "desk@work.example"
    assert parse_qs(url.query) == {"subject": [f"Re: {subject}"], "In-Reply-To": ["<a>"]}
