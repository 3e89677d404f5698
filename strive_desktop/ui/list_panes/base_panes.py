"""Base classes of the panes between the sidebar and the reader."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QAbstractItemView, QFrame, QLayout, QStackedWidget

from strive_desktop.mail.message import Span
from strive_desktop.services.library import Library
from strive_desktop.services.queries import ListQuery, View
from strive_desktop.ui import theme
from strive_desktop.ui.list_panes.list_view import MessageListView
from strive_desktop.ui.widgets import ElidedLabel, EmptyState, create_column
from strive_desktop.ui.workspace import Workspace

# Delays a slow query, so that it does not compete with the next key press.
QUERY_DEBOUNCE_SECONDS = 0.12


class ListPane(QFrame):
    """A header above an item view or an empty state. Each row refers to a message."""

    current_message_changed = Signal()

    def __init__(self, item_view: QAbstractItemView) -> None:
        super().__init__()
        self.setObjectName("pane")
        self.setMinimumWidth(300)
        self.item_view = item_view
        self.title_label = ElidedLabel(font=theme.get_font(1.35, theme.BOLD))
        self.empty_state = EmptyState()
        self._content_stack = QStackedWidget()
        self._content_stack.addWidget(item_view)
        self._content_stack.addWidget(self.empty_state)
        self.setFocusProxy(item_view)

    @property
    def query(self) -> ListQuery:
        return ListQuery(View.ALL)

    def get_current_id(self) -> int | None:
        raise NotImplementedError

    def get_selected_ids(self) -> list[int]:
        return [] if (current_id := self.get_current_id()) is None else [current_id]

    def get_current_span(self) -> Span | None:
        """Return the span of the current message that its row quotes, if any."""
        return None

    def move_selection(self, offset: int) -> None:
        raise NotImplementedError

    def apply_optimistic_update(self, operation: str) -> None:
        """Show the effect of `operation` on the selected rows before it is saved."""

    def _build_layout(self, header: QLayout, footer: QLayout | None = None) -> None:
        header.setContentsMargins(18, 14, 12, 8)
        self.setLayout(
            create_column(header, self._content_stack, *filter(None, [footer]), spacing=0)
        )

    def _show_empty_state(self, icon_name: str, title: str, text: str) -> None:
        self.empty_state.set_content(icon_name, title, text)
        self._content_stack.setCurrentWidget(self.empty_state)

    def _show_rows(self) -> None:
        self._content_stack.setCurrentWidget(self.item_view)


class MessageListPane(ListPane):
    """A message list that tracks the library, and removes triaged rows optimistically."""

    def __init__(self, workspace: Workspace) -> None:
        self.list_view = MessageListView(workspace.library)
        super().__init__(self.list_view)
        self.list_view.current_message_changed.connect(self.current_message_changed)
        self._workspace = workspace
        self._worker = workspace.create_read_worker()
        self._worker.became_idle.connect(self._run_pending_refresh)
        self._needs_refresh = False
        self._removing_operations: tuple[str, ...] = ()
        # Rows that are hidden until the write that removes them is saved.
        self._pending_removal_ids: set[int] = set()
        self._pending_selection_id: int | None = None
        # The current message at the last command, undo or redo.
        self._last_edited_id: int | None = None
        workspace.undo_stack.indexChanged.connect(self._on_undo_index_changed)

    @property
    def query(self) -> ListQuery:
        return self.list_view.list_model.query

    def get_current_id(self) -> int | None:
        return self.list_view.get_current_id()

    def get_selected_ids(self) -> list[int]:
        return self.list_view.get_selected_ids()

    def move_selection(self, offset: int) -> None:
        self.list_view.select_row(self.list_view.currentIndex().row() + offset)

    def apply_optimistic_update(self, operation: str) -> None:
        if operation in self._removing_operations:
            self._pending_removal_ids.update(self.get_selected_ids())
            self.list_view.remove_rows(self._pending_removal_ids)
            self._sync_with_rows()
        else:
            self.list_view.pinned_id = self.get_current_id()

    def select_when_listed(self, message_id: int) -> None:
        """Select `message_id` when a refresh next lists it."""
        self._pending_removal_ids.clear()
        self._pending_selection_id = message_id

    def request_refresh(self) -> None:
        """Reload the visible rows now, and query the list's ids after a debounce delay."""
        self.list_view.reload_items()
        self._needs_refresh = True
        if not self._worker.is_busy:
            self._worker.delay_tasks(QUERY_DEBOUNCE_SECONDS)

    def _create_load_task(self) -> Callable[[Library], list[int]]:
        raise NotImplementedError

    def _sync_with_rows(self) -> None:
        """Update the header, empty state and selection to match the rows."""
        raise NotImplementedError

    def _apply_pending_selection(self, message_id: int | None) -> None:
        self._pending_selection_id = None
        if message_id is not None and message_id in self.list_view.list_model.ids:
            self.list_view.select_row(self.list_view.list_model.ids.index(message_id))

    def _on_undo_index_changed(self) -> None:
        self._last_edited_id, self.list_view.pinned_id = self.get_current_id(), None

    def _run_pending_refresh(self) -> None:
        if not self._needs_refresh:
            return
        self._needs_refresh = False
        is_saved = not self._workspace.write_worker.is_busy
        saved_removal_ids = set(self._pending_removal_ids) if is_saved else set()
        selection_id = self._pending_selection_id if is_saved else None

        def apply_ids(ids: list[int]) -> None:
            self._pending_removal_ids -= saved_removal_ids
            if self._pending_removal_ids:
                ids = [i for i in ids if i not in self._pending_removal_ids]
            self.list_view.update_rows(
                ids, edited_by_user=self._last_edited_id == self.get_current_id()
            )
            if selection_id == self._pending_selection_id:
                self._apply_pending_selection(selection_id)
            self._sync_with_rows()

        self._worker.submit_task(self._create_load_task(), apply_ids)
