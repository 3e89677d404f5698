"""The sidebar, list pane and reader pane, and navigation between them."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QSplitter, QStackedWidget

from strive_desktop.ui import navigation
from strive_desktop.ui.actions import ActionRegistry
from strive_desktop.ui.list_panes.answer_pane import AnswerPane
from strive_desktop.ui.list_panes.base_panes import ListPane, MessageListPane
from strive_desktop.ui.list_panes.mail_pane import MailPane
from strive_desktop.ui.list_panes.teach_pane import TeachPane
from strive_desktop.ui.model_page.page import ModelPage
from strive_desktop.ui.navigation import Destination
from strive_desktop.ui.reader.reader_pane import ReaderPane
from strive_desktop.ui.reader.thread_state import ThreadViewState
from strive_desktop.ui.search_box import SearchBox, is_question
from strive_desktop.ui.sidebar import Sidebar
from strive_desktop.ui.widgets import show_popup_menu
from strive_desktop.ui.workspace import Workspace

_COUNTED_DESTINATIONS = (
    navigation.NEEDS_ACTION,
    navigation.WAITING,
    navigation.SNOOZED,
    navigation.ALL_MAIL,
)
_ROW_MENU_ACTIONS = (
    *("done", "snooze", "due", None),
    *("action", "not_action", "unlabel", "rule", None),
    *("reply", "copy"),
)


class MailBrowser(QSplitter):
    def __init__(self, workspace: Workspace, actions: ActionRegistry) -> None:
        super().__init__()
        self._workspace, self._actions = workspace, actions
        self.destination = navigation.NEEDS_ACTION
        # The target of Back from a search or a label review.
        self._back_destination: Destination | None = None
        self._back_message_id: int | None = None  # the current row in `_back_destination`
        self.search_box, self.sidebar = SearchBox(), Sidebar(workspace)
        self.mail_pane, self.teach_pane = MailPane(workspace, actions), TeachPane(workspace)
        self.answer_pane = AnswerPane(workspace, actions)
        self.reader_pane = ReaderPane(workspace, actions)
        self.model_page = ModelPage(workspace, actions)
        self._pane_stack = QStackedWidget()
        self._page_stack = QStackedWidget()
        self.pane_splitter = QSplitter()
        for pane in (self.mail_pane, self.teach_pane, self.answer_pane):
            self._pane_stack.addWidget(pane)
            pane.current_message_changed.connect(self._on_current_message_changed)
        self._page_stack.addWidget(self.pane_splitter)
        self._page_stack.addWidget(self.model_page)
        for splitter, left, right, sizes in (
            (self, self.sidebar, self._page_stack, [190, 1000]),
            (self.pane_splitter, self._pane_stack, self.reader_pane, [385, 600]),
        ):
            splitter.addWidget(left)
            splitter.addWidget(right)
            splitter.setHandleWidth(1)
            splitter.setChildrenCollapsible(False)
            splitter.setStretchFactor(1, 1)
            splitter.setSizes(sizes)
        self._connect_signals()

    @property
    def current_pane(self) -> ListPane:
        pane = self._pane_stack.currentWidget()
        assert isinstance(pane, ListPane)
        return pane

    def navigate_to(self, destination: Destination) -> None:
        """Show `destination`, applying the current search to it if it is a mail list."""
        self.destination = destination
        self.sidebar.select_destination(destination)
        if destination in (navigation.MODEL, navigation.TEACH):
            self._clear_search()
        self._page_stack.setCurrentWidget(
            self.model_page if destination is navigation.MODEL else self.pane_splitter
        )
        if destination is navigation.MODEL:
            self.reader_pane.show_thread(None)
            self.model_page.refresh()
        elif destination is navigation.TEACH:
            self._show_pane(self.teach_pane)
            self.teach_pane.resume_round()
        else:
            self.mail_pane.show_destination(destination, self.search_box.text().strip())
            self._pane_stack.setCurrentWidget(self.mail_pane)
        self._update_enabled_actions()
        self.mail_pane.ask_button.setVisible(is_question(self.search_box.text()))

    def refresh(self) -> None:
        self.refresh_counts()
        if self.destination is navigation.MODEL:
            self.model_page.refresh()
            return
        if isinstance(self.current_pane, MessageListPane):
            self.current_pane.request_refresh()
        self.reader_pane.refresh()

    def refresh_counts(self) -> None:
        self.sidebar.request_counts(
            {
                destination.key: self.mail_pane.build_query(destination)
                for destination in _COUNTED_DESTINATIONS
            }
        )

    def focus_list(self) -> None:
        target = self.model_page if self.destination is navigation.MODEL else self.current_pane
        # An empty list is hidden, but the focus must still leave the search box.
        (
            target
            if target is self.model_page or self.current_pane.item_view.isVisible()
            else self._pane_stack
        ).setFocus()

    def set_zoom(self, zoom: float) -> None:
        for widget in (
            self.mail_pane.list_view,
            self.teach_pane.list_view,
            self.answer_pane,
            self.reader_pane,
        ):
            widget.set_zoom(zoom)

    def apply_theme(self) -> None:
        for widget in (self.search_box, self.mail_pane, self.reader_pane):
            widget.apply_theme()

    def _connect_signals(self) -> None:
        self.sidebar.destination_selected.connect(
            lambda key: self._on_destination_selected(navigation.get_destination(key))
        )
        self.search_box.textEdited.connect(self._on_search_edited)
        self.search_box.returnPressed.connect(self._on_search_submitted)
        self.search_box.down_pressed.connect(self.focus_list)
        self.mail_pane.period_changed.connect(self.refresh_counts)
        self.model_page.review_requested.connect(self._review_label)
        for pane in (self.mail_pane, self.teach_pane):
            pane.list_view.customContextMenuRequested.connect(self._show_context_menu)
        for page_action in (self._actions["page_down"], self._actions["page_up"]):
            # Buttons also need Space.
            page_action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
            for view in (
                self.mail_pane.item_view,
                self.teach_pane.item_view,
                self.answer_pane.item_view,
            ):
                view.addAction(page_action)
        self._workspace.selection_requested.connect(self._select_message)
        self._workspace.background_jobs.get_visible_ids = self.mail_pane.list_view.get_visible_ids
        self._actions.connect_group_handler("go", self._on_go_triggered)
        self._actions.connect_handlers(
            {
                "search": self.search_box.focus_and_select,
                "ask": self._ask_question,
                "summarise": self._summarize_thread,
                "next": lambda: self._move_selection(1),
                "previous": lambda: self._move_selection(-1),
                "select_all": lambda: self.current_pane.item_view.selectAll(),
                "back": self._navigate_back,
            }
        )

    def _on_go_triggered(self, key: str) -> None:
        self._clear_search()
        self.navigate_to(navigation.get_destination(key))
        self.focus_list()

    def _on_destination_selected(self, destination: Destination) -> None:
        if not self.search_box.text():
            self._back_destination = None
        self.navigate_to(destination)

    def _move_selection(self, offset: int) -> None:
        if self.destination is not navigation.MODEL:
            self.current_pane.move_selection(offset)
            self.focus_list()

    def _show_pane(self, pane: ListPane) -> None:
        self._pane_stack.setCurrentWidget(pane)
        self._update_enabled_actions()
        self._show_current_message()

    def _update_enabled_actions(self) -> None:
        """Disable the actions that would change or export a hidden list."""
        actions = self._actions
        is_mail_list_visible = (
            self.current_pane is self.mail_pane and self.destination is not navigation.MODEL
        )
        actions["select_all"].setEnabled(self.destination is not navigation.MODEL)
        actions.set_enabled(
            ["export", "next_order", *actions.get_group_names("order")], is_mail_list_visible
        )
        actions.set_enabled(
            ["next_period", *actions.get_group_names("days")],
            is_mail_list_visible and self.mail_pane.has_period,
        )

    def _on_current_message_changed(self) -> None:
        if self.sender() is self.current_pane:  # a hidden pane may still be loading
            self._show_current_message()

    def _show_current_message(self) -> None:
        pane, message_id = self.current_pane, self.current_pane.get_current_id()
        if message_id is None or self.destination is navigation.MODEL:
            self.reader_pane.show_thread(None)
            return
        pattern = (
            self.mail_pane.list_view.list_model.search_pattern if pane is self.mail_pane else None
        )
        self.reader_pane.show_thread(
            ThreadViewState(message_id, pane.query, pattern, pane.get_current_span())
        )
        if self._pane_stack.hasFocus():
            pane.setFocus()

    def _on_search_edited(self, text: str) -> None:
        if not text.strip():
            self._return_from_search()
        elif self._back_destination is None:
            self._back_destination = self.destination
            self._back_message_id = self.mail_pane.get_current_id()
            self.navigate_to(navigation.ALL_MAIL)
        else:
            self.navigate_to(self.destination)

    def _on_search_submitted(self) -> None:
        if is_question(self.search_box.text()):
            self._ask_question()
        self.focus_list()

    def _ask_question(self) -> None:
        if question := self.search_box.text().strip():
            self.answer_pane.show_answer(question)
            self._show_pane(self.answer_pane)
            self.focus_list()
        else:
            self.search_box.focus_and_select()

    def _summarize_thread(self) -> None:
        if message := self.reader_pane.message:
            self.answer_pane.show_summary(message.id, message.subject)
            self._show_pane(self.answer_pane)
            self.focus_list()

    def _navigate_back(self) -> None:
        if self.reader_pane.thread_view.get_selected_span():
            self.reader_pane.thread_view.clear_selection()
        elif self.current_pane is self.answer_pane and not is_question(self.search_box.text()):
            previous_pane = (
                self.teach_pane if self.destination is navigation.TEACH else self.mail_pane
            )
            self._show_pane(previous_pane)
            previous_pane.request_refresh()
        elif self._back_destination:
            self._return_from_search()
        self.focus_list()

    def _return_from_search(self) -> None:
        """Clear the search, and restore the previous destination and its current row."""
        back_destination = self._back_destination
        self._clear_search()
        self.navigate_to(back_destination or self.destination)
        if back_destination and self._back_message_id is not None:
            self.mail_pane.select_when_listed(self._back_message_id)

    def _clear_search(self) -> None:
        self._back_destination = None
        self.search_box.clear()

    def _review_label(self, message_id: int) -> None:
        self._back_destination = navigation.MODEL
        self.search_box.setText("is:labelled")
        self.navigate_to(navigation.ALL_MAIL)
        self.mail_pane.select_when_listed(message_id)
        self.focus_list()

    def _select_message(self, message_id: int) -> None:
        if isinstance(self.current_pane, MessageListPane):
            self.current_pane.select_when_listed(message_id)

    def _show_context_menu(self, point: QPoint) -> None:
        show_popup_menu(
            self._actions.create_menu(self, *_ROW_MENU_ACTIONS),
            self.current_pane.item_view.viewport(),
            point,
        )
