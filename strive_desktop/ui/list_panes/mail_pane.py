"""The pane that lists the messages of a view, a folder or a search."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QPushButton

from strive_desktop.services import queries
from strive_desktop.services.library import Library
from strive_desktop.services.queries import ListQuery, Order, View
from strive_desktop.ui import formatters, navigation, theme
from strive_desktop.ui.actions import ActionRegistry
from strive_desktop.ui.list_panes.base_panes import QUERY_DEBOUNCE_SECONDS, MessageListPane
from strive_desktop.ui.navigation import Destination
from strive_desktop.ui.search_box import is_question
from strive_desktop.ui.widgets import (
    STRETCH,
    create_button,
    create_column,
    create_label,
    create_row,
)
from strive_desktop.ui.workspace import Workspace

_FIRST_PAGE_ROWS = 40
_DEFAULT_PERIOD_DAYS = 30


class MailPane(MessageListPane):
    period_changed = Signal()

    def __init__(self, workspace: Workspace, actions: ActionRegistry) -> None:
        super().__init__(workspace)
        self.destination, self._search_text = navigation.NEEDS_ACTION, ""
        self._actions = actions
        self._count_worker = workspace.create_read_worker()
        self._has_all_rows = False
        self.count_label = create_label(object_name="muted")
        self._order_button = self._create_dropdown("order", "Order")
        self._period_button = self._create_dropdown("days", "Period")
        self.ask_button = actions.create_button("ask", "Answer this question  ⏎", "")
        self.older_button = create_button("", actions["days:0"].trigger, "link")
        self.replied_button = actions.create_button("clear_replied", "", "link")
        for optional_button in (self.ask_button, self.older_button, self.replied_button):
            optional_button.hide()
        self._build_layout(
            create_column(
                create_row(self.title_label, self.count_label, 4),
                create_row(self._period_button, self._order_button, STRETCH, spacing=12),
                self.ask_button,
                spacing=4,
            ),
            create_row(self.older_button, STRETCH, self.replied_button, margins=(12, 3, 12, 3)),
        )
        actions.connect_group_handler("order", self._set_order)
        actions.connect_group_handler("days", self._set_days)
        actions.connect_handlers(
            {
                "next_order": partial(self._trigger_next_option, "order"),
                "next_period": partial(self._trigger_next_option, "days"),
            }
        )

    @property
    def has_period(self) -> bool:
        return self.destination.has_period and not self._search_text

    def build_query(self, destination: Destination, search: str = "") -> ListQuery:
        """Return the query of `destination` with `search` and the saved order and period."""
        order = self._workspace.get_setting(
            _get_order_settings_key(destination), destination.query.order.value
        )
        days = (
            self._workspace.get_setting("days", _DEFAULT_PERIOD_DAYS)
            if destination.has_period and not search
            else 0
        )
        orders_by_value = {member.value: member for member in Order}
        return replace(
            destination.query,
            search=search,
            order=orders_by_value.get(order, Order.DATE),
            days=days or None,
        )

    def show_destination(self, destination: Destination, search: str = "") -> None:
        if (destination, search) != (self.destination, self._search_text):
            self._show_footer_counts((0, 0))
        self.destination = destination
        self._search_text = search
        self._removing_operations = destination.removing_operations
        self._pending_removal_ids.clear()
        self._pending_selection_id = None
        query = self.build_query(destination, search)
        self._update_dropdowns(query)
        self._count_worker.cancel_tasks()
        self._needs_refresh = False
        self._worker.replace_tasks(
            partial(queries.list_message_ids, query=query, limit=_FIRST_PAGE_ROWS),
            self._show_first_page,
        )

    def apply_theme(self) -> None:
        for dropdown in (self._order_button, self._period_button):
            dropdown.setIcon(theme.create_icon("down"))

    def _show_first_page(self, ids: list[int]) -> None:
        # During an import, an automatic selection would anchor the viewport to the earliest rows.
        select_first = (
            self._pending_selection_id is None and not self._workspace.background_jobs.is_importing
        )
        self.title_label.setText(
            f"Search: {self.destination.title}" if self._search_text else self.destination.title
        )
        self.list_view.show_new_list(
            self.build_query(self.destination, self._search_text), ids, select_first
        )
        if self._pending_selection_id in ids:
            self._apply_pending_selection(self._pending_selection_id)
        self._has_all_rows = len(ids) < _FIRST_PAGE_ROWS
        self._needs_refresh |= not self._has_all_rows or self._pending_selection_id is not None
        self._worker.delay_tasks(QUERY_DEBOUNCE_SECONDS)
        self._sync_with_rows()

    def _create_load_task(self) -> Callable[[Library], list[int]]:
        self._has_all_rows = True
        return partial(queries.list_message_ids, query=self.query)

    def _sync_with_rows(self) -> None:
        ids = self.list_view.list_model.ids
        is_importing = self._workspace.background_jobs.is_importing
        self.count_label.setText(f"{len(ids):,}" if ids and self._has_all_rows else "")
        if ids:
            self._show_rows()
            if (
                self.get_current_id() is None
                and self._pending_selection_id is None
                and not is_importing
            ):
                self.list_view.select_row(0)
        elif is_question(self._search_text):
            self._show_empty_state(
                "summary", "Press Enter", "Strive will answer with sentences from your mail."
            )
        elif self._search_text:
            self._show_empty_state(
                "search", "No matches", "Try fewer words. F1 lists the search operators."
            )
        elif is_importing:
            self._show_empty_state(
                "import", "Reading your mail…", "It appears here as it is ranked."
            )
        elif self.query.days:
            self._show_empty_state(
                self.destination.icon_name,
                self.destination.empty_texts[0],
                "Nothing is open in this period.",
            )
        else:
            self._show_empty_state(self.destination.icon_name, *self.destination.empty_texts)
        self._count_worker.cancel_tasks()
        self._count_worker.delay_tasks(QUERY_DEBOUNCE_SECONDS)
        self._count_worker.submit_task(
            partial(_count_footer_rows, self.query), self._show_footer_counts
        )

    def _show_footer_counts(self, counts: tuple[int, int]) -> None:
        older_count, replied_count = counts
        self.older_button.setText(f"Show {older_count:,} older")
        self.older_button.setVisible(older_count > 0)
        self.replied_button.setText(f"Clear {replied_count:,} replied")
        self.replied_button.setVisible(replied_count > 0)

    def _create_dropdown(self, group: str, accessible_name: str) -> QPushButton:
        dropdown = create_button("", lambda: None, "chooser")
        dropdown.setAccessibleName(accessible_name)
        # Puts the arrow after the text.
        dropdown.setLayoutDirection(Qt.LayoutDirection.RightToLeft)
        dropdown.setMenu(self._actions.create_menu(self, *self._actions.get_group_names(group)))
        return dropdown

    def _update_dropdowns(self, query: ListQuery) -> None:
        period_name = f"days:{self._workspace.get_setting('days', _DEFAULT_PERIOD_DAYS)}"
        period = self._actions[
            period_name if period_name in self._actions.get_group_names("days") else "days:0"
        ]
        order = self._actions[f"order:{query.order}"]
        for dropdown, action in ((self._period_button, period), (self._order_button, order)):
            action.setChecked(True)
            dropdown.setText(action.text())
        self._period_button.setVisible(self.has_period)
        newest_date = formatters.to_local_date(
            queries.get_newest_timestamp(self._workspace.library)
        )
        self._period_button.setToolTip(
            f"Counted back from your newest mail ({formatters.format_date(newest_date)})"
        )

    def _trigger_next_option(self, group: str) -> None:
        options = [self._actions[name] for name in self._actions.get_group_names(group)]
        current_index = next(i for i, action in enumerate(options) if action.isChecked())
        options[(current_index + 1) % len(options)].trigger()

    def _set_order(self, order: str) -> None:
        self._workspace.settings.setValue(_get_order_settings_key(self.destination), order)
        self.show_destination(self.destination, self._search_text)

    def _set_days(self, days: str) -> None:
        self._workspace.settings.setValue("days", int(days))
        self.show_destination(self.destination, self._search_text)
        self.period_changed.emit()


def _get_order_settings_key(destination: Destination) -> str:
    return f"order/{destination.query.view}"


def _count_footer_rows(query: ListQuery, library: Library) -> tuple[int, int]:
    """Return the number of rows that the period excludes, and the number with replied requests."""
    replied_count = 0
    if query.view is View.NEEDS_ACTION:
        replied_count = queries.count_rows(library, queries.narrow_to_replied(query))
    return queries.count_older_rows(library, query), replied_count
