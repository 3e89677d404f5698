"""Dialogs that edit the lists of mailboxes, own addresses and rules."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QListWidget, QWidget

from strive_desktop.errors import StriveError
from strive_desktop.services import commands, mailboxes, queries
from strive_desktop.services.addresses import parse_own_address
from strive_desktop.services.formatting import format_count
from strive_desktop.ui.dialogs.base import BaseDialog, show_confirmation_dialog
from strive_desktop.ui.widgets import create_button, create_row
from strive_desktop.ui.workspace import Workspace


class _ListEditorDialog(BaseDialog):
    def __init__(self, parent: QWidget, workspace: Workspace, title: str, text: str) -> None:
        super().__init__(parent, title, text)
        self.setMinimumWidth(560)
        self._workspace = workspace
        self.list_widget = QListWidget()
        self.list_widget.setObjectName("plain")
        self.list_widget.setAccessibleName(title)
        self.list_widget.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.list_widget.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.remove_button = create_button(
            "Remove", lambda: self._remove_item(self.list_widget.currentRow())
        )
        workspace.library_changed.connect(self._reload_items)
        self._reload_items()

    def _load_item_texts(self) -> list[str]:
        raise NotImplementedError

    def _remove_item(self, index: int) -> None:
        raise NotImplementedError

    def _reload_items(self) -> None:
        index = self.list_widget.currentRow()
        self.list_widget.clear()
        self.list_widget.addItems(self._load_item_texts())
        self.list_widget.setCurrentRow(min(max(index, 0), self.list_widget.count() - 1))
        self.remove_button.setEnabled(self.list_widget.count() > 0)


class SourcesDialog(_ListEditorDialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        text = "Strive watches these for new mail. It only ever reads them."
        super().__init__(parent, workspace, "Mailboxes", text)
        self.build_layout(self.list_widget, extra_buttons=(self.remove_button,))

    def _load_item_texts(self) -> list[str]:
        self._sources = queries.list_sources(self._workspace.library)
        return [
            f"{source.path}{'' if source.path.exists() else '  (not connected)'}"
            for source in self._sources
        ]

    def _remove_item(self, index: int) -> None:
        source, workspace = self._sources[index], self._workspace

        def remove_source() -> None:
            workspace.toast_requested.emit("Removing the mailbox…", False)
            workspace.write_worker.submit_task(
                partial(mailboxes.remove_source, path=source.path),
                lambda count: workspace.toast_requested.emit(
                    f"Removed {format_count(count, 'message')}", False
                ),
            )

        text = (
            f"The mail of {source.path} leaves Strive's library. The mailbox itself is untouched, "
            "and your labels apply again if you import it again."
        )
        show_confirmation_dialog(self, "Remove this mailbox?", text, "Remove", remove_source)


class AddressesDialog(_ListEditorDialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        text = "Mail from these is yours: its asks go to Waiting on, and not to Needs action."
        super().__init__(parent, workspace, "My addresses", text)
        self.address_edit = QLineEdit(placeholderText="Another address of mine")
        self.address_edit.setAccessibleName("Address to add")
        self.build_layout(
            self.list_widget,
            create_row(self.address_edit, create_button("Add", self._add_address)),
            extra_buttons=(self.remove_button,),
        )

    def accept(self) -> None:
        if self.address_edit.text().strip():
            self._add_address()
        else:
            super().accept()

    def _load_item_texts(self) -> list[str]:
        return queries.get_own_addresses(self._workspace.library)

    def _add_address(self) -> None:
        try:
            address = parse_own_address(self.address_edit.text())
        except StriveError as error:
            self.text_label.setText(str(error))
        else:
            self._set_own_address(address, True)
            self.address_edit.clear()

    def _remove_item(self, index: int) -> None:
        self._set_own_address(self.list_widget.item(index).text(), False)

    def _set_own_address(self, address: str, is_own: bool) -> None:
        command = partial(commands.set_own_addresses, addresses={address: is_own})
        self._workspace.run_command("Address added" if is_own else "Address removed", command)


class RulesDialog(_ListEditorDialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        text = "A rule overrides the score, but not a label. Shift+A on a message adds one."
        super().__init__(parent, workspace, "Rules", text)
        self.build_layout(self.list_widget, extra_buttons=(self.remove_button,))

    def _load_item_texts(self) -> list[str]:
        self._rules = list(queries.get_rules(self._workspace.library).items())
        return [
            f"{address}: {'always' if action else 'never'} an action"
            for address, action in self._rules
        ]

    def _remove_item(self, index: int) -> None:
        command = partial(commands.set_rule, address=self._rules[index][0], action=None)
        self._workspace.run_command("Rule removed", command)
