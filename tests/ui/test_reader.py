from email.message import EmailMessage

from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextCharFormat
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel

from strive_desktop.mail.message import Segment, Span, Zone
from strive_desktop.services import commands
from strive_desktop.ui.reader import folding
from strive_desktop.ui.reader.thread_document import MessageSpan, ThreadDocument
from tests.mailboxes import NEWS, REQUEST, build_message, load_named_message
from tests.ui.conftest import SIGN_REQUEST


def test_highlights_are_exact_after_emoji_crlf_and_hard_wraps(open_window):
    wrapped = "Could you please send me the signed contract and the 🏠 floor \nplan by Thursday?"
    driver = open_window(
        build_message("a", f"🎉🎉 We won!\n\n𝒜 fine day.\n{wrapped} 🙂").replace(b"\n", b"\r\n")
    )
    assert [highlight.removesuffix(" 🙂") for highlight in driver.highlights] == [
        wrapped.replace(" \n", " ")
    ]


def test_a_clicked_sentence_can_be_labelled_as_either_class(driver):
    driver.click_text("Thanks for")
    driver.click_button("An ask")
    assert driver.highlights == ["Thanks for the draft.", REQUEST]
    driver.click_text("signed contract")
    driver.click_button("Not an ask")
    assert driver.highlights == ["Thanks for the draft."]
    assert driver.current_item.preview == "Thanks for the draft."
    driver.press_keys("Z", "Z")
    assert driver.highlights == [REQUEST]


def test_a_selection_is_labelled_with_exact_offsets(open_window, library):
    driver = open_window(build_message("a", "🎉 Great news. The 🏠 keys are with Sam, obviously."))
    driver.press_keys("5")
    driver.reader_pane.thread_view.find(" 🏠 keys are with Sam")
    driver.press_keys("A")
    assert driver.highlights == ["🏠 keys are with Sam"]
    assert [highlight.text for highlight in load_named_message(library, "a").highlights] == [
        "🏠 keys are with Sam"
    ]


def test_sentences_are_labelled_from_the_keyboard(driver, library):
    driver.press_keys("]", "]", "N")
    assert (driver.highlights, driver.current_name) == ([], "contract")
    driver.press_keys("[", "Esc", "A")
    assert load_named_message(library, "contract").annotations.label is True


def test_the_buttons_label_the_message_even_while_text_is_selected(driver, library):
    driver.press_keys("]")
    driver.click_button("Not an action")
    annotations = load_named_message(library, "contract").annotations
    assert (annotations.label, annotations.spans) == (False, ())


def test_quoted_history_is_folded(open_window):
    driver = open_window(build_message("a", f"{REQUEST}\n\nOn Monday, Lee wrote:\n> {NEWS}"))
    assert "roof" not in driver.reader_text
    driver.click_text("Quoted history")
    assert f"\n{NEWS}" in driver.reader_text


def test_a_long_thread_opens_around_the_message(open_window):
    replies = [
        build_message(f"m{n}", f"It rained on day {n}.", day=n, In_Reply_To="<m0>")
        for n in range(1, 80)
    ]
    driver = open_window(
        build_message("m0", "The start."),
        *replies,
        build_message("last", day=90, In_Reply_To="<m0>"),
    )
    assert driver.highlights == [REQUEST]
    assert "77 more messages" in driver.reader_text
    driver.click_text("77 more")
    assert "52 more messages" in driver.reader_text


def test_a_large_message_shows_its_start_and_its_highlight(open_window, library):
    driver = open_window(
        build_message("a", "The weather was mild all week.\n\n" * 4000 + SIGN_REQUEST)
    )
    message = load_named_message(library, "a")
    start = message.text.index(SIGN_REQUEST)
    commands.label_span(library, message.id, Span(start, start + len(SIGN_REQUEST)), True)
    driver.press_keys("5")
    assert driver.highlights == [SIGN_REQUEST]
    initial_length = len(driver.reader_text)
    assert initial_length < 10_000
    scroll_bar = driver.reader_pane.thread_view.verticalScrollBar()
    scroll_offset = scroll_bar.value()
    driver.press_keys("Shift+Space", "Shift+Space", "Space")
    assert 0 < scroll_offset - scroll_bar.value() < scroll_bar.pageStep()
    driver.press_keys("Q")
    assert len(driver.reader_text) > initial_length


def test_mail_is_never_parsed_as_markup(open_window):
    markup = '<b>bold</b> <img src="x.png"> &amp;'
    driver = open_window(
        build_message(
            "a", f"{REQUEST} {markup}", Subject=markup, sender='"<i>Al</i>" <a@b.example>'
        )
    )
    driver.press_keys("W")
    assert markup in driver.reader_text
    assert "<i>Al</i>" in driver.reader_text
    assert driver.reader_pane.subject_label.text() == markup
    labels = [label for label in driver.window.findChildren(QLabel) if label.text()]
    assert {label.textFormat() for label in labels} == {Qt.TextFormat.PlainText}


