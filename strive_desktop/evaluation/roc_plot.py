"""Figure 4 of the STRIVE paper: ROC curves, averaged over the folds."""

from collections.abc import Sequence

import numpy as np
from sklearn.metrics import roc_curve

from strive_desktop.evaluation.strive_experiment import FoldPredictions, MethodMetrics
from strive_desktop.evaluation.svg_chart import ChartAxis, render_line_chart
from strive_desktop.ranking.combiner import Floats

_RATE_TICKS = tuple(step / 5 for step in range(6))


def render_roc_plot(predictions: Sequence[FoldPredictions], table: Sequence[MethodMetrics]) -> str:
    """Return an SVG plot of both metaclassifiers and the two best base classifiers in `table`."""
    *base_rows, stacking_row, striving_row = table
    best_base_rows = sorted(base_rows, key=lambda row: -row.auc)[:2]
    return render_line_chart(
        f"ROC curves, averaged over {len(predictions)} folds",
        ChartAxis("False positive rate", _RATE_TICKS),
        ChartAxis("True positive rate", _RATE_TICKS),
        {
            f"{row.method}: AUC {row.auc:.3f}": compute_mean_roc(predictions, row.method)
            for row in (striving_row, stacking_row, *best_base_rows)
        },
    )


def compute_mean_roc(predictions: Sequence[FoldPredictions], method: str) -> tuple[Floats, Floats]:
    """Return a grid of false positive rates, and the mean true positive rate of `method` on it."""
    grid = np.linspace(0, 1, 101)
    curves = []
    for labels, log_odds in predictions:
        false_positive_rates, true_positive_rates, _ = roc_curve(labels, log_odds[method])
        curves.append(np.interp(grid, false_positive_rates, true_positive_rates))
    return np.append(0, grid), np.append(0, np.mean(curves, axis=0))
