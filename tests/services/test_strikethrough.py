import pytest

from strive_desktop.services.model.documents import build_stored_document
from strive_desktop.storage.list_queries import View
from tests.mail.samples import build_raw_message
from tests.mailboxes import NEWS, REQUEST, import_messages, list_names, load_named_message


@pytest.mark.parametrize(
    ("html", "has_request"),
    [
        (f"<s>{REQUEST}</s>", False),
        (f"<p><s>{REQUEST}</s><p>{NEWS}", False),
        (f"<s>{REQUEST}</s> Never mind, I found it.", False),
        (f"<s>{NEWS}</s> {REQUEST}", True),
    ],
)
def test_struck_text_is_excluded_from_ranking(library, html, has_request):
    data = build_raw_message("Hello", html, content_type="text/html", message_id="<a>")
    import_messages(library, data)
    assert bool(list_names(library, View.NEEDS_ACTION)) == has_request
    document = build_stored_document(load_named_message(library, "a"))
    assert any("contract" in sentence for sentence in document.sentences) == has_request