def test_links_show_their_target_and_attachments_are_saved(open_window, opened_urls, tmp_path):
    message = EmailMessage()
    message["From"], message["Subject"] = "dana@work.example", "Plan"
    links = '<a href="https://plans.example/a">the plan</a> or <a href="file:///x">this file</a>'
    message.set_content(f"<p>Please review {links} today.</p>", subtype="html")
    message.add_attachment(b"figures", "application", "pdf", filename="../plan.pdf")
    driver = open_window(message.as_bytes())
    driver.press_keys("5")
    QTest.mouseMove(driver.reader_pane.thread_view.viewport(), driver.locate_text("the plan"))
    assert driver.window.status_bar.status_label.text() == "https://plans.example/a"
    assert opened_urls == []
    driver.click_text("the plan")
    driver.click_text("this file")
    assert [url.toString() for url in opened_urls] == ["https://plans.example/a"]
    driver.press_keys("1", "5")
    driver.reader_pane.thread_view.setFocus()
    driver.press_keys("Tab")
    assert driver.window.status_bar.status_label.text() == "https://plans.example/a"
    driver.press_keys("Return")
    assert len(opened_urls) == 2
    driver.accept_next_save_dialog(tmp_path / "saved.pdf")
    driver.click_text("plan.pdf")
    assert (tmp_path / "saved.pdf").read_bytes() == b"figures"


def test_an_unreadable_message_shows_the_reason(open_window, library):
    driver = open_window(
        build_message("a", "-----BEGIN PGP MESSAGE-----\n\nhQEMA\n-----END PGP MESSAGE-----")
    )
    assert load_named_message(library, "a").unreadable in driver.reader_text
    assert driver.current_item.preview == load_named_message(library, "a").unreadable


def test_the_explanation_shows_reasons_and_classifier_details(driver):
    def get_explanation_text():
        return " ".join(
            label.text()
            for label in driver.reader_pane.explanation_panel.widget().findChildren(QLabel)
        )

    driver.press_keys("W")
    assert REQUEST in get_explanation_text()
    driver.press_keys("J")
    assert SIGN_REQUEST in get_explanation_text()
    driver.click_button("Each classifier")
    assert all(
        detail.name in get_explanation_text()
        for detail in driver.reader_pane.explanation_panel.explanation.details
    )


def test_reply_copy_original_and_export(driver, opened_urls, tmp_path):
    driver.press_keys("R", "C", "Shift+O")
    reply, original = opened_urls
    assert (reply.scheme(), reply.path()) == ("mailto", "dana@work.example")
    assert "In-Reply-To" in reply.query()
    assert QApplication.clipboard().text() == REQUEST
    with open(original.toLocalFile(), encoding="utf-8") as file:
        assert "Message-ID: <contract>" in file.read()
    driver.accept_next_save_dialog(tmp_path / "list.md")
    driver.press_keys("Ctrl+E")
    assert (tmp_path / "list.md").read_text(encoding="utf-8").count("- [ ]") == 3


@given(st.lists(st.text("a é🎉\r\ufdd0\u2029", min_size=1), min_size=1), st.data())
def test_document_positions_round_trip_to_message_offsets(qapp, pieces, data):
    document, text = ThreadDocument(1.0, None), "".join(pieces) + "z"
    document.append_block(0)
    start = 0
    for piece in [*pieces, "z"]:
        document.append_text("🙂", QTextCharFormat())
        document.append_message_text(7, start, piece, QTextCharFormat())
        start += len(piece)
    non_space_offsets = st.sampled_from(
        [i for i, character in enumerate(text) if not character.isspace()]
    )
    first, last = sorted([data.draw(non_space_offsets), data.draw(non_space_offsets)])
    cursor = document.map_to_cursor(expected := MessageSpan(7, Span(first, last + 1)))
    assert document.map_to_message_span(cursor.selectionStart(), cursor.selectionEnd()) == expected
    assert document.blockCount() == 1


@given(st.text("ab \n", min_size=60, max_size=900), st.sampled_from(Zone), st.data())
def test_folding_never_hides_a_required_span(text, zone, data):
    start = data.draw(st.integers(0, len(text) - 20))
    visible_spans = folding.compute_visible_spans(
        text, [Segment(0, len(text), zone)], 50, [Span(start, start + 20)], []
    )
    assert any(span.start <= start and start + 20 <= span.end for span in visible_spans)
    assert [end for span in visible_spans for end in span] == sorted(
        offset for span in visible_spans for offset in span
    )
