from datetime import date, timedelta

from PySide6.QtCore import QDate
from PySide6.QtWidgets import QApplication

from strive_desktop.errors import StriveError
from strive_desktop.services import commands, queries
from strive_desktop.storage import annotation_store, identities
from strive_desktop.ui import formatters, navigation
from tests.mailboxes import OWN_ADDRESS, REQUEST, build_message, load_named_message
from tests.ui.conftest import DESK_REQUEST, LEE, SIGN_REQUEST


def test_a_row_shows_the_request_and_its_due_date(driver):
    assert driver.listed_names == ["contract", "form", "desk"]
    assert (driver.current_item.correspondent, driver.current_item.preview) == (
        "Dana Ruiz",
        REQUEST,
    )
    assert driver.browser.sidebar.get_count(navigation.NEEDS_ACTION) == 3
    assert driver.reader_pane.buttons["due"].text().startswith("Overdue")


def test_a_preview_omits_horizontal_rules(open_window):
    driver = open_window(build_message("a", f"The roof\n{'=' * 70}\nIt was repaired last week."))
    driver.press_keys("5")
    assert driver.current_item.preview == "The roof It was repaired last week."


def test_done_selects_the_next_row_adds_no_label_and_can_be_undone(driver, library):
    driver.press_keys("J", "E")
    assert (driver.listed_names, driver.current_name) == (["contract", "desk"], "desk")
    assert annotation_store.get_label_revision(library) == 0
    driver.click_button("Undo")
    assert (driver.listed_names, driver.current_name) == (["contract", "form", "desk"], "form")
    driver.press_keys("Shift+Z", "4")
    assert driver.window.status_bar.toast_label.text() == "Marked as done"
    assert driver.listed_names == ["form"]
    driver.press_keys("E", "1")
    assert driver.listed_names == ["contract", "form", "desk"]


def test_done_applies_to_all_selected_rows(driver):
    driver.press_keys("Shift+Down", "E")
    assert driver.listed_names == ["desk"]
    driver.press_keys("Ctrl+Z", "Ctrl+A", "E")
    assert driver.browser.mail_pane.empty_state.isVisible()
    assert driver.current_name is None


def test_a_label_waits_for_a_locked_library_and_is_saved_before_quitting(driver, library):
    with library.transaction():
        driver.press_keys("N", wait=False)
        assert driver.listed_names == ["form", "desk"]
        assert not driver.window.close()
    driver.close()
    assert load_named_message(library, "contract").annotations.label is False


def test_a_failed_label_write_is_reported_and_restores_the_row(driver, monkeypatch):
    def raise_disk_full(*_, **__):
        raise StriveError("The disk is full.")

    monkeypatch.setattr(commands, "label_messages", raise_disk_full)
    driver.press_keys("N")
    assert driver.close_dialog() == "The disk is full."
    assert driver.listed_names == ["contract", "form", "desk"]


def test_a_label_does_not_move_the_selected_row(driver):
    driver.press_keys("5")
    driver.trigger_action("order:score")
    order = driver.listed_names
    driver.press_keys("N")
    assert (driver.listed_names, driver.current_name) == (order, order[0])
    assert driver.reader_pane.buttons["not_action"].isChecked()
    driver.press_keys("U")
    assert not driver.reader_pane.buttons["not_action"].isChecked()


def test_the_current_row_keeps_its_viewport_position_when_others_are_removed(open_window, library):
    driver = open_window(*(build_message(f"request-{n}", day=n / 10) for n in range(60)))
    driver.trigger_action("order:date")
    driver.press_keys(*["J"] * 20)
    list_view = driver.browser.mail_pane.list_view
    row_rect = list_view.visualRect(list_view.currentIndex())
    current_name = driver.current_name
    commands.set_done(library, list_view.list_model.ids[:5], done=True)
    driver.workspace.notify_library_changed()
    driver.wait_for_workers()
    assert len(driver.listed_names) == 55
    assert (list_view.visualRect(list_view.currentIndex()), driver.current_name) == (
        row_rect,
        current_name,
    )
    driver.press_keys("End")
    assert driver.current_name == "request-0"


def test_a_thread_is_one_row_with_all_its_requests(open_window):
    driver = open_window(
        build_message("first", SIGN_REQUEST),
        build_message("second", DESK_REQUEST, day=1, In_Reply_To="<first>"),
    )
    assert len(driver.listed_names) == 1
    assert SIGN_REQUEST in driver.current_item.preview
    assert DESK_REQUEST in driver.current_item.preview
    assert driver.highlights == [SIGN_REQUEST, DESK_REQUEST]
    driver.press_keys("C")
    assert QApplication.clipboard().text() == f"{SIGN_REQUEST}\n{DESK_REQUEST}"
    driver.press_keys("E")
    assert driver.listed_names == []


