"""Shows the label counts, and the quality of the personal model against the starter."""

import math
from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLayout, QListWidget, QWidget

from strive_desktop.services import job_registry, queries
from strive_desktop.services.formatting import format_count
from strive_desktop.services.model import model_status
from strive_desktop.ui import formatters, theme
from strive_desktop.ui.actions import ActionRegistry
from strive_desktop.ui.dialogs.base import show_confirmation_dialog
from strive_desktop.ui.model_page.chart import LineChart, LineChartAxis
from strive_desktop.ui.widgets import (
    STRETCH,
    LayoutItem,
    ScrollPage,
    create_button,
    create_column,
    create_label,
    create_panel,
    create_row,
)
from strive_desktop.ui.workspace import Workspace
lazy from strive_desktop.services.model.quality_report import (
    MIN_LABELS_PER_CLASS,
    QualityReport,
    RocResult,
    SuspectLabel,
)

_RATE_TICKS = {n / 4: f"{n / 4:.0%}" for n in range(5)}


class ModelPage(ScrollPage):
    review_requested = Signal(int)

    def __init__(self, workspace: Workspace, actions: ActionRegistry) -> None:
        super().__init__()
        self.setObjectName("pane")
        self.setAccessibleName("Model")
        self.report: QualityReport | None = None
        self._workspace, self._actions = workspace, actions
        self._job_runner = workspace.create_job_runner()
        self._job_runner.became_idle.connect(self._on_runner_idle)
        self._report_revision: int | None = None  # the label revision last evaluated
        self._rendered_state: object = None

    def refresh(self) -> None:
        status = model_status.get_learning_status(self._workspace.library)
        if status.label_revision != self._report_revision and not self._job_runner.is_busy:
            self._report_revision = status.label_revision
            self._job_runner.start_job(job_registry.build_quality_report, self._set_report)
        state = (self.report, self._job_runner.is_busy, status.is_paused)
        if state != self._rendered_state:
            self._rendered_state = state
            self._rebuild_content(is_paused=status.is_paused)

    def _set_report(self, report: QualityReport) -> None:
        self.report = report

    def _on_runner_idle(self) -> None:
        if self.isVisible():
            self.refresh()

    def _rebuild_content(self, is_paused: bool) -> None:
        resume_button = create_button(
            "Learn from my labels again", self._workspace.background_jobs.retrain_model, "primary"
        )
        description = (
            "Learning is paused, and the starter model ranks your mail."
            if is_paused
            else "Strive begins with a starter model, and each label makes it more your own."
        )
        busy_label = create_label(
            "Checking it against your labels…" * self._job_runner.is_busy, "muted"
        )
        button_row = create_row(
            self._actions.create_button("export_labels", "Export labels…", ""),
            self._actions.create_button("import_labels", "Import labels…", ""),
            STRETCH,
            resume_button
            if is_paused
            else create_button("Reset to the starter…", self._confirm_reset),
        )
        self.set_content(
            create_column(
                create_row(
                    create_label("Model", scale=1.35, weight=theme.BOLD), STRETCH, busy_label
                ),
                create_label(description, "muted", wrap=True),
                *(self._create_report_items(self.report) if self.report else ()),
                button_row,
                STRETCH,
                spacing=12,
                margins=(28, 14, 28, 24),
            )
        )

    def _create_report_items(self, report: QualityReport) -> list[LayoutItem]:
        label_count = report.action_count + report.non_action_count
        starter, personal = report.starter, report.personal
        breakdown = f"{report.action_count:,} action, {report.non_action_count:,} not"
        breakdown += f"; {format_count(report.sentence_count, 'sentence')}" * bool(
            report.sentence_count
        )
        count_card = _create_metric_card("Your labels", f"{label_count:,}", breakdown)
        if not (starter and personal):
            return [_create_card_row(count_card), self._create_too_few_labels_card()]
        auc_explanation = (
            "AUC is the chance that a message you called an action ranks above one that you did "
            "not. Each message was scored by a model that saw no label from its thread. "
            "Teach picks the hardest mail, so its labels tend to lower both figures."
        )
        return [
            _create_card_row(
                count_card,
                _create_metric_card(
                    "Starter model", f"{starter.auc:.3f}", "AUC on your labels (dashed)"
                ),
                _create_metric_card(
                    "Your model", f"{personal.auc:.3f}", "AUC, out of fold (solid)"
                ),
            ),
            _create_card_row(
                _create_roc_card(starter, personal), _create_learning_curve_card(report, starter)
            ),
            create_label(auc_explanation, "muted", 0.92, wrap=True),
            self._create_suspect_labels_card(report.suspect_labels),
        ]

    def _create_too_few_labels_card(self) -> QWidget:
        text = (
            f"Strive already uses every label. To measure fairly how much they help, it needs "
            f"{MIN_LABELS_PER_CLASS} actions and {MIN_LABELS_PER_CLASS} that are not."
        )
        teach_button = create_button("Teach Strive", self._actions["go:teach"].trigger, "primary")
        return _create_card(
            "Too few labels yet",
            create_label(text, "muted", wrap=True),
            create_row(teach_button, STRETCH),
        )

    def _create_suspect_labels_card(self, suspects: Sequence[SuspectLabel]) -> QWidget:
        entries = [
            (suspect, summary)
            for suspect in suspects
            if (summary := queries.load_summary(self._workspace.library, suspect.message))
        ]
        if not entries:
            return _create_card(
                "Labels to review", create_label("None of your labels looks like a slip.", "muted")
            )
        list_widget = QListWidget()
        list_widget.setObjectName("plain")
        list_widget.setAccessibleName("Labels to review")
        list_widget.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        list_widget.addItems(
            [
                f"You said {'action' if suspect.label else 'not an action'}, it says "
                f"{formatters.format_percent(suspect.score)}   ·   "
                f"{formatters.truncate_line(summary.sender, 40)}: "
                f"{formatters.format_subject(summary.subject)}"
                for suspect, summary in entries
            ]
        )
        list_widget.setFixedHeight(min(len(entries), 8) * (list_widget.fontMetrics().height() + 16))
        for signal in (list_widget.clicked, list_widget.activated):
            signal.connect(
                lambda index: self.review_requested.emit(entries[index.row()][0].message)
            )
        note = create_label("The model disagrees most with these. Open one to check it.", "muted")
        return _create_card("Labels to review", note, list_widget)

    def _confirm_reset(self) -> None:
        text = (
            "Your labels are kept, and still override scores. Learning pauses until you resume it."
        )
        show_confirmation_dialog(
            self,
            "Go back to the starter model?",
            text,
            "Reset",
            self._workspace.background_jobs.reset_model,
        )


