"""The reader pane: a toolbar, the thread view, and the current message's label controls."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication, QResizeEvent, QTextCursor
from PySide6.QtWidgets import QFrame, QStackedLayout

from strive_desktop.services.classification import Decision, DecisionReason
from strive_desktop.services.message_state import get_decision
from strive_desktop.services.queries import StoredMessage
from strive_desktop.ui import formatters, theme
from strive_desktop.ui.actions import ActionRegistry
from strive_desktop.ui.reader.explanation_panel import ExplanationPanel
from strive_desktop.ui.reader.thread_state import ThreadViewState
from strive_desktop.ui.reader.thread_view import ThreadView
from strive_desktop.ui.widgets import (
    STRETCH,
    ElidedLabel,
    EmptyState,
    create_button,
    create_column,
    create_label,
    create_panel,
    create_row,
    set_style_property,
    show_popup_menu,
)
from strive_desktop.ui.workspace import Workspace

_MIN_WIDTH_FOR_BUTTON_TEXTS = 600  # in pixels
_OPTIONAL_BUTTON_TEXTS = {"snooze": "Snooze", "reply": "Reply", "summarise": "Summarise"}
_ACTIONS_REQUIRING_MESSAGE = (
    *("done", "snooze", "due", "action", "not_action", "unlabel", "rule", "why", "reply", "copy"),
    *("summarise", "unfold", "original", "next_sentence", "previous_sentence"),
    *("page_down", "page_up"),
)
_REASON_TEXTS = {
    DecisionReason.LABEL: "Your label",
    DecisionReason.SENTENCE_LABELS: "Your label",
    DecisionReason.RULE: "Your rule",
    DecisionReason.SCHEDULE: "Your date",
    DecisionReason.UNREADABLE: "Cannot be read",
}


class ReaderPane(QFrame):
    def __init__(self, workspace: Workspace, actions: ActionRegistry) -> None:
        super().__init__()
        self.setObjectName("paper")
        self.setMinimumWidth(430)
        self._library, self._actions = workspace.library, actions
        self.thread_view = ThreadView(workspace.library)
        self.explanation_panel = ExplanationPanel(workspace)
        self.explanation_panel.hide()
        self.subject_label = create_label(wrap=True)
        self.decision_label = ElidedLabel(object_name="muted")
        self.buttons = {
            name: actions.create_button(name) for name in ("done", "due", *_OPTIONAL_BUTTON_TEXTS)
        }
        self.buttons |= {
            name: actions.create_button(name, object_name="") for name in ("action", "not_action")
        }
        self.buttons["why"] = actions.create_button("why", object_name="link")
        self._more_button = create_button("", lambda: None, "quiet")
        self._more_button.setAccessibleName("More")
        self._more_button.setMenu(
            actions.create_menu(self, "copy", "original", "unfold", None, "unlabel", "rule")
        )
        self.selection_toolbar = self._create_selection_toolbar()
        self._empty_state = EmptyState("mail", text="No message is selected.")
        self._page_stack = QStackedLayout(self)
        self._page_stack.addWidget(self._empty_state)
        self._page_stack.addWidget(self._create_thread_page())
        # These buttons label the message even if text is selected.
        for name in ("action", "not_action"):
            self.buttons[name].pressed.connect(self.thread_view.clear_selection)
        self.thread_view.selectionChanged.connect(self._update_selection_toolbar)
        self.thread_view.verticalScrollBar().valueChanged.connect(self._update_selection_toolbar)
        self.thread_view.customContextMenuRequested.connect(self._show_context_menu)
        actions.connect_handlers(
            {
                "why": self._update_controls,
                "unfold": self.thread_view.expand_all,
                "page_down": lambda: self.thread_view.scroll_pages(1),
                "page_up": lambda: self.thread_view.scroll_pages(-1),
                "next_sentence": lambda: self.thread_view.select_adjacent_sentence(1),
                "previous_sentence": lambda: self.thread_view.select_adjacent_sentence(-1),
            }
        )

    @property
    def message(self) -> StoredMessage | None:
        thread_state = self.thread_view.thread_state
        return (
            self.thread_view.expanded_messages.get(thread_state.message_id)
            if thread_state
            else None
        )

    def show_thread(self, thread_state: ThreadViewState | None) -> None:
        self._page_stack.setCurrentIndex(thread_state is not None)
        self.thread_view.show_thread(thread_state)
        self._update_controls()

    def refresh(self) -> None:
        self.thread_view.reload_thread()
        self._update_controls()

    def set_zoom(self, zoom: float) -> None:
        self.subject_label.setFont(theme.get_font(0.35 + zoom, theme.BOLD))
        self.thread_view.zoom = zoom
        self.thread_view.rebuild_document()

    def apply_theme(self) -> None:
        self._more_button.setIcon(theme.create_icon("more"))
        self.thread_view.rebuild_document()

    def resizeEvent(self, event: QResizeEvent) -> None:
        for name, text in _OPTIONAL_BUTTON_TEXTS.items():
            self.buttons[name].setText(text * (self.width() >= _MIN_WIDTH_FOR_BUTTON_TEXTS))
        self._update_selection_toolbar()

    def _create_thread_page(self) -> QFrame:
        buttons = self.buttons
        toolbar = create_row(
            buttons["done"],
            buttons["snooze"],
            buttons["due"],
            STRETCH,
            spacing=2,
            margins=(15, 10, 14, 0),
        )
        for button in (buttons["reply"], buttons["summarise"], self._more_button):
            toolbar.addWidget(button)
        decision_row = create_row(
            buttons["action"],
            buttons["not_action"],
            6,
            self.decision_label,
            buttons["why"],
            margins=(24, 10, 18, 10),
        )
        heading = create_row(self.subject_label, margins=(24, 8, 24, 16))
        footer = create_panel(
            create_column(self.explanation_panel, decision_row, spacing=0), "foot"
        )
        page = create_column(toolbar, heading, self.thread_view, footer, spacing=0)
        page.setStretchFactor(self.thread_view, 1)
        return create_panel(page)

    def _create_selection_toolbar(self) -> QFrame:
        """Create the floating toolbar that labels the selected text."""
        button_texts = {"action": "An ask", "not_action": "Not an ask", "unlabel": "Clear"}
        buttons = [
            create_button(
                f"{text}  ({self._actions[name].shortcut().toString()})",
                self._actions[name].trigger,
                "quiet",
            )
            for name, text in button_texts.items()
        ]
        toolbar = create_panel(create_row(*buttons, spacing=0, margins=(2, 2, 2, 2)), "floating")
        toolbar.setParent(self.thread_view)
        toolbar.setCursor(Qt.CursorShape.ArrowCursor)
        toolbar.hide()
        return toolbar

    def _update_selection_toolbar(self) -> None:
        self.selection_toolbar.setVisible(self.thread_view.get_selected_span() is not None)
        if self.selection_toolbar.isHidden():
            return
        self.selection_toolbar.adjustSize()
        start = QTextCursor(self.thread_view.textCursor())
        end = QTextCursor(self.thread_view.textCursor())
        start.setPosition(start.selectionStart())
        end.setPosition(end.selectionEnd())
        start_rect = self.thread_view.cursorRect(start)
        end_rect = self.thread_view.cursorRect(end)
        end.movePosition(QTextCursor.MoveOperation.EndOfBlock)
        # The toolbar goes below the paragraph if that ends nearby.
        block_end_rect = self.thread_view.cursorRect(end)
        top = (
            block_end_rect
            if block_end_rect.top() - end_rect.top() < 3 * end_rect.height() + 20
            else end_rect
        ).bottom() + 6
        if top + self.selection_toolbar.height() > self.thread_view.height():
            top = max(start_rect.top() - self.selection_toolbar.height() - 8, 0)
        left = min(
            start_rect.left() + self.thread_view.viewport().x(),
            self.width() - self.selection_toolbar.width() - 16,
        )
        self.selection_toolbar.move(left, top)

    def _update_controls(self) -> None:
        message, actions = self.message, self._actions
        actions.set_enabled(_ACTIONS_REQUIRING_MESSAGE, message is not None)
        self._page_stack.setCurrentIndex(message is not None)
        if message is None:
            return
        self.subject_label.setText(formatters.format_subject(message.subject))
        self.decision_label.setText(_format_decision(get_decision(self._library, message)))
        actions["done"].setChecked(message.annotations.done)
        actions["action"].setChecked(message.annotations.action is True)
        actions["not_action"].setChecked(message.annotations.action is False)
        text, tone = _format_due_chip(message)
        self.buttons["due"].setText(text)
        set_style_property(self.buttons["due"], "tone", tone)
        self.explanation_panel.setVisible(actions["why"].isChecked())
        if actions["why"].isChecked():
            self.explanation_panel.request_explanation(message.id)

    def _show_context_menu(self, point: QPoint) -> None:
        menu = self._actions.create_menu(self, "copy", "reply", "summarise", "original")
        if url := self.thread_view.get_url_at(point):
            menu.addAction("Copy the link", lambda: QGuiApplication.clipboard().setText(url))
        show_popup_menu(menu, self.thread_view.viewport(), point)


def _format_due_chip(message: StoredMessage) -> tuple[str, str]:
    """Return the due date button's text, and its "tone" property for the style sheet."""
    if not (due := message.due):
        return "Due date", ""
    if not message.is_open:
        return f"Due {formatters.format_date(due)}", ""
    return formatters.format_due_date(due), "overdue" if formatters.is_overdue(due) else "due"


def _format_decision(decision: Decision) -> str:
    return (
        _REASON_TEXTS.get(decision.reason) or f"{formatters.format_percent(decision.score)} likely"
    )