def test_the_period_is_relative_to_the_newest_mail_and_can_be_extended(open_window):
    driver = open_window(
        build_message("new", SIGN_REQUEST),
        build_message("spring", SIGN_REQUEST, day=-60),
        build_message("old", SIGN_REQUEST, day=-900),
    )
    assert driver.listed_names == ["new"]
    driver.press_keys("P")
    assert sorted(driver.listed_names) == ["new", "spring"]
    driver.click_button("Show 1 older")
    assert (
        len(driver.listed_names) == driver.browser.sidebar.get_count(navigation.NEEDS_ACTION) == 3
    )


def test_shortcuts_do_not_change_a_hidden_list(driver):
    driver.press_keys("5", "P", "6", "O", "P", "1")
    assert (driver.browser.mail_pane.query.days, driver.browser.mail_pane.query.order) == (
        30,
        "date",
    )


def test_clearing_replied_requests_keeps_a_later_request(open_window):
    reply = {"sender": OWN_ADDRESS, "to": LEE, "day": 1, "X_Gmail_Labels": "Sent"}
    driver = open_window(
        build_message("one", SIGN_REQUEST),
        build_message("re-one", "Done.", In_Reply_To="<one>", **reply),
        build_message("two", SIGN_REQUEST),
        build_message("re-two", "Signed.", In_Reply_To="<two>", **reply),
        build_message("again", DESK_REQUEST, day=2, In_Reply_To="<re-two>"),
    )
    driver.trigger_action("order:date")
    assert not driver.current_item.summary.has_reply
    driver.press_keys("J")
    assert driver.current_item.summary.has_reply
    driver.click_button("Clear 2 replied")
    assert driver.listed_names == ["again"]


def test_snooze_and_unsnooze(driver, library):
    driver.press_keys("S")
    driver.select_menu_item("Tomorrow")
    assert driver.listed_names == ["form", "desk"]
    assert load_named_message(
        library, "contract"
    ).annotations.snoozed_until.date() == date.today() + timedelta(1)
    driver.press_keys("3")
    assert driver.listed_names == ["contract"]
    driver.press_keys("S")
    driver.select_menu_item("Wake")
    assert driver.listed_names == []


def test_a_non_action_cannot_be_snoozed(driver):
    driver.press_keys("5", "N", "S")
    assert not QApplication.activePopupWidget()
    assert (
        driver.window.status_bar.toast_label.text()
        == "This is not an open to-do. Press A to make it one."
    )


def test_the_clock_check_ends_snoozes_and_updates_due_dates(driver, library, monkeypatch):
    driver.press_keys("D")
    driver.select_menu_item("Today")
    driver.press_keys("J", "S")
    driver.select_menu_item("Tomorrow")
    driver.press_keys("K")
    driver.workspace.check_clock()
    assert driver.reader_pane.buttons["due"].text() == "Due today"
    library.execute("UPDATE messages SET snoozed = snoozed - 2 * 86400")
    monkeypatch.setattr(formatters, "get_today", lambda: date.today() + timedelta(1))
    driver.workspace.check_clock()
    driver.wait_for_workers()
    assert "form" in driver.listed_names
    assert driver.reader_pane.buttons["due"].text() == "Overdue · yesterday"


def test_editing_a_due_date_and_ordering_by_it(driver, library):
    driver.press_keys("J", "J", "D")
    driver.select_menu_item("Pick a day")
    driver.wait_for_dialog().calendar.setSelectedDate(QDate(2026, 3, 1))
    driver.close_dialog("Set")
    driver.trigger_action("order:due")
    assert driver.listed_names == ["desk", "contract", "form"]
    driver.press_keys("D")
    driver.select_menu_item("No due date")
    assert load_named_message(library, "desk").due is None


def test_adding_an_own_address_moves_its_requests_to_waiting(driver, library):
    driver.press_keys("2")
    assert (driver.listed_names, driver.current_item.correspondent) == (["quote"], "To Lee Park")
    driver.trigger_action("addresses")
    driver.wait_for_dialog().address_edit.setText("Lee <LEE@work.example>")
    driver.click_button("Add", driver.wait_for_dialog())
    driver.close_dialog()
    assert "lee@work.example" in identities.get_own_addresses(library)
    assert driver.listed_names == ["form", "quote"]
    driver.press_keys("Z")
    assert driver.listed_names == ["quote"]


def test_a_sender_rule_can_be_added_and_removed(driver, library):
    driver.press_keys("Shift+A")
    driver.select_menu_item("dana@work.example is never")
    assert queries.get_rules(library) == {"dana@work.example": False}
    assert driver.listed_names == ["form", "desk"]
    driver.enter_search("signed")
    assert (driver.current_name, driver.reader_pane.decision_label.text()) == (
        "contract",
        "Your rule",
    )
    driver.press_keys("Esc")
    driver.trigger_action("rules")
    driver.click_button("Remove", driver.wait_for_dialog())
    driver.close_dialog()
    assert driver.listed_names == ["contract", "form", "desk"]