def _create_card(title: str, *items: LayoutItem) -> QWidget:
    heading = create_label(title, weight=theme.BOLD)
    return create_panel(create_column(heading, *items, margins=(18, 14, 18, 14)), "card")


def _create_metric_card(title: str, value: str, note: str) -> QWidget:
    return _create_card(
        title,
        create_label(value, scale=2.1, weight=theme.MEDIUM),
        create_label(note, "muted", wrap=True),
    )


def _create_card_row(*cards: QWidget) -> QLayout:
    layout = create_row(*cards, spacing=12)
    for card in cards:
        layout.setStretchFactor(card, 1)
    return layout


def _create_roc_card(starter: RocResult, personal: RocResult) -> QWidget:
    axes = (
        LineChartAxis("Other mail let through", _RATE_TICKS),
        LineChartAxis("Actions found", _RATE_TICKS),
    )
    return _create_card("ROC curve", LineChart(*axes, personal.roc, starter.roc))


def _create_learning_curve_card(report: QualityReport, starter: RocResult) -> QWidget:
    curve = report.learning_curve
    min_auc = min(math.floor(10 * min(point.auc for point in curve)), 9) / 10
    x_axis = LineChartAxis(
        "Labels learned from", {i: f"{point.label_count:,}" for i, point in enumerate(curve)}
    )
    y_axis = LineChartAxis(
        "AUC", {value: f"{value:.2f}" for value in (min_auc, (min_auc + 1) / 2, 1)}
    )
    personal_points = [(i, point.auc) for i, point in enumerate(curve)]
    return _create_card(
        "Learning curve",
        LineChart(x_axis, y_axis, personal_points, [(i, starter.auc) for i in x_axis.ticks]),
    )
