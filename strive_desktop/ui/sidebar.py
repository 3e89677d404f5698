"""The sidebar: views and mail folders, with their row counts."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import QRect, QSize, Qt, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import (
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeWidget,
    QTreeWidgetItem,
)

from strive_desktop.services import queries
from strive_desktop.services.library import Library
from strive_desktop.services.queries import ListQuery
from strive_desktop.ui import formatters, navigation, theme
from strive_desktop.ui.list_panes.list_model import ModelIndex
from strive_desktop.ui.navigation import Destination
from strive_desktop.ui.painting import (
    draw_row_background,
    draw_text,
    draw_trailing_text,
    get_line_height,
)
from strive_desktop.ui.widgets import draw_icon
from strive_desktop.ui.workspace import Workspace

_KEY_ROLE, _COUNT_ROLE, _DEPTH_ROLE = (Qt.ItemDataRole.UserRole + n for n in range(3))
_MAX_FOLDER_DEPTH = 8


class Sidebar(QTreeWidget):
    destination_selected = Signal(str)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setAccessibleName("Views and folders")
        self.setHeaderHidden(True)
        self.setIndentation(0)
        self.setMinimumWidth(170)
        self.setMouseTracking(True)
        self.setExpandsOnDoubleClick(False)
        self.setObjectName("sidebar")
        self.setItemDelegate(_SidebarDelegate(self))
        self.items_by_key = {
            key: _create_item(self, destination.title, key, 0)
            for key, destination in navigation.FIXED_DESTINATIONS.items()
        }
        self.folders_item = _create_item(self, "Folders", "", 0)
        self.folders_item.setHidden(True)
        self._worker = workspace.create_read_worker()
        self._worker.became_idle.connect(self._run_pending_queries)
        self._pending_queries: Mapping[str, ListQuery] | None = None
        self.currentItemChanged.connect(self._on_current_item_changed)
        self.itemClicked.connect(self._on_item_clicked)
        self.itemExpanded.connect(self._on_item_expanded)

    def select_destination(self, destination: Destination) -> None:
        self.blockSignals(True)
        if item := self.items_by_key.get(destination.key):
            self.setCurrentItem(item)
        self.blockSignals(False)

    def request_counts(self, queries_by_key: Mapping[str, ListQuery]) -> None:
        self._pending_queries = queries_by_key
        if not self._worker.is_busy:
            self._run_pending_queries()

    def get_count(self, destination: Destination) -> int:
        return int(self.items_by_key[destination.key].data(0, _COUNT_ROLE) or 0)

    def _run_pending_queries(self) -> None:
        if self._pending_queries is not None:
            self._worker.submit_task(partial(_count_rows, self._pending_queries), self._show_counts)
            self._pending_queries = None
            if self.folders_item.isExpanded():
                self._worker.submit_task(queries.count_messages_by_folder, self._show_folders)

    def _show_counts(self, counts: dict[str, int]) -> None:
        self.folders_item.setHidden(not counts[navigation.ALL_MAIL.key])
        for key, count in counts.items():
            self.items_by_key[key].setData(0, _COUNT_ROLE, count)
            accessible_text = f"{navigation.FIXED_DESTINATIONS[key].title}, {count}"
            self.items_by_key[key].setData(0, Qt.ItemDataRole.AccessibleTextRole, accessible_text)

    def _show_folders(self, counts: dict[str, int]) -> None:
        visible_keys = set(navigation.FIXED_DESTINATIONS)
        is_first_load = not self.folders_item.childCount()
        for path in sorted(counts, key=str.casefold):
            parent, names = self.folders_item, path.split("/", _MAX_FOLDER_DEPTH)
            for depth, name in enumerate(names):
                key = navigation.create_folder_destination("/".join(names[: depth + 1])).key
                if key not in self.items_by_key:
                    self.items_by_key[key] = _create_item(
                        parent, formatters.truncate_line(name, 80), key, depth
                    )
                parent = self.items_by_key[key]
                visible_keys.add(key)
            parent.setData(0, _COUNT_ROLE, counts[path])
        if (
            is_first_load
            and self.folders_item.childCount() == 1
            and (only_child := self.folders_item.child(0))
        ):
            only_child.setExpanded(True)
        for key, item in self.items_by_key.items():
            item.setHidden(key not in visible_keys)

    def _on_current_item_changed(self, item: QTreeWidgetItem | None) -> None:
        if item and item is not self.folders_item:
            self.destination_selected.emit(item.data(0, _KEY_ROLE))

    def _on_item_clicked(self, item: QTreeWidgetItem) -> None:
        item.setExpanded(not item.isExpanded())

    def _on_item_expanded(self, item: QTreeWidgetItem) -> None:
        # Counting scans every message copy, so it is deferred until expansion.
        if item is self.folders_item:
            self._worker.submit_task(queries.count_messages_by_folder, self._show_folders)


class _SidebarDelegate(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: ModelIndex) -> QSize:
        return QSize(0, get_line_height(theme.get_font()) + (15 if index.data(_KEY_ROLE) else 28))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        colours, key, state = theme.get_colours(), index.data(_KEY_ROLE), option.state
        height = get_line_height(theme.get_font())
        background_rect = option.rect.adjusted(8, 1 if key else 14, -8, -1)
        line_rect = QRect(
            18 + 12 * index.data(_DEPTH_ROLE),
            background_rect.center().y() - height // 2 + 1,
            0,
            height,
        )
        line_rect.setRight(background_rect.right() - 10)
        is_selected = bool(key and state & QStyle.StateFlag.State_Selected)
        painter.save()
        draw_row_background(painter, option, background_rect)
        icon_name = navigation.get_destination(key).icon_name if key else ""
        if not key or state & QStyle.StateFlag.State_Children:
            icon_name = "down" if state & QStyle.StateFlag.State_Open else "right"
        draw_icon(
            painter,
            QRect(line_rect.left(), line_rect.top(), 17, 17),
            icon_name,
            colours.accent if is_selected else colours.muted,
        )
        line_rect.setLeft(line_rect.left() + 27)
        if count := index.data(_COUNT_ROLE):
            is_emphasized = key == navigation.NEEDS_ACTION.key
            font = theme.get_font(0.92, theme.BOLD if is_emphasized else theme.NORMAL)
            draw_trailing_text(
                painter,
                line_rect,
                f"{count:,}",
                font,
                colours.accent if is_emphasized else colours.muted,
            )
        font = theme.get_font(1.0, theme.BOLD if is_selected else theme.NORMAL)
        draw_text(
            painter,
            line_rect.translated(0, 1),
            index.data(),
            font,
            colours.text if key else colours.muted,
        )
        painter.restore()


def _create_item(
    parent: QTreeWidget | QTreeWidgetItem, title: str, key: str, depth: int
) -> QTreeWidgetItem:
    item = QTreeWidgetItem(parent, [title])
    item.setData(0, _KEY_ROLE, key)
    item.setData(0, _DEPTH_ROLE, depth)
    if not key:
        item.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator)
        item.setFlags(Qt.ItemFlag.ItemIsEnabled)
    return item


def _count_rows(queries_by_key: Mapping[str, ListQuery], library: Library) -> dict[str, int]:
    return {key: queries.count_rows(library, query) for key, query in queries_by_key.items()}
