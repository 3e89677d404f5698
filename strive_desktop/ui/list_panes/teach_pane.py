"""The active learning pane: short rounds of the messages that are most useful to label."""

from collections.abc import Callable, Collection
from functools import partial

from PySide6.QtWidgets import QProgressBar

from strive_desktop.services import queries
from strive_desktop.services.library import Library
from strive_desktop.services.queries import ListQuery, View
from strive_desktop.ui import navigation
from strive_desktop.ui.list_panes.base_panes import MessageListPane
from strive_desktop.ui.widgets import (
    STRETCH,
    create_button,
    create_column,
    create_key_label,
    create_label,
    create_row,
)
from strive_desktop.ui.workspace import Workspace
lazy from strive_desktop.services.model.active_learning import suggest_messages

ROUND_SIZE = 10


class TeachPane(MessageListPane):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._removing_operations = navigation.TEACH.removing_operations
        self._suggestion_worker = workspace.create_read_worker()
        self._round_ids: list[int] = []
        self._previous_round_ids: list[int] = []  # an undo can restore one of these
        self._skipped_ids: set[int] = set()
        self.title_label.setText(navigation.TEACH.title)
        self.progress_label = create_label(object_name="muted")
        self._progress_bar = QProgressBar(textVisible=False)
        self._progress_bar.setAccessibleName("Progress of this round")
        hints = (("A", "Action"), ("N", "Not an action"), ("J", "Skip"))
        legend = [
            item
            for key, text in hints
            for item in (create_key_label(key), create_label(text, "muted"), 6)
        ]
        self._build_layout(
            create_column(
                create_row(self.title_label, self.progress_label, 4),
                create_label(
                    "Strive would learn most from your word on these.", "muted", wrap=True
                ),
                create_row(*legend, STRETCH, spacing=5),
                create_row(self._progress_bar, 4),
                spacing=10,
            ),
            create_row(
                create_button("Show me others", self.skip_round, "link"),
                STRETCH,
                margins=(12, 3, 12, 3),
            ),
        )

    def resume_round(self) -> None:
        if self.list_view.list_model.ids:
            self.request_refresh()
        else:
            self._start_round()

    def move_selection(self, offset: int) -> None:
        if offset > 0 and self.list_view.list_model.ids[-1:] == [self.get_current_id()]:
            self.skip_round()
        else:
            super().move_selection(offset)

    def skip_round(self) -> None:
        self._skipped_ids.update(self.list_view.list_model.ids)
        self._start_round()

    def select_when_listed(self, message_id: int) -> None:
        if message_id in self._previous_round_ids and message_id not in self._round_ids:
            self._round_ids.insert(0, message_id)
        super().select_when_listed(message_id)

    def _start_round(self) -> None:
        self._previous_round_ids, self._round_ids = self._round_ids or self._previous_round_ids, []
        self._worker.cancel_tasks()
        self.list_view.show_new_list(ListQuery(View.ALL), [], select_first=False)
        self._show_empty_state(
            "teach", "Choosing…", "Looking for the mail that Strive is least sure of."
        )
        self._suggestion_worker.replace_tasks(
            partial(_suggest_round, self._skipped_ids | self._pending_removal_ids), self._show_round
        )

    def _show_round(self, ids: list[int]) -> None:
        self._round_ids = list(dict.fromkeys(self._round_ids + ids))
        if self._round_ids:
            self.request_refresh()
        else:
            self._skipped_ids.clear()
            self._show_empty_state("teach", *navigation.TEACH.empty_texts)

    def _create_load_task(self) -> Callable[[Library], list[int]]:
        return partial(queries.filter_unlabelled, ids=tuple(self._round_ids))

    def _sync_with_rows(self) -> None:
        remaining_count = len(self.list_view.list_model.ids)
        total_count = len(self._round_ids)
        self.progress_label.setText(
            f"{max(total_count - remaining_count, 0)} of {total_count}" if total_count else ""
        )
        self._progress_bar.setRange(0, total_count or 1)
        self._progress_bar.setValue(max(total_count - remaining_count, 0))
        if remaining_count:
            self._show_rows()
            if self.get_current_id() is None:
                self.list_view.select_row(0)
        elif total_count:
            self._start_round()


def _suggest_round(excluded_ids: Collection[int], library: Library) -> list[int]:
    """Run on a worker thread, where the first use of `suggest_messages` imports the model."""
    suggested_ids = suggest_messages(library, ROUND_SIZE + len(excluded_ids))
    return [message_id for message_id in suggested_ids if message_id not in excluded_ids][
        :ROUND_SIZE
    ]
