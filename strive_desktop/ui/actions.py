"""The table of user actions, which defines the menus, shortcuts, buttons and shortcut help."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QPushButton, QWidget

from strive_desktop.ui import theme


class ActionSpec(NamedTuple):
    name: str
    text: str
    shortcuts: str = ""  # separated by spaces
    icon: str = ""
    checkable: bool = False


class ActionGroupSpec(NamedTuple):
    """A submenu of mutually exclusive, checkable actions."""

    text: str
    specs: tuple[ActionSpec, ...]


_SEPARATOR = None

MENUS: dict[str, tuple[ActionSpec | ActionGroupSpec | None, ...]] = {
    "&File": (
        ActionSpec("import_file", "Import a mailbox file…", "Ctrl+O", "mail"),
        ActionSpec("import_directory", "Import a mail folder…", "Ctrl+Shift+O", "folder"),
        ActionSpec("rescan", "Check for new mail", "F5"),
        _SEPARATOR,
        ActionSpec("sources", "Mailboxes…"),
        ActionSpec("addresses", "My addresses…"),
        ActionSpec("rules", "Rules…"),
        ActionSpec("notify", "Notify me of new asks", checkable=True),
        _SEPARATOR,
        ActionSpec("export", "Export this list…", "Ctrl+E"),
        ActionSpec("export_labels", "Export labels…"),
        ActionSpec("import_labels", "Import labels…"),
        _SEPARATOR,
        ActionSpec("quit", "Quit", "Ctrl+Q"),
    ),
    "&Edit": (
        ActionSpec("undo", "Undo", "Z Ctrl+Z"),
        ActionSpec("redo", "Redo", "Shift+Z Ctrl+Shift+Z Ctrl+Y"),
        _SEPARATOR,
        ActionSpec("copy", "Copy the ask or selection", "C Ctrl+C"),
        ActionSpec("select_all", "Select all", "Ctrl+A"),
        _SEPARATOR,
        ActionSpec("search", "Search", "/ Ctrl+F", "search"),
        ActionSpec("ask", "Ask as a question", "Ctrl+Return"),
    ),
    "&View": (
        ActionGroupSpec(
            "Order",
            (
                ActionSpec("order:score", "Likeliest first"),
                ActionSpec("order:due", "Due first"),
                ActionSpec("order:date", "Newest first"),
            ),
        ),
        ActionGroupSpec(
            "Period",
            (
                ActionSpec("days:7", "Last 7 days"),
                ActionSpec("days:30", "Last 30 days"),
                ActionSpec("days:90", "Last 90 days"),
                ActionSpec("days:365", "Last year"),
                ActionSpec("days:0", "All time"),
            ),
        ),
        ActionSpec("next_order", "Next order", "O"),
        ActionSpec("next_period", "Next period", "P"),
        _SEPARATOR,
        ActionSpec("zoom_in", "Larger text", "Ctrl++ Ctrl+="),
        ActionSpec("zoom_out", "Smaller text", "Ctrl+-"),
        ActionSpec("zoom_reset", "Normal text", "Ctrl+0"),
        ActionGroupSpec(
            "Appearance",
            (
                ActionSpec("theme:system", "Follow the system"),
                ActionSpec("theme:light", "Light"),
                ActionSpec("theme:dark", "Dark"),
            ),
        ),
    ),
    "&Go": (
        ActionSpec("go:action", "Needs action", "1", "flag"),
        ActionSpec("go:waiting", "Waiting on", "2", "hourglass"),
        ActionSpec("go:snoozed", "Snoozed", "3", "clock"),
        ActionSpec("go:done", "Done", "4", "done"),
        ActionSpec("go:all", "All mail", "5", "mail"),
        ActionSpec("go:teach", "Teach", "6", "teach"),
        ActionSpec("go:model", "Model", "7", "chart"),
        _SEPARATOR,
        ActionSpec("next", "Next message", "J"),
        ActionSpec("previous", "Previous message", "K"),
        ActionSpec("page_down", "Scroll the message", "Space"),
        ActionSpec("page_up", "Scroll it back", "Shift+Space"),
        ActionSpec("next_sentence", "Next sentence", "]"),
        ActionSpec("previous_sentence", "Previous sentence", "["),
        ActionSpec("back", "Back", "Esc", "left"),
    ),
    "&Message": (
        ActionSpec("done", "Done", "E", "check", checkable=True),
        ActionSpec("snooze", "Snooze…", "S", "clock"),
        ActionSpec("due", "Due date…", "D", "calendar"),
        ActionSpec("clear_replied", "Clear all that I replied to", "Shift+E"),
        _SEPARATOR,
        ActionSpec("action", "Action", "A", "flag", checkable=True),
        ActionSpec("not_action", "Not an action", "N", "none", checkable=True),
        ActionSpec("unlabel", "Remove my label", "U"),
        ActionSpec("rule", "Always or never…", "Shift+A"),
        ActionSpec("why", "Why?", "W", checkable=True),
        _SEPARATOR,
        ActionSpec("reply", "Reply", "R", "reply"),
        ActionSpec("summarise", "Summarise this thread", "T", "summary"),
        ActionSpec("unfold", "Show quoted text and thread", "Q"),
        ActionSpec("original", "Open the original", "Shift+O"),
    ),
    "&Help": (
        ActionSpec("shortcuts", "Keys and search", "? F1"),
        ActionSpec("about", "About Strive"),
    ),
}


def get_action_specs(menu_title: str) -> list[ActionSpec]:
    return [item for item in MENUS[menu_title] if isinstance(item, ActionSpec)]


class ActionRegistry:
    """Creates the menu bar of `window` from `MENUS`, and holds its actions by name."""

    def __init__(self, window: QMainWindow) -> None:
        self._window = window
        self._actions: dict[str, QAction] = {}
        self._icon_names: dict[str, str] = {}
        for title, items in MENUS.items():
            menu = window.menuBar().addMenu(title)
            for item in items:
                if item is None:
                    menu.addSeparator()
                elif isinstance(item, ActionSpec):
                    menu.addAction(self._create_action(item))
                else:
                    group, submenu = QActionGroup(window), menu.addMenu(item.text)
                    for spec in item.specs:
                        action = self._create_action(spec._replace(checkable=True))
                        submenu.addAction(group.addAction(action))
        self["quit"].setMenuRole(QAction.MenuRole.QuitRole)
        self["about"].setMenuRole(QAction.MenuRole.AboutRole)

    def __getitem__(self, name: str) -> QAction:
        return self._actions[name]

    def get_group_names(self, prefix: str) -> list[str]:
        """Return the action names of the form "`prefix`:value"."""
        return [name for name in self._actions if name.startswith(f"{prefix}:")]

    def connect_handlers(self, handlers: Mapping[str, Callable[[], object]]) -> None:
        for name, handler in handlers.items():
            self[name].triggered.connect(lambda _=False, handler=handler: handler())

    def connect_group_handler(self, prefix: str, handler: Callable[[str], object]) -> None:
        """Call `handler` with the value of any triggered action named "`prefix`:value"."""
        self.connect_handlers(
            {
                name: partial(handler, name.partition(":")[2])
                for name in self.get_group_names(prefix)
            }
        )

    def set_enabled(self, names: Iterable[str], enabled: bool) -> None:
        for name in names:
            self[name].setEnabled(enabled)

    def create_menu(self, parent: QWidget, *names: str | None) -> QMenu:
        """Return a menu of the actions in `names`, where None is a separator."""
        menu = QMenu(parent)
        for name in names:
            if name:
                menu.addAction(self[name])
            else:
                menu.addSeparator()
        return menu

    def create_button(
        self, name: str, text: str | None = None, object_name: str = "quiet"
    ) -> QPushButton:
        return _ActionButton(self[name], text, object_name)

    def update_icons(self) -> None:
        for name, icon_name in self._icon_names.items():
            self[name].setIcon(theme.create_icon(icon_name))

    def _create_action(self, spec: ActionSpec) -> QAction:
        action = self._actions[spec.name] = QAction(spec.text, self._window)
        action.setShortcuts([QKeySequence(key) for key in spec.shortcuts.split()])
        action.setCheckable(spec.checkable)
        action.setMenuRole(QAction.MenuRole.NoRole)
        action.setIconVisibleInMenu(False)
        # Auto-repeat must not label or complete a second message.
        action.setAutoRepeat(spec.name.startswith(("next", "previous", "page", "zoom")))
        if spec.icon:
            self._icon_names[spec.name] = spec.icon
        return action


class _ActionButton(QPushButton):
    def __init__(self, action: QAction, text: str | None, object_name: str) -> None:
        super().__init__()
        name = action.text().removesuffix("…")
        key = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        self._action = action
        self.setText(name if text is None else text)
        self.setObjectName(object_name)
        self.setAccessibleName(name)
        self.setToolTip(f"{name}  ({key})" if key else name)
        self.setIconSize(QSize(19, 16))  # the extra width separates the icon from the text
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAutoDefault(True)
        self.setCheckable(action.isCheckable())
        self.clicked.connect(action.trigger)
        action.changed.connect(self._sync_with_action)
        self._sync_with_action()

    def nextCheckState(self) -> None:
        """Ignore the click: the checked state is copied from the action."""

    def _sync_with_action(self) -> None:
        self.setIcon(self._action.icon())
        self.setEnabled(self._action.isEnabled())
        self.setChecked(self._action.isChecked())
