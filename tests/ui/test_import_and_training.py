from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QPlainTextEdit, QSystemTrayIcon

from strive_desktop.services import commands, job_registry
from strive_desktop.services.model import model_status
from strive_desktop.sources.discovery import DiscoveredMailbox
from strive_desktop.storage import messages, scores, source_store
from strive_desktop.ui import welcome_page
from tests.mailboxes import (
    NEWS,
    REQUEST,
    build_mbox,
    build_message,
    import_messages,
    load_named_message,
    write_maildir,
)
from tests.ui.conftest import LEE
from tests.ui.driver import TIMEOUT_MS


def build_review_request(number):
    return build_message(
        f"build-{number}", f"Could you please review build {number} for me?", sender=LEE, day=number
    )


def test_import_highlight_relabel_retrain_and_restart(open_window, library, tmp_path, monkeypatch):
    mbox_path = tmp_path / "inbox.mbox"
    mbox_path.write_bytes(
        build_mbox(
            build_message("contract", f"{NEWS} {REQUEST}", day=9),
            *map(build_review_request, range(5)),
        )
    )
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([str(mbox_path)], ""))
    driver = open_window()
    driver.click_button("Choose a file")
    driver.wait_for_jobs()
    assert driver.window.status_bar.toast_label.text().startswith("6 new messages")
    driver.trigger_action("order:date")
    assert (driver.current_name, driver.highlights) == ("contract", [REQUEST])

    old_score = load_named_message(library, "build-0").score
    model = scores.get_current_model(library)
    with library.transaction():  # blocks the write worker
        driver.press_keys("A", "J", "N", "N", "N", "N", wait=False)
        assert driver.listed_names == ["contract", "build-0"]
    driver.wait_for_workers()
    driver.wait_for_jobs()
    # One training run for five labels.
    assert scores.get_current_model(library).id == model.id + 1
    assert load_named_message(library, "build-0").score < old_score
    assert driver.current_name == "build-0"
    assert driver.window.status_bar.status_label.text() == "Learned from 5 labels"

    driver.close()
    driver = open_window()
    assert driver.window.status_bar.status_label.text() == "Learned from 5 labels"
    assert (driver.current_name, driver.highlights) == ("contract", [REQUEST])
    driver.enter_search("is:labelled")
    assert driver.listed_names == ["contract", "build-4", "build-3", "build-2", "build-1"]


def test_the_sample_is_imported_and_then_replaced_by_dropped_mail(open_window, library, tmp_path):
    driver = open_window()
    driver.click_button("Try the sample")
    driver.wait_for_jobs()
    assert len(driver.listed_names) > 5
    assert driver.highlights

    mime_data = QMimeData()
    mime_data.setUrls(
        [QUrl.fromLocalFile(write_maildir(tmp_path / "Maildir", a=build_message("contract")))]
    )
    for event_type in (QDragEnterEvent, QDropEvent):
        drop_actions = Qt.DropAction.MoveAction | Qt.DropAction.CopyAction
        event = event_type(QPointF(9, 9), drop_actions, mime_data, Qt.LeftButton, Qt.ShiftModifier)
        QApplication.sendEvent(driver.window, event)
    assert event.dropAction() == Qt.DropAction.CopyAction
    driver.wait_for_jobs()
    assert driver.listed_names == ["contract"]
    assert messages.count_messages(library) == 1


def test_an_empty_discovered_mailbox_is_reported(open_window, tmp_path, monkeypatch):
    (tmp_path / "empty").mkdir()
    mailboxes = [DiscoveredMailbox("Maildir", tmp_path / "empty")]
    monkeypatch.setattr(welcome_page, "find_mailboxes", lambda: mailboxes)
    driver = open_window()
    driver.press_keys("Return")
    assert str(tmp_path / "empty") in driver.close_dialog()
    driver.wait_until(lambda: driver.window.welcome_page)


def test_the_import_report_lists_failed_sources(open_window, tmp_path):
    driver = open_window()
    driver.window.import_paths(
        [write_maildir(tmp_path / "Maildir", a=build_message("contract")), tmp_path / "gone.mbox"]
    )
    assert "gone.mbox" in driver.wait_for_dialog().findChild(QPlainTextEdit).toPlainText()
    assert driver.close_dialog().startswith("1 new message")
    driver.wait_until(lambda: driver.listed_names == ["contract"])


def test_an_import_can_be_cancelled(open_window, library, tmp_path):
    mbox_path = tmp_path / "large.mbox"
    mbox_path.write_bytes(
        build_mbox(
            *(build_message("x").replace(b"<x>", b"<%d>" % n) + b"%d\n" % n for n in range(900))
        )
    )
    driver = open_window()
    driver.window.import_paths([mbox_path])
    driver.click_button("Stop")
    driver.wait_for_jobs()
    assert driver.window.status_bar.toast_label.text().startswith("Stopped")
    assert messages.count_messages(library) < 900


def test_the_watcher_imports_new_mail_and_preserves_the_selection(
    qtbot, open_window, library, monkeypatch
):
    notifications = []
    monkeypatch.setattr(QSystemTrayIcon, "show", lambda _: None)
    monkeypatch.setattr(
        QSystemTrayIcon, "showMessage", lambda _, *texts: notifications.append(texts)
    )
    mbox_path = import_messages(library, build_message("old"), build_message("older", day=-1))
    driver = open_window()
    driver.trigger_action("notify")
    driver.trigger_action("order:date")
    driver.press_keys("J")
    with qtbot.waitSignal(driver.workspace.background_jobs.rescan_finished, timeout=TIMEOUT_MS):
        driver.workspace.background_jobs.start()
    with mbox_path.open("ab") as file:
        file.write(
            build_mbox(build_message("new", "Could you please send me the <b>keys</b>?", day=1))
        )
    driver.wait_until(lambda: driver.listed_names == ["new", "old", "older"] and notifications)
    assert driver.current_name == "older"
    assert notifications == [("Dana Ruiz", "Could you please send me the ‹b›keys‹/b›?")]


def test_a_manual_rescan_reports_its_result(driver):
    driver.press_keys("F5")
    driver.wait_for_jobs()
    assert driver.window.status_bar.toast_label.text() == "No new mail"


def test_an_external_label_refreshes_the_list_and_triggers_training(driver, library):
    commands.label_messages(library, [load_named_message(library, "desk").id], False)
    driver.wait_until(lambda: driver.listed_names == ["contract", "form"])
    driver.wait_until(lambda: not model_status.has_untrained_labels(library))


def exit_process(library, priority_ids, on_progress):
    raise SystemExit


def test_a_crashed_training_job_preserves_the_model_and_labels(driver, library, monkeypatch):
    monkeypatch.setattr(job_registry, "update_stale_scores", exit_process)
    model = scores.get_current_model(library)
    driver.press_keys("N")
    assert "Nothing was lost" in driver.close_dialog()
    driver.wait_for_jobs()
    assert scores.get_current_model(library) == model
    assert load_named_message(library, "contract").annotations.label is False


def test_removing_the_only_mailbox_shows_the_welcome_page(driver, library):
    driver.trigger_action("sources")
    driver.click_button("Remove", driver.wait_for_dialog())
    assert "untouched" in driver.close_dialog("Remove")
    driver.close_dialog()
    assert not source_store.list_sources(library)
    assert driver.window.welcome_page.isVisible()
