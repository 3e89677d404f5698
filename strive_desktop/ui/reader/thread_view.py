"""The widget that displays a thread and selects its sentences."""

from collections.abc import Callable

from PySide6.QtCore import QPoint, Qt, QUrl, Signal
from PySide6.QtGui import (
    QColor,
    QLinearGradient,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QTextCursor,
    QTextOption,
)
from PySide6.QtWidgets import QTextBrowser, QToolTip

from strive_desktop.mail.message import Span
from strive_desktop.services.library import Library
from strive_desktop.services.queries import StoredMessage
from strive_desktop.ui import formatters, theme
from strive_desktop.ui.reader import decorations
from strive_desktop.ui.reader.body_renderer import find_sentence_at
from strive_desktop.ui.reader.thread_document import MessageSpan, ThreadDocument
from strive_desktop.ui.reader.thread_renderer import RendererCallbacks, ThreadRenderer
from strive_desktop.ui.reader.thread_state import ThreadViewState
from strive_desktop.ui.widgets import escape_tooltip

_MARGIN = 24
_MAX_TEXT_WIDTH = 760  # longer lines are hard to read
_FADE_WIDTH = 54


class ThreadView(QTextBrowser):
    link_clicked = Signal(str)
    attachment_clicked = Signal(int, int)
    hint_changed = Signal(str)

    def __init__(self, library: Library) -> None:
        super().__init__()
        self.zoom = 1.0
        self.thread_state: ThreadViewState | None = None
        self.expanded_messages: dict[int, StoredMessage] = {}  # by id
        self.thread_document = ThreadDocument(self.zoom, self)
        self._library = library
        self._loaded_version: object = None
        self._rendered_content: object = None  # detects a reload that changes nothing
        self._expand_callbacks: list[Callable[[], object]] = []
        self._last_selection: MessageSpan | None = None
        self.setAccessibleName("Thread")
        self.setOpenLinks(False)
        self.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.anchorClicked.connect(self._activate_anchor)
        self.highlighted.connect(self._show_anchor_hint)
        self.horizontalScrollBar().valueChanged.connect(
            lambda: self.horizontalScrollBar().setValue(0)
        )

    def show_thread(self, thread_state: ThreadViewState | None) -> None:
        self.thread_state = thread_state
        self._rendered_content = None
        self._last_selection = None
        self.clear_selection()
        self.reload_thread()
        if thread_state and (message := self.expanded_messages.get(thread_state.message_id)):
            self._scroll_to_message(message, thread_state)

    def reload_thread(self) -> None:
        """Reload from the library, preserving the scroll position and the selection."""
        thread_state = self.thread_state
        if (
            self._rendered_content
            and thread_state
            and thread_state.get_version(self._library) == self._loaded_version
        ):
            return
        entries = thread_state.load_entries(self._library) if thread_state else []
        self._loaded_version = thread_state and thread_state.get_version(self._library)
        self.expanded_messages = {
            entry.id: entry for entry in entries if isinstance(entry, StoredMessage)
        }
        content = (
            [entry if isinstance(entry, int) else entry.id for entry in entries],
            [
                ([highlight.span for highlight in message.highlights], message.annotations.spans)
                for message in self.expanded_messages.values()
            ],
        )
        if content == self._rendered_content:
            return
        self._rendered_content = content
        old_document = self.thread_document
        selection = self.get_selected_span()
        scroll_offset = self.verticalScrollBar().value()
        self.thread_document = ThreadDocument(self.zoom, self)
        if thread_state:
            callbacks = RendererCallbacks(
                self.link_clicked.emit, self.attachment_clicked.emit, self.rebuild_document
            )
            renderer = ThreadRenderer(self.thread_document, thread_state, callbacks)
            renderer.render_entries(entries)
            self.thread_document.append_block(16)
            self._expand_callbacks = renderer.expand_callbacks
        self.setDocument(self.thread_document)
        old_document.deleteLater()
        if selection:
            self.select_span(selection)
        if scroll_offset:
            self.thread_document.size()  # forces layout, which sets the scroll bar's range
        self.verticalScrollBar().setValue(scroll_offset)

    def rebuild_document(self) -> None:
        self._rendered_content = None
        self.reload_thread()

    def expand_all(self) -> None:
        for callback in self._expand_callbacks:
            callback()
        self.rebuild_document()

    def get_selected_span(self) -> MessageSpan | None:
        cursor = self.textCursor()
        if not cursor.hasSelection() or self.document() is not self.thread_document:
            return None
        return self.thread_document.map_to_message_span(
            cursor.selectionStart(), cursor.selectionEnd()
        )

    def select_span(self, message_span: MessageSpan) -> None:
        self._last_selection = message_span
        if self.thread_state and not self.thread_document.map_to_cursor(message_span):
            self.thread_state.unfold_text(message_span.message_id, message_span.span.start)
            self.clear_selection()
            self.rebuild_document()
        if cursor := self.thread_document.map_to_cursor(message_span):
            self.setTextCursor(cursor)

    def clear_selection(self) -> None:
        cursor = self.textCursor()
        if cursor.hasSelection():
            scroll_offset = self.verticalScrollBar().value()
            cursor.clearSelection()
            self.setTextCursor(cursor)
            self.verticalScrollBar().setValue(scroll_offset)

    def select_adjacent_sentence(self, direction: int) -> None:
        """Select the next sentence if `direction` is 1, or the previous one if it is -1."""
        if not (self.thread_state and self.expanded_messages):
            return
        message_ids = list(self.expanded_messages)
        sentences = [
            (index, span)
            for index, message_id in enumerate(message_ids)
            for span in self.expanded_messages[message_id].sentences
        ]
        selection = self.get_selected_span() or self._last_selection
        if selection and selection.message_id in message_ids:
            current = (message_ids.index(selection.message_id), selection.span)
        else:
            current = (
                message_ids.index(self.thread_state.message_id) + (direction < 0),
                Span(-1, -1),
            )
        candidates = [
            candidate
            for candidate in sentences
            if (candidate > current if direction > 0 else candidate < current)
        ]
        if candidates:
            message_index, span = min(candidates) if direction > 0 else max(candidates)
            self.select_span(MessageSpan(message_ids[message_index], span))

    def scroll_pages(self, page_count: int) -> None:
        scroll_bar = self.verticalScrollBar()
        scroll_bar.setValue(scroll_bar.value() + round(0.9 * page_count * scroll_bar.pageStep()))

    def get_url_at(self, point: QPoint) -> str:
        anchor = self.thread_document.get_anchor(self.anchorAt(point))
        return anchor.url if anchor else ""

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        is_on_anchor = bool(self.anchorAt(point))
        super().mouseReleaseEvent(event)
        is_click = (
            event.button() == Qt.MouseButton.LeftButton and not self.textCursor().hasSelection()
        )
        if is_click and not is_on_anchor and (sentence := self._find_sentence_at(point)):
            self.select_span(sentence)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        layout = self.thread_document.documentLayout()
        scroll_offset = self.verticalScrollBar().value()
        block = self.cursorForPosition(QPoint(0, -40)).block()
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            while block.isValid():
                rect = layout.blockBoundingRect(block).translated(0, -scroll_offset)
                if rect.top() > self.height() + 40:
                    break
                if decoration := self.thread_document.decorations.get(block.blockNumber()):
                    decorations.draw_decoration(painter, self.thread_document, rect, decoration)
                elif block.blockFormat().nonBreakableLines():
                    self._draw_edge_fade(painter, round(rect.top()), round(rect.height()))
                block = block.next()

    def resizeEvent(self, event: QResizeEvent) -> None:
        right_margin = max(
            self.width() - round(_MAX_TEXT_WIDTH * self.zoom) - _MARGIN, _MARGIN - 10
        )
        if self.viewportMargins().right() != right_margin:
            self.setViewportMargins(_MARGIN, 0, right_margin, 0)
        super().resizeEvent(event)

    def _draw_edge_fade(self, painter: QPainter, top: int, height: int) -> None:
        """Fade out the right edge of a collapsed message's unwrapped preview."""
        left = self.viewport().width() - _FADE_WIDTH
        background = QColor(theme.get_colours().surface)
        gradient = QLinearGradient(left, 0, left + _FADE_WIDTH, 0)
        gradient.setColorAt(1, background)
        background.setAlpha(0)
        gradient.setColorAt(0, background)
        painter.fillRect(left, top, _FADE_WIDTH, height, gradient)

    def _find_sentence_at(self, point: QPoint) -> MessageSpan | None:
        document_point = point + QPoint(0, self.verticalScrollBar().value())
        position = self.thread_document.documentLayout().hitTest(
            document_point, Qt.HitTestAccuracy.ExactHit
        )
        if position < 0 or not (
            hit := self.thread_document.map_to_message_span(position, position + 3)
        ):
            return None
        message, offset = self.expanded_messages[hit.message_id], hit.span.start
        preferred_spans = [highlight.span for highlight in message.highlights]
        preferred_spans += [
            span for span, _ in message.annotations.locate_span_labels(message.text)
        ]
        hit_spans = (span for span in preferred_spans if span.start <= offset < span.end)
        span = next(hit_spans, None) or find_sentence_at(message, offset)
        return span and MessageSpan(message.id, span)

    def _scroll_to_message(self, message: StoredMessage, thread_state: ThreadViewState) -> None:
        """Scroll, if necessary, to the heading of `message` and to its first required span."""
        scroll_bar, viewport_height = self.verticalScrollBar(), self.viewport().height()
        scroll_bar.setValue(0)
        heading_cursor = QTextCursor(self.thread_document)
        heading_cursor.setPosition(self.thread_document.heading_positions[message.id])
        required_spans = thread_state.get_required_spans(message)
        target_span = required_spans[0] if required_spans else None
        target_cursor = (
            target_span and self.thread_document.map_to_cursor(MessageSpan(message.id, target_span))
        ) or heading_cursor
        top = self.cursorRect(heading_cursor).top()
        bottom = self.cursorRect(target_cursor).bottom()
        if top > viewport_height / 2 or bottom > viewport_height - 40:
            self.thread_document.size()
            scroll_bar.setValue(max(top - 12, bottom - viewport_height * 2 // 3))

    def _activate_anchor(self, href: QUrl) -> None:
        if anchor := self.thread_document.get_anchor(href.toString()):
            self.clear_selection()
            anchor.on_activate()

    def _show_anchor_hint(self, href: QUrl) -> None:
        anchor = self.thread_document.get_anchor(href.toString())
        self.hint_changed.emit(formatters.truncate_line(anchor.hint, 300) if anchor else "")
        if anchor and anchor.url:
            QToolTip.showText(
                self.cursor().pos(), escape_tooltip(formatters.truncate_line(anchor.url, 300)), self
            )
        else:
            QToolTip.hideText()
