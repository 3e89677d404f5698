import threading

from PySide6.QtWidgets import QFileDialog, QLabel, QListWidget

from strive_desktop.services import commands
from strive_desktop.storage import annotation_store, scores
from strive_desktop.ui import navigation
from strive_desktop.ui.list_panes import teach_pane
from strive_desktop.ui.list_panes.teach_pane import ROUND_SIZE
from strive_desktop.ui.model_page.chart import LineChart
from tests.mailboxes import NEWS, build_message, import_messages, load_named_message


def build_balanced_messages(count):
    requests = [
        build_message(f"request-{n}", f"Could you please send me invoice {n}?")
        for n in range(count)
    ]
    return requests + [build_message(f"news-{n}", f"{NEWS} Week {n}.") for n in range(count)]


def get_page_text(page):
    return " ".join(label.text() for label in page.widget().findChildren(QLabel))


def test_teach_pane_advances_through_rounds(open_window, library):
    driver = open_window(*build_balanced_messages(12))
    driver.press_keys("6")
    first_round = driver.listed_names
    assert len(first_round) == ROUND_SIZE
    driver.press_keys("A", "N")
    labels = [load_named_message(library, name).annotations.label for name in first_round[:2]]
    assert labels == [True, False]
    assert driver.current_name == first_round[2]
    assert driver.browser.teach_pane.progress_label.text() == f"2 of {ROUND_SIZE}"
    driver.press_keys("Z")
    assert driver.current_name == first_round[1]
    driver.press_keys(*["N"] * (ROUND_SIZE - 1))
    second_round = driver.listed_names
    assert len(second_round) == ROUND_SIZE
    assert not set(first_round) & set(second_round)
    driver.click_button("Show me others")
    assert len(driver.listed_names) == 4
    assert not set(driver.listed_names) & set(second_round)


def test_a_late_round_does_not_reset_the_reader_selection(driver, monkeypatch):
    pane_switched = threading.Event()
    monkeypatch.setattr(teach_pane, "_suggest_round", lambda *_: pane_switched.wait(60) and [1])
    driver.press_keys("6", "1", wait=False)
    driver.wait_until(lambda: driver.current_name == "contract")
    driver.press_keys("]", wait=False)
    pane_switched.set()
    driver.wait_for_workers()
    assert driver.reader_pane.thread_view.get_selected_span()


def test_model_page_reports_no_auc_with_too_few_labels(driver, library, tmp_path, monkeypatch):
    driver.press_keys("N", "7")
    assert "Too few labels yet" in get_page_text(driver.browser.model_page)
    assert "AUC" not in get_page_text(driver.browser.model_page)

    driver.accept_next_save_dialog(tmp_path / "labels.jsonl")
    driver.click_button("Export labels")
    commands.label_messages(library, [load_named_message(library, "contract").id], None)
    paths = [str(tmp_path / "labels.jsonl")]
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: (paths, ""))
    driver.click_button("Import labels")
    assert load_named_message(library, "contract").annotations.label is False


def test_model_page_reports_quality_reviews_labels_and_resets_the_model(open_window, library):
    import_messages(library, *build_balanced_messages(12))
    for n in range(12):
        commands.label_messages(library, [load_named_message(library, f"request-{n}").id], True)
        # The label of news-5 is wrong on purpose.
        commands.label_messages(library, [load_named_message(library, f"news-{n}").id], n == 5)
    driver = open_window()
    driver.press_keys("7")
    page = driver.browser.model_page
    assert f"{page.report.personal.auc:.3f}" in get_page_text(page)
    assert len(page.widget().findChildren(LineChart)) == 2
    page.grab()

    suspect_list = page.widget().findChild(QListWidget)
    suspect_list.setFocus()
    suspect_list.setCurrentRow(0)
    driver.press_keys("Return")
    assert driver.current_name == "news-5"
    driver.press_keys("Esc")
    assert driver.browser.destination is navigation.MODEL

    driver.click_button("Reset to the starter")
    driver.close_dialog("Reset")
    driver.wait_for_jobs()
    assert scores.get_current_model(library).label_count == 0
    assert len(annotation_store.get_labelled_ids(library)) == 24
    driver.click_button("Learn from my labels again")
    driver.wait_for_jobs()
    assert scores.get_current_model(library).label_count == 24
