"""The panel that explains a message's score."""

from functools import partial

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QLayout, QWidget

from strive_desktop.services.library import Library
from strive_desktop.ui import formatters, theme
from strive_desktop.ui.painting import fill_rounded_rect
from strive_desktop.ui.widgets import (
    STRETCH,
    ElidedLabel,
    LayoutItem,
    ScrollPage,
    create_button,
    create_column,
    create_label,
    create_row,
)
from strive_desktop.ui.workspace import Workspace
lazy from strive_desktop.services.model.explanations import Explanation, explain_score

_MAX_HEIGHT = 230  # in pixels
_FULL_SCALE_LOG_ODDS = 3.0


class ExplanationPanel(ScrollPage):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setAccessibleName("Why this score")
        self.explanation: Explanation | None = None
        self._message_id: int | None = None
        self._is_detailed = False
        self.setFixedHeight(90)
        self._worker = workspace.create_read_worker()

    def request_explanation(self, message_id: int) -> None:
        if message_id != self._message_id:
            self._message_id, self.explanation = message_id, None
            self._set_items(create_label("Working it out…", "muted"))
        self._worker.replace_tasks(partial(_explain_score, message_id), self._set_explanation)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._adjust_height()

    def _adjust_height(self) -> None:
        if self.explanation and (content := self.widget()):
            self.setFixedHeight(min(content.heightForWidth(self.width() - 10), _MAX_HEIGHT))

    def _set_explanation(self, explanation: Explanation) -> None:
        if explanation != self.explanation:
            self.explanation = explanation
            self._show_explanation(explanation)

    def _show_explanation(self, explanation: Explanation) -> None:
        def toggle_details() -> None:
            self._is_detailed = not self._is_detailed
            self._show_explanation(explanation)

        toggle_button = create_button(
            "In words" if self._is_detailed else "Each classifier", toggle_details, "link"
        )
        heading = create_row(
            create_label(explanation.summary, weight=theme.BOLD, wrap=True), toggle_button
        )
        heading.setStretch(0, 1)
        self._set_items(
            heading,
            *(
                _create_detail_rows(explanation)
                if self._is_detailed
                else _create_reason_rows(explanation)
            ),
        )

    def _set_items(self, *items: LayoutItem) -> None:
        self.set_content(create_column(*items, STRETCH, spacing=7, margins=(24, 12, 18, 4)))
        self._adjust_height()


class _EffectBar(QWidget):
    """A bar that extends right for a positive effect, and left for a negative one."""

    def __init__(self, effect: float) -> None:
        super().__init__()
        self._fraction = max(min(effect / _FULL_SCALE_LOG_ODDS, 1), -1)
        self.setFixedSize(64, self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, centre, top = theme.get_colours(), self.width() / 2, self.height() / 2 - 3
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            fill_rounded_rect(painter, QRectF(0, top, self.width(), 6), colours.border, 3)
            bar = QRectF(centre, top, self._fraction * centre, 6).normalized()
            fill_rounded_rect(
                painter, bar, colours.highlight_border if self._fraction > 0 else colours.accent, 2
            )
            fill_rounded_rect(painter, QRectF(centre - 0.5, top - 2, 1, 10), colours.muted, 0)


def _create_reason_rows(explanation: Explanation) -> list[LayoutItem]:
    def create_reason_row(effect: float, text: str) -> QLayout:
        layout = create_row(
            bar := _EffectBar(effect),
            create_label(formatters.truncate_line(text, 400), wrap=True),
            spacing=12,
        )
        layout.setAlignment(bar, Qt.AlignmentFlag.AlignTop)
        return layout

    rows = [
        create_reason_row(reason.effect, f"{reason.size.capitalize()}: {reason.text}")
        for reason in explanation.reasons
    ]
    return [
        *rows,
        create_label(" ".join([explanation.agreement, *explanation.changes]), "muted", wrap=True),
    ]


def _create_detail_rows(explanation: Explanation) -> list[LayoutItem]:
    details = sorted(explanation.details, key=lambda detail: -abs(detail.effect))
    rows = [
        create_row(
            _EffectBar(detail.effect),
            ElidedLabel(detail.name),
            create_label(f"says {detail.value:.2f}, adds {detail.effect:+.2f}", "muted"),
            spacing=12,
        )
        for detail in details
    ]
    return [
        create_label(f"In log-odds, from a baseline of {explanation.baseline:+.2f}.", "muted"),
        *rows,
    ]


def _explain_score(message_id: int, library: Library) -> Explanation:
    """Run on a worker thread, where the first use of `explain_score` imports the model."""
    return explain_score(library, message_id)
