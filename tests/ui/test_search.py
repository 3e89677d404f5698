import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from strive_desktop.storage import annotation_store
from strive_desktop.ui import navigation, theme
from strive_desktop.ui.search_box import is_question
from tests.mailboxes import NEWS, build_message

DECISION = "We decided to renew the Denver lease for two more years."


def test_typing_searches_all_mail_and_triggers_no_shortcuts(driver, library):
    driver.press_keys("J", "/")
    driver.type_text("repaired")  # contains the shortcuts for reply, done, action and due
    assert driver.listed_names == ["roof"]
    assert driver.get_texts_with_background(theme.get_colours().search_match) == ["repaired"]
    assert annotation_store.get_all_annotations(library) == {}
    driver.press_keys("Esc")
    assert (driver.browser.destination, driver.listed_names) == (
        navigation.NEEDS_ACTION,
        ["contract", "form", "desk"],
    )
    assert driver.current_name == "form"
    driver.press_keys("J")
    assert driver.current_name == "desk"


def test_search_accepts_operators_and_unbalanced_punctuation(driver):
    driver.enter_search('from:lee "page 4')
    assert driver.listed_names == ["form"]
    driver.enter_search("( NEAR * ' %")
    assert driver.listed_names == []
    driver.press_keys("Return", "1")
    assert driver.listed_names == ["contract", "form", "desk"]


def test_a_match_in_quoted_history_is_unfolded(open_window):
    driver = open_window(build_message("a", f"Good.\n\nOn Monday, Lee wrote:\n> {NEWS}"))
    driver.enter_search("smoothly")
    assert driver.get_texts_with_background(theme.get_colours().search_match) == ["smoothly"]
    assert "smoothly" in driver.current_item.preview


def test_clicking_a_folder_lists_its_messages(open_window):
    driver = open_window(
        build_message("a", X_Gmail_Labels="Work/Q1"), build_message("b", X_Gmail_Labels="Home")
    )
    sidebar = driver.browser.sidebar
    for key in (None, "folder:Work"):
        point = sidebar.visualItemRect(
            sidebar.items_by_key[key] if key else sidebar.folders_item
        ).center()
        QTest.mouseClick(sidebar.viewport(), Qt.MouseButton.LeftButton, pos=point)
        driver.wait_for_workers()
    assert driver.listed_names == ["a"]


def test_a_question_is_answered_with_sentences_that_open_their_source(open_window):
    driver = open_window(
        build_message("lease", f"Hello all. {DECISION}"), build_message("roof", NEWS)
    )
    driver.enter_search("What did we decide about the Denver lease?")
    driver.press_keys("Return")
    answer_pane = driver.browser.answer_pane
    answer_pane.list_widget.setCurrentRow(
        [sentence.text for sentence in answer_pane.sentences].index(DECISION)
    )
    assert (
        driver.current_name,
        driver.get_texts_with_background(theme.get_colours().search_match),
    ) == ("lease", [DECISION])
    driver.enter_search("Who won the zebra regatta?")
    driver.press_keys("Return")
    assert answer_pane.empty_state.title_label.text() == "Nothing relevant"
    driver.press_keys("Esc")
    assert driver.browser.current_pane is driver.browser.mail_pane


def test_back_from_a_thread_summary_restores_the_message(open_window):
    driver = open_window(
        build_message("a", DECISION),
        build_message("b", day=1, In_Reply_To="<a>"),
        build_message("c", NEWS),
    )
    driver.press_keys("T")
    texts = [sentence.text for sentence in driver.browser.answer_pane.sentences]
    assert DECISION in texts
    assert not any("roof" in text for text in texts)
    driver.press_keys("Esc")
    assert driver.current_name == "b"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("denver lease?", True),
        ("what did we decide", True),
        ("from:maya when is the dinner", True),
        ("summarise the budget", True),
        ("denver lease", False),
        ("how-to guide", False),
        ('"what a night it was"', False),
        ("is:open due soon", False),
    ],
)
def test_is_question(text, expected):
    assert is_question(text) is expected
