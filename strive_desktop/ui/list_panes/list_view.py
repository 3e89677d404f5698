"""The message list view, which preserves the selection and scroll position across updates."""

from collections.abc import Collection
from contextlib import suppress

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QModelIndex, Qt, Signal
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView

from strive_desktop.services.library import Library
from strive_desktop.services.queries import ListQuery
from strive_desktop.ui.list_panes.list_model import MessageListModel, ModelIndex
from strive_desktop.ui.list_panes.row_delegate import MessageRowDelegate

_SelectionFlag = QItemSelectionModel.SelectionFlag


class MessageListView(QTableView):
    """A one-column table, because `QListView` visits every row during layout."""

    current_message_changed = Signal()

    def __init__(self, library: Library) -> None:
        super().__init__()
        self.list_model = MessageListModel(library, self)
        self.pinned_id: int | None = None  # keeps its row while it is current
        self._delegate = MessageRowDelegate(self.list_model)
        self._is_resetting = False
        self.setModel(self.list_model)
        self.setItemDelegate(self._delegate)
        self.setAccessibleName("Messages")
        self.setObjectName("rows")
        self.setShowGrid(False)
        self.setMouseTracking(True)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.horizontalHeader().hide()
        self.verticalHeader().hide()
        self.set_zoom(1.0)

    def set_zoom(self, zoom: float) -> None:
        self._delegate.zoom = zoom
        self.verticalHeader().setDefaultSectionSize(self._delegate.get_row_height())
        self.verticalScrollBar().setSingleStep(self._delegate.get_row_height() // 3)

    def get_current_id(self) -> int | None:
        row = self.currentIndex().row()
        return self.list_model.ids[row] if 0 <= row < len(self.list_model.ids) else None

    def get_selected_ids(self) -> list[int]:
        ranges = self.selectionModel().selection().toList()
        selected_ids = [
            i
            for selection_range in ranges
            for i in self.list_model.ids[selection_range.top() : selection_range.bottom() + 1]
        ]
        return selected_ids or (
            [] if (current_id := self.get_current_id()) is None else [current_id]
        )

    def get_visible_ids(self) -> list[int]:
        first_row = max(self.rowAt(0), 0)
        return self.list_model.ids[
            first_row : first_row + self.height() // self._delegate.get_row_height() + 2
        ]

    def select_row(self, row: int) -> None:
        if self.list_model.ids:
            index = self.list_model.index(min(max(row, 0), len(self.list_model.ids) - 1))
            self.selectionModel().setCurrentIndex(index, _SelectionFlag.ClearAndSelect)
            self.scrollTo(index)

    def show_new_list(self, query: ListQuery, ids: list[int], select_first: bool) -> None:
        """Show the `ids` of a different `query`, scrolled to the top."""
        self._set_rows(query, ids, None)
        self.scrollToTop()
        if select_first and ids:
            self.select_row(0)
        else:
            self.current_message_changed.emit()

    def reload_items(self) -> None:
        self.list_model.set_rows(self.list_model.query, self.list_model.ids)
        self.viewport().update()

    def update_rows(self, ids: list[int], edited_by_user: bool) -> None:
        """Replace the rows with `ids`, keeping the current row at its position in the viewport.

        A current row that is not in `ids` is removed only if `edited_by_user`, or if its message
        has been deleted.
        """
        current_id = self.get_current_id()
        row = self.currentIndex().row()
        selected_ids = self.get_selected_ids()
        scroll_bar, query = self.verticalScrollBar(), self.list_model.query
        scroll_offset = scroll_bar.value()
        self.reload_items()
        if current_id is None:
            self._set_rows(query, ids, None)
            scroll_bar.setValue(scroll_offset)
            return
        if not self.list_model.get_item(current_id) or (
            edited_by_user and current_id != self.pinned_id and current_id not in ids
        ):
            self._set_rows_and_select(ids, row)
            return
        if current_id == self.pinned_id or current_id not in ids:
            ids = ids.copy()
            with suppress(ValueError):
                ids.remove(current_id)
            ids.insert(row, current_id)
        if ids == self.list_model.ids:
            return
        new_row, row_height = ids.index(current_id), self._delegate.get_row_height()
        self._set_rows(query, ids, new_row)
        if len(selected_ids) > 1:
            self._select_ids(set(selected_ids))
        # At the top of the list, rows inserted above the current row stay visible if they fit.
        if scroll_offset or (new_row + 1) * row_height > self.viewport().height():
            scroll_offset += (new_row - row) * row_height
        scroll_bar.setValue(scroll_offset)

    def remove_rows(self, removed_ids: Collection[int]) -> None:
        """Remove `removed_ids`, and select the row that moves to the first selected index."""
        ranges = self.selectionModel().selection().toList()
        row = min(
            (selection_range.top() for selection_range in ranges), default=self.currentIndex().row()
        )
        self._set_rows_and_select([i for i in self.list_model.ids if i not in removed_ids], row)

    def currentChanged(self, current: ModelIndex, previous: ModelIndex) -> None:
        if not self._is_resetting:
            super().currentChanged(current, previous)
            self.pinned_id = None
            self.current_message_changed.emit()

    def keyboardSearch(self, search: str) -> None:
        """Disable type-ahead search: letters are shortcuts, and it would load every row."""

    def moveCursor(
        self, action: QAbstractItemView.CursorAction, modifiers: Qt.KeyboardModifier
    ) -> QModelIndex:
        # Without Ctrl, a table's Home and End keys move within the row.
        return super().moveCursor(action, modifiers | Qt.KeyboardModifier.ControlModifier)

    def _set_rows_and_select(self, ids: list[int], row: int) -> None:
        scroll_offset = self.verticalScrollBar().value()
        self._set_rows(self.list_model.query, ids, None)
        self.verticalScrollBar().setValue(scroll_offset)
        if ids:
            self.select_row(row)
        else:
            self.current_message_changed.emit()

    def _set_rows(self, query: ListQuery, ids: list[int], current_row: int | None) -> None:
        self._is_resetting = True
        self.list_model.set_rows(query, ids)
        self.updateGeometries()
        if current_row is None:
            self.selectionModel().clear()
        else:
            self.selectionModel().setCurrentIndex(
                self.list_model.index(current_row), _SelectionFlag.ClearAndSelect
            )
        self._is_resetting = False
        self.viewport().update()

    def _select_ids(self, ids: set[int]) -> None:
        selection, range_start = QItemSelection(), None
        for row, message_id in enumerate([*self.list_model.ids, None]):
            if message_id in ids and range_start is None:
                range_start = row
            elif message_id not in ids and range_start is not None:
                selection.select(self.list_model.index(range_start), self.list_model.index(row - 1))
                range_start = None
        self.selectionModel().select(selection, _SelectionFlag.ClearAndSelect)
