"""`strive evaluate`: the STRIVE paper's Table 1, or the second paper's ROUGE table."""

import math
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from strive_desktop.cli import ask
from strive_desktop.cli.console import (
    JsonOption,
    LibraryOption,
    open_library,
    print_json,
    print_notice,
    print_result,
)
from strive_desktop.errors import StriveError
from strive_desktop.ranking.document import Example

# Every command imports this module, so NumPy and scikit-learn must not load with it.
lazy from strive_desktop.evaluation.corpus import is_question_corpus, read_corpus
lazy from strive_desktop.evaluation.roc_plot import render_roc_plot
lazy from strive_desktop.evaluation.strive_experiment import (
    SIGNIFICANCE_LEVEL,
    MethodMetrics,
    compute_table_1,
    cross_validate,
)
lazy from strive_desktop.services.model.training import load_examples

_TABLE_LEGEND = """
Means over the folds; ± is the AUC's standard deviation. bRRA and dRRA are 1 - AUC relative to
the best base classifier, overall and in each fold. p is from a paired t-test against STRIVE.
* Its AUC is above that of every base classifier, at p < {significance_level}."""


def run_evaluation(
    corpus_path: Annotated[
        Path | None,
        typer.Argument(metavar="[CORPUS]", help="Labelled messages, or questions, as JSON Lines."),
    ] = None,
    fold_count: Annotated[
        int, typer.Option("--folds", min=2, metavar="N", help="Cross-validation folds.")
    ] = 10,
    plot_path: Annotated[
        Path, typer.Option("--plot", metavar="FILE", help="Where to save the ROC plot, as SVG.")
    ] = Path("strive-roc.svg"),
    max_words: Annotated[
        int,
        typer.Option("--words", min=1, metavar="N", help="For questions: the length of an answer."),
    ] = 100,
    as_json: JsonOption = False,
    library_directory: LibraryOption = None,
) -> None:
    """Run the papers' experiments on a corpus or, without one, on your own labels."""
    if corpus_path and is_question_corpus(corpus_path):
        ask.evaluate_questions(corpus_path, max_words, as_json)
        return
    _check_plot_path(plot_path)
    examples = read_corpus(corpus_path) if corpus_path else _load_user_examples(library_directory)
    _evaluate_ranking(examples, fold_count, plot_path, as_json)


def _check_plot_path(plot_path: Path) -> None:
    if plot_path.suffix.lower() != ".svg":
        raise StriveError(f"The plot is SVG, so its name must end in .svg: {plot_path}")
    if not plot_path.parent.is_dir():
        raise StriveError(f"There is no folder {plot_path.parent} to save the plot in.")


def _load_user_examples(library_directory: Path | None) -> list[Example]:
    with open_library(library_directory) as library:
        return load_examples(library)


def _evaluate_ranking(
    examples: Sequence[Example], fold_count: int, plot_path: Path, as_json: bool
) -> None:
    pending_predictions = cross_validate(examples, fold_count)
    print_notice(f"Cross-validating in {fold_count} folds.")
    predictions = []
    for fold_predictions in pending_predictions:
        predictions.append(fold_predictions)
        print_notice(f"Fold {len(predictions)} of {fold_count} is done.")
    table = compute_table_1(predictions)
    if as_json:
        _print_table_as_json(table)
    else:
        _print_table(table)
    plot_path.write_text(render_roc_plot(predictions, table), encoding="utf-8")
    print_notice(f"Saved the ROC plot to {plot_path}.")


def _is_nan(value: object) -> bool:
    return isinstance(value, float) and math.isnan(value)


def _print_table_as_json(table: Sequence[MethodMetrics]) -> None:
    for row in table:
        print_json({key: None if _is_nan(value) else value for key, value in asdict(row).items()})


def _print_table(table: Sequence[MethodMetrics]) -> None:
    _print_row("", "F1", "AUC", "±", "bRRA", "dRRA", "p(F1)", "p(AUC)")
    for row in table:
        _print_row(
            row.method + " *" * row.beats_every_base,
            *(f"{value:.4f}" for value in (row.f1, row.auc, row.auc_deviation)),
            *("n/a" if _is_nan(ratio) else f"{ratio:.2f}" for ratio in (row.brra, row.drra)),
            *("<0.001" if p < 0.001 else f"{p:.3f}" for p in (row.p_f1, row.p_auc)),
        )
    print_result(_TABLE_LEGEND.format(significance_level=SIGNIFICANCE_LEVEL))


def _print_row(method: str, *cells: str) -> None:
    print_result(f"{method:<26}" + "".join(f"{cell:>8}" for cell in cells))
