"""Handles the label, done, snooze, due date and rule actions as undoable commands."""

from collections.abc import Callable, Mapping
from datetime import date, timedelta
from functools import partial

from PySide6.QtWidgets import QMenu

from strive_desktop.services import commands, queries
from strive_desktop.services.library import Library
from strive_desktop.services.queries import ListQuery, View
from strive_desktop.ui import formatters, navigation
from strive_desktop.ui.actions import ActionRegistry
from strive_desktop.ui.dialogs.date_picker import DatePickerDialog
from strive_desktop.ui.mail_browser import MailBrowser
from strive_desktop.ui.widgets import escape_menu_text, show_popup_menu
from strive_desktop.ui.workspace import Workspace

_LABEL_OPERATIONS = {
    "action": (True, "Labelled as an action", "Labelled as an ask"),
    "not_action": (False, "Labelled as not an action", "Labelled as not an ask"),
    "unlabel": (None, "Label removed", "Label removed"),
}
_SNOOZE_REMEDIES = {
    commands.SnoozeBlocker.DONE: "Press E to open it again.",
    commands.SnoozeBlocker.NOT_ACTION: "Press A to make it one.",
}


class TriageController:
    def __init__(self, workspace: Workspace, actions: ActionRegistry, browser: MailBrowser) -> None:
        self._workspace, self._browser, self._reader_pane = workspace, browser, browser.reader_pane
        self._actions = actions
        actions.connect_handlers(
            {operation: partial(self._apply_label, operation) for operation in _LABEL_OPERATIONS}
        )
        actions.connect_handlers(
            {
                "done": self._toggle_done,
                "snooze": self._show_snooze_menu,
                "due": self._show_due_date_menu,
                "rule": self._show_rules_menu,
                "clear_replied": self._clear_replied,
            }
        )

    def _bind_selection[Value](
        self, operation: str, command: Callable[[Library, list[int], Value], commands.Change]
    ) -> Callable[[str, Value], None]:
        """Return a function that runs `command` on the rows that are selected now."""
        pane = self._browser.current_pane
        row_ids, current_id = pane.get_selected_ids(), pane.get_current_id()
        # Adding an action label, or clearing a label, does not apply to the rest of the thread.
        query = ListQuery(View.ALL) if operation in ("action", "unlabel") else pane.query

        def run_command(description: str, value: Value) -> None:
            if not row_ids:
                return
            self._workspace.run_command(
                description + f" ({len(row_ids):,})" * (len(row_ids) > 1),
                lambda library: command(
                    library, queries.expand_rows(library, query, row_ids), value
                ),
                current_id,
            )
            if pane.get_selected_ids() == row_ids:
                pane.apply_optimistic_update(operation)

        return run_command

    def _apply_label(self, operation: str) -> None:
        action, message_description, span_description = _LABEL_OPERATIONS[operation]
        if message_span := self._reader_pane.thread_view.get_selected_span():
            pane = self._browser.current_pane
            self._workspace.run_command(
                span_description,
                lambda library: commands.label_span(library, *message_span, action),
                pane.get_current_id(),
            )
            self._reader_pane.thread_view.clear_selection()
            pane.apply_optimistic_update("label_span")
            return
        if action is not None:
            self._actions["action"].setChecked(action)
            self._actions["not_action"].setChecked(not action)
        self._bind_selection(operation, commands.label_messages)(message_description, action)

    def _toggle_done(self) -> None:
        if self._actions["done"].isChecked():
            self._bind_selection("done", commands.set_done)("Marked as done", True)
        else:
            self._bind_selection("reopen", commands.set_done)("Opened again", False)

    def _clear_replied(self) -> None:
        query = self._browser.mail_pane.query
        if query.view is not View.NEEDS_ACTION:
            query = self._browser.mail_pane.build_query(navigation.NEEDS_ACTION)
        self._workspace.run_command(
            "Cleared what you replied to",
            lambda library: commands.set_done(
                library, queries.list_replied_ids(library, query), True
            ),
        )

    def _show_snooze_menu(self) -> None:
        if not (message := self._reader_pane.message):
            return
        if blocker := commands.find_snooze_blocker(self._workspace.library, message):
            remedy = _SNOOZE_REMEDIES.get(blocker, blocker.value)
            self._workspace.toast_requested.emit(f"This is not an open to-do. {remedy}", False)
            return
        snooze = self._bind_selection("snooze", commands.snooze_messages)
        today = formatters.get_today()
        day_offsets = {
            "Tomorrow": 1,
            "In three days": 3,
            "Next week": 7 - today.weekday(),
            "In a month": 30,
        }
        menu = self._create_date_menu(
            "Snooze until",
            day_offsets,
            lambda day: snooze(f"Snoozed until {formatters.format_date(day)}", day),
            today + timedelta(1),
        )
        if message.annotations.snoozed_until:
            unsnooze = self._bind_selection("unsnooze", commands.snooze_messages)
            menu.addAction("Wake it now", partial(unsnooze, "Woken", None))
        self._show_menu_below(menu, "snooze")

    def _show_due_date_menu(self) -> None:
        if not (message := self._reader_pane.message):
            return
        set_due = self._bind_selection("due", commands.set_due_date)
        day_offsets = {
            "Today": 0,
            "Tomorrow": 1,
            "Friday": (4 - formatters.get_today().weekday()) % 7,
            "In a week": 7,
        }
        menu = self._create_date_menu(
            "Due", day_offsets, lambda day: set_due(f"Due {formatters.format_date(day)}", day)
        )
        menu.addAction("No due date", partial(set_due, "Due date removed", "none"))
        if message.annotations.due:
            menu.addAction("As the ask says", partial(set_due, "Due as the ask says", None))
        self._show_menu_below(menu, "due")

    def _create_date_menu(
        self,
        title: str,
        day_offsets: Mapping[str, int],
        on_select: Callable[[date], None],
        min_date: date | None = None,
    ) -> QMenu:
        menu = QMenu(self._reader_pane)
        for text, days_ahead in sorted(day_offsets.items(), key=lambda item: item[1]):
            day = formatters.get_today() + timedelta(days_ahead)
            menu.addAction(f"{text}\t{day:%a} {day.day} {day:%b}", partial(on_select, day))
        menu.addAction(
            "Pick a day…",
            lambda: DatePickerDialog(self._reader_pane, title, on_select, min_date).open(),
        )
        menu.addSeparator()
        return menu

    def _show_rules_menu(self) -> None:
        if not (message := self._reader_pane.message):
            return
        menu, rules = QMenu(self._reader_pane), queries.get_rules(self._workspace.library)
        for address in filter(None, dict.fromkeys([message.sender.email, message.mailing_list])):
            for action, adverb in ((True, "always"), (False, "never")):
                text = escape_menu_text(
                    f"Mail from {formatters.truncate_line(address, 60)} is {adverb} an action"
                )
                new_action = None if rules.get(address) is action else action
                menu_action = menu.addAction(text, partial(self._set_rule, address, new_action))
                menu_action.setCheckable(True)
                menu_action.setChecked(new_action is None)
        menu.addSeparator()
        menu.addAction(self._actions["rules"])
        self._show_menu_below(menu, "done")

    def _set_rule(self, address: str, action: bool | None) -> None:
        command = partial(commands.set_rule, address=address, action=action)
        self._workspace.run_command("Rule removed" if action is None else "Rule saved", command)

    def _show_menu_below(self, menu: QMenu, button_name: str) -> None:
        button = self._reader_pane.buttons[button_name]
        show_popup_menu(menu, button, button.rect().bottomLeft())
