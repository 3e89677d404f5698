"""Handles the actions that import mail or labels, or pass data to files and other programs."""

import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices, QGuiApplication
from PySide6.QtWidgets import QFileDialog

from strive_desktop.services import label_files, mailboxes, queries, todo_export
from strive_desktop.services.formatting import build_reply_url, format_count, format_task
from strive_desktop.services.importing.import_report import ImportReport
from strive_desktop.services.label_files import LabelReport
from strive_desktop.services.library import Library
from strive_desktop.services.queries import ListQuery
from strive_desktop.ui.actions import ActionRegistry
from strive_desktop.ui.dialogs.base import show_message_dialog
from strive_desktop.ui.mail_browser import MailBrowser
from strive_desktop.ui.workspace import Workspace

_SAFE_SCHEMES = ("http", "https", "mailto")
_EXPORT_FILTERS = {
    "Spreadsheet (*.csv)": ".csv",
    "Calendar to-dos (*.ics)": ".ics",
    "Markdown (*.md)": ".md",
}
_LABEL_FILTERS = {"Labels (*.jsonl)": ".jsonl"}
_MAX_DETAIL_LINES = 1000


class ImportExportController:
    def __init__(self, workspace: Workspace, actions: ActionRegistry, browser: MailBrowser) -> None:
        self._workspace, self._browser, self._reader_pane = workspace, browser, browser.reader_pane
        self._file_worker = workspace.file_worker
        self._clipboard_worker = workspace.create_read_worker()
        self._is_manual_rescan = False  # whether the user requested the running rescan
        self._temporary_directory: tempfile.TemporaryDirectory[str] | None = None
        self._reader_pane.thread_view.link_clicked.connect(self._open_link)
        self._reader_pane.thread_view.attachment_clicked.connect(self._save_attachment)
        workspace.background_jobs.import_finished.connect(self._report_import)
        workspace.background_jobs.rescan_finished.connect(self._report_rescan)
        actions.connect_handlers(
            {
                "import_file": self._import_files,
                "import_directory": self._import_directory,
                "rescan": self._check_for_mail,
                "export": self._export_list,
                "export_labels": self._export_labels,
                "import_labels": self._import_labels,
                "copy": self._copy_selection,
                "reply": self._compose_reply,
                "original": self._open_original,
            }
        )

    def close(self) -> None:
        if self._temporary_directory:
            self._temporary_directory.cleanup()

    def _show_toast(self, text: str) -> None:
        self._workspace.toast_requested.emit(text, False)

    def _import_files(self) -> None:
        names, _ = QFileDialog.getOpenFileNames(self._browser, "Import mail", str(Path.home()))
        self._workspace.background_jobs.import_paths([Path(name) for name in names])

    def _import_directory(self) -> None:
        if name := QFileDialog.getExistingDirectory(self._browser, "Import mail", str(Path.home())):
            self._workspace.background_jobs.import_paths([Path(name)])

    def _report_import(self, report: ImportReport) -> None:
        failures = [f"{failure.location}: {failure.cause}" for failure in report.read_failures]
        if report.source_errors and not (report.added_ids or report.duplicate_count):
            first_error, *other_errors = report.source_errors
            show_message_dialog(
                self._browser,
                "Nothing was imported",
                first_error,
                _format_details(other_errors + failures),
            )
        elif report.source_errors or failures:
            details = _format_details(report.source_errors + failures)
            show_message_dialog(
                self._browser, "Imported, with some left out", report.format_summary(), details
            )
        else:
            self._show_toast(report.format_summary())

    def _check_for_mail(self) -> None:
        self._is_manual_rescan = True
        self._show_toast("Checking your mailboxes for new mail")
        self._workspace.background_jobs.rescan_sources()

    def _report_rescan(self, report: ImportReport) -> None:
        # A toast rather than a dialog, because the rescan may be automatic.
        if report.read_failures:
            failure = report.read_failures[0]
            self._show_toast(f"{report.format_summary()} {failure.location}: {failure.cause}")
        elif self._is_manual_rescan:
            self._show_toast(report.format_summary() if report.added_ids else "No new mail")
        self._is_manual_rescan = False

    def _prompt_save_path(
        self, title: str, default_name: str, filters: dict[str, str]
    ) -> Path | None:
        dialog = QFileDialog(self._browser, title, str(Path.home()), ";;".join(filters))
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(next(iter(filters.values()), ""))
        dialog.filterSelected.connect(
            lambda name_filter: dialog.setDefaultSuffix(filters.get(name_filter, ""))
        )
        dialog.selectFile(default_name)
        path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
        dialog.deleteLater()
        return path

    def _export_list(self) -> None:
        query = self._browser.mail_pane.query
        if path := self._prompt_save_path("Export this list", "to-dos", _EXPORT_FILTERS):
            self._file_worker.submit_task(
                partial(todo_export.export_todos, query=query, path=path),
                lambda count: self._show_toast(
                    f"Exported {format_count(count, 'message')} to {path.name}"
                ),
            )

    def _export_labels(self) -> None:
        if path := self._prompt_save_path("Export labels", "strive-labels", _LABEL_FILTERS):
            self._workspace.write_worker.submit_task(  # queued after any pending label writes
                partial(label_files.export_labels, path=path),
                lambda _: self._show_toast(f"Exported your labels to {path.name}"),
            )

    def _import_labels(self) -> None:
        filters = ";;".join([*_LABEL_FILTERS, "Any file (*)"])
        names, _ = QFileDialog.getOpenFileNames(
            self._browser, "Import labels", str(Path.home()), filters
        )
        for name in names:
            task = partial(label_files.import_labels, path=Path(name))
            self._workspace.write_worker.submit_task(task, self._report_label_import)

    def _report_label_import(self, report: LabelReport) -> None:
        if skipped_lines := report.invalid_lines + report.unmatched_lines:
            show_message_dialog(
                self._browser,
                "Some labels were left out",
                report.format_summary(),
                _format_details(skipped_lines),
            )
        else:
            self._show_toast(report.format_summary())

    def _copy_selection(self) -> None:
        view, pane = self._reader_pane.thread_view, self._browser.current_pane
        if view.textCursor().hasSelection():
            self._set_clipboard_text(view.textCursor().selection().toPlainText())
        elif pane is self._browser.answer_pane:
            self._set_clipboard_text(
                "\n".join(sentence.text for sentence in self._browser.answer_pane.sentences)
            )
        else:
            self._clipboard_worker.replace_tasks(
                partial(_format_tasks, pane.query, pane.get_selected_ids()),
                self._set_clipboard_text,
            )

    def _set_clipboard_text(self, text: str) -> None:
        QGuiApplication.clipboard().setText(text)
        self._show_toast("Copied")

    def _compose_reply(self) -> None:
        if message := self._reader_pane.message:
            self._open_link(build_reply_url(message))

    def _open_link(self, link: str) -> None:
        url = QUrl(link)
        if url.scheme() in _SAFE_SCHEMES:
            self._open_url(url)

    def _open_url(self, url: QUrl) -> None:
        if not QDesktopServices.openUrl(url):
            self._show_toast("No program on this computer is set up to open that")

    def _open_original(self) -> None:
        if message := self._reader_pane.message:
            self._temporary_directory = self._temporary_directory or tempfile.TemporaryDirectory(
                prefix="strive-", ignore_cleanup_errors=True
            )
            path = Path(self._temporary_directory.name, f"message-{message.id}.eml")
            task = partial(mailboxes.save_original, message_id=message.id, path=path)
            self._file_worker.submit_task(task, lambda _: self._open_url(QUrl.fromLocalFile(path)))

    def _save_attachment(self, message_id: int, index: int) -> None:
        name = self._reader_pane.thread_view.expanded_messages[message_id].attachments[index].name
        if path := self._prompt_save_path("Save the attachment", name, {}):
            task = partial(mailboxes.save_attachment, message_id=message_id, index=index, path=path)
            self._file_worker.submit_task(task, lambda _: self._show_toast(f"Saved {path.name}"))


def _format_details(lines: Sequence[str]) -> str:
    overflow = (
        [f"… and {len(lines) - _MAX_DETAIL_LINES:,} more"] if len(lines) > _MAX_DETAIL_LINES else []
    )
    return "\n".join([*lines[:_MAX_DETAIL_LINES], *overflow])


def _format_tasks(query: ListQuery, row_ids: Sequence[int], library: Library) -> str:
    ids = queries.expand_rows(library, query, row_ids)
    return "\n".join(map(format_task, queries.iter_messages(library, ids)))
