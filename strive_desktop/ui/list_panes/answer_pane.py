"""Shows an answer or summary as a list of sentences, each linked to its source message."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import (
    QAbstractItemView,
    QListView,
    QListWidget,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from strive_desktop.mail.message import Span
from strive_desktop.services.library import Library
from strive_desktop.ui import formatters, painting, theme
from strive_desktop.ui.actions import ActionRegistry
from strive_desktop.ui.list_panes.base_panes import ListPane
from strive_desktop.ui.list_panes.list_model import ModelIndex
from strive_desktop.ui.widgets import create_column, create_label, create_row
from strive_desktop.ui.workspace import Workspace
lazy from strive_desktop.services.question_answering import (
    AnswerSentence,
    answer_question,
    summarize_thread,
)

_MAX_LINES = 30
_INSETS = (18, 9, -16, -9)


class AnswerPane(ListPane):
    def __init__(self, workspace: Workspace, actions: ActionRegistry) -> None:
        self.list_widget = QListWidget()
        super().__init__(self.list_widget)
        self.sentences: list[AnswerSentence] = []
        self.zoom = 1.0
        self._worker = workspace.create_read_worker()
        self._worker.failed.connect(lambda: self._show_empty_state("none", "No answer", ""))
        self._subtitle_label = create_label(object_name="muted", wrap=True)
        self.list_widget.setObjectName("rows")
        self.list_widget.setAccessibleName("Sentences")
        self.list_widget.setItemDelegate(_SentenceDelegate(self))
        self.list_widget.setMouseTracking(True)
        self.list_widget.setResizeMode(QListView.ResizeMode.Adjust)
        self.list_widget.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.list_widget.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        # Row heights depend on the viewport's width, which an automatic scroll bar would change.
        self.list_widget.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        scroll_bar = self.list_widget.verticalScrollBar()
        scroll_bar.rangeChanged.connect(lambda _, maximum: scroll_bar.setEnabled(maximum > 0))
        scroll_bar.setEnabled(False)
        self.list_widget.currentRowChanged.connect(self.current_message_changed)
        self._build_layout(
            create_column(
                create_row(self.title_label, actions.create_button("back")),
                self._subtitle_label,
                spacing=2,
            )
        )

    def show_answer(self, question: str) -> None:
        self._request_sentences(
            "Answer", formatters.truncate_line(question, 200), partial(_answer_question, question)
        )

    def show_summary(self, message_id: int, subject: str) -> None:
        self._request_sentences(
            "Summary", formatters.format_subject(subject), partial(_summarize_thread, message_id)
        )

    def set_zoom(self, zoom: float) -> None:
        self.zoom = zoom
        self.list_widget.doItemsLayout()

    def get_current_id(self) -> int | None:
        return sentence.message_id if (sentence := self._get_current_sentence()) else None

    def get_current_span(self) -> Span | None:
        return sentence.span if (sentence := self._get_current_sentence()) else None

    def move_selection(self, offset: int) -> None:
        self.list_widget.setCurrentRow(
            min(max(self.list_widget.currentRow() + offset, 0), self.list_widget.count() - 1)
        )

    def _get_current_sentence(self) -> AnswerSentence | None:
        index = self.list_widget.currentRow()
        return self.sentences[index] if 0 <= index < len(self.sentences) else None

    def _request_sentences(
        self, title: str, subtitle: str, task: Callable[[Library], list[AnswerSentence]]
    ) -> None:
        self.title_label.setText(title)
        self._subtitle_label.setText(subtitle)
        self.sentences = []
        self.list_widget.clear()
        self._show_empty_state("summary", "Reading…", "")
        self._worker.replace_tasks(task, self._show_sentences)

    def _show_sentences(self, sentences: list[AnswerSentence]) -> None:
        self.sentences = sentences
        if not sentences:
            self._show_empty_state(
                "search", "Nothing relevant", "Nothing in your mail answers that."
            )
            return
        self._show_rows()
        # The item text is for screen readers; the delegate paints the rows.
        self.list_widget.addItems(
            [f"{sentence.sender_label}: {sentence.text}" for sentence in sentences]
        )
        self.list_widget.setCurrentRow(0)


class _SentenceDelegate(QStyledItemDelegate):
    def __init__(self, pane: AnswerPane) -> None:
        super().__init__(pane)
        self._pane = pane

    def sizeHint(self, option: QStyleOptionViewItem, index: ModelIndex) -> QSize:
        font = theme.get_font(1.04 * self._pane.zoom)
        width = self._pane.list_widget.viewport().width()
        content_rect = QRect(0, 0, width, 0).adjusted(*_INSETS)
        text = self._pane.sentences[index.row()].text
        line_count = painting.layout_text(text, font, content_rect.width(), _MAX_LINES).lineCount()
        return QSize(
            width, (line_count + 1) * painting.get_line_height(font) + 3 - content_rect.height()
        )

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        colours = theme.get_colours()
        zoom = self._pane.zoom
        sentence = self._pane.sentences[index.row()]
        font, content_rect = theme.get_font(1.04 * zoom), option.rect.adjusted(*_INSETS)
        painter.save()
        painting.draw_row_background(painter, option, option.rect.adjusted(8, 1, -6, -1))
        painting.draw_text(
            painter, content_rect, sentence.text, font, colours.text, max_lines=_MAX_LINES
        )
        content_rect.setTop(content_rect.bottom() - painting.get_line_height(font) + 3)
        sender = formatters.truncate_line(sentence.sender_label, 50)
        attribution = f"{sender} · {formatters.format_short_timestamp(sentence.date.timestamp())}"
        painting.draw_text(
            painter,
            content_rect,
            attribution,
            theme.get_font(0.9 * zoom, theme.MEDIUM),
            colours.accent,
        )
        painter.restore()


# These wrappers resolve the lazy imports on the worker thread. Passing a lazy name to `partial`
# would import its module on the main thread.
def _answer_question(question: str, library: Library) -> list[AnswerSentence]:
    return answer_question(library, question)


def _summarize_thread(message_id: int, library: Library) -> list[AnswerSentence]:
    return summarize_thread(library, message_id)
