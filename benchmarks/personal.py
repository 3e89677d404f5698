"""Evaluate the personal model on simulated users, and print the tables of docs/personal-model.md.

python -m benchmarks.personal SPAMASSASSIN_DIRECTORY [--plots docs/images]
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import batched
from pathlib import Path
from random import Random

import numpy as np
from sklearn.metrics import accuracy_score, roc_auc_score

from benchmarks.personal_users import (
    GroupScenario,
    SimulatedMailbox,
    add_biased_groups,
    assign_random_senders,
    generate_scenarios,
    load_newsletters,
    load_test_examples,
    replace_document_fields,
)
from strive_desktop.evaluation.svg_chart import ChartAxis, render_line_chart
from strive_desktop.ranking.combiner import Floats
from strive_desktop.ranking.document import Example
from strive_desktop.ranking.ensemble import RowIndices, split_by_thread
from strive_desktop.ranking.personal.model import PersonalModel
from strive_desktop.ranking.starter import Starter

_TEST_SPLIT_INDEX = 1  # the half of the scenarios on which no constant was tuned
_LEARNING_CURVE_LABEL_COUNTS = (0, 5, 20, 100, 500)
_ACTIVE_LEARNING_LABEL_COUNTS = (0, 10, 20, 30, 40, 60, 80, 120, 160, 240, 320)
_QUERIES_PER_ROUND = 10

LIBRARY_TRANSFORMS: dict[str, Callable[[Example], Example]] = {
    "Ordinary": lambda example: example,
    "One sender": lambda example: replace_document_fields(example, sender="all@example.org"),
    "One domain": lambda example: replace_document_fields(
        example, sender=example.document.sender.replace("@", ".") + "@example.org"
    ),
    "No subjects": lambda example: replace_document_fields(example, subject=""),
}


def compute_auc_change(mailbox: SimulatedMailbox, scores: Floats, rows: RowIndices) -> float:
    """Return the AUC of `scores` minus the starter's AUC, both on `rows`."""
    labels = mailbox.labels[rows]
    starter_auc = roc_auc_score(labels, mailbox.starter_scores[rows])
    return float(roc_auc_score(labels, scores[rows]) - starter_auc)


def report_group_corrections(
    starter: Starter, scenarios: Sequence[GroupScenario], random: Random
) -> Iterator[str]:
    """Yield a table of the effect of labelling ten of the starter's errors in one group."""
    yield "| Library | Group | Users | Errors fixed | Users at 80% | AUC of other mail | At worst |"
    for library, transform in LIBRARY_TRANSFORMS.items():
        results_by_type = defaultdict(list)
        for group_type, group, others in scenarios:
            if library == "One sender" and group_type == "Sender":
                continue
            mailbox = SimulatedMailbox(starter, [transform(example) for example in others + group])
            group_errors = np.flatnonzero(mailbox.is_starter_error[len(others) :])
            error_rows = (len(others) + group_errors).tolist()
            if len(error_rows) < 15:
                continue  # too few errors would remain for testing
            random.shuffle(error_rows)
            scores, test_rows = mailbox.fit_predict(error_rows[:10]), error_rows[10:]
            fixed_rate = accuracy_score(mailbox.labels[test_rows], scores[test_rows] >= 0.5)
            result = fixed_rate, compute_auc_change(mailbox, scores, np.arange(len(others)))
            results_by_type[group_type if library == "Ordinary" else "All"].append(result)
        for group_type, results in results_by_type.items():
            fixed_rates, auc_changes = np.transpose(results)
            yield (
                f"| {library} | {group_type} | {len(results)} | {fixed_rates.mean():.0%} "
                f"| {(fixed_rates >= 0.8).sum()} "
                f"| {auc_changes.mean():+.4f} | {auc_changes.min():+.4f} |"
            )


def report_selection_bias(mailbox: SimulatedMailbox, seeds: range) -> Iterator[str]:
    """Yield a table of the AUC change on unlabelled mail under each labelling policy."""
    label_counts, all_rows = (1, 10, 100, 300), np.ones(len(mailbox.labels), bool)
    masks_by_policy = {
        "At random": all_rows,
        "One in ten wrong": all_rows,
        "Actions only": mailbox.labels,
        "Non-actions only": ~mailbox.labels,
        "Errors only": mailbox.is_starter_error,
        "False positives only": mailbox.is_starter_error & ~mailbox.labels,
    }
    yield f"| Labels | {' | '.join(map(str, label_counts))} |"
    for policy, mask in masks_by_policy.items():
        cells = []
        for label_count in label_counts:
            changes = []
            for seed in seeds if label_count < mask.sum() else ():
                rows = Random(seed).sample(np.flatnonzero(mask).tolist(), label_count)
                scores = mailbox.fit_predict(rows, rows[::10] if "wrong" in policy else ())
                test_rows = np.setdiff1d(np.arange(len(scores)), rows)
                changes.append(compute_auc_change(mailbox, scores, test_rows))
            cells.append(f"{np.mean(changes):+.4f} ({min(changes):+.4f})" if changes else "")
        yield f"| {policy} | {' | '.join(cells)} |"


def split_train_test(mailbox: SimulatedMailbox, seed: int) -> tuple[list[int], RowIndices]:
    """Return the shuffled rows that the user may label, and a third of the threads for testing."""
    folds = split_by_thread([example.thread for example in mailbox.examples], mailbox.labels, 3)
    train_rows, test_rows = folds[seed % len(folds)]
    return Random(seed).sample(train_rows.tolist(), len(train_rows)), test_rows


def compute_learning_curve(
    mailbox: SimulatedMailbox, seed: int, label_counts: Sequence[int], use_active_learning: bool
) -> list[float]:
    """Return the test AUC after each of `label_counts` labels."""
    train_rows, test_rows = split_train_test(mailbox, seed)
    if use_active_learning:
        candidate_rows, train_rows = train_rows, []
        while len(train_rows) < max(label_counts):
            train_rows += mailbox.suggest_rows(train_rows, candidate_rows, _QUERIES_PER_ROUND)
    return [
        roc_auc_score(mailbox.labels[test_rows], mailbox.fit_predict(train_rows[:count])[test_rows])
        for count in label_counts
    ]


def report_learning_curves(
    curves: dict[str, Floats], label_counts: Sequence[int], plot_path: Path | None
) -> Iterator[str]:
    """Yield a table of `curves`, and write their chart to `plot_path` if it is given."""
    yield f"| Labels | {' | '.join(map(str, label_counts))} |"
    for name, aucs in curves.items():
        yield f"| {name} | {' | '.join(f'{auc:.3f}' for auc in aucs)} |"
    if plot_path:
        min_tick = int(min(aucs.min() for aucs in curves.values()) * 20)
        x_axis = ChartAxis("Labels", label_counts)
        y_axis = ChartAxis("AUC", [tick / 20 for tick in range(min_tick, 21)])
        lines = {name: (label_counts, aucs.tolist()) for name, aucs in curves.items()}
        chart = render_line_chart("AUC on mail that has no label", x_axis, y_axis, lines)
        plot_path.write_text(chart, "utf-8")


def report_label_efficiency(active_aucs: Floats, random_aucs: Floats) -> Iterator[str]:
    """Yield how many labels active learning needs to reach the AUC of random sampling."""
    label_counts, monotonic_aucs = _ACTIVE_LEARNING_LABEL_COUNTS, np.maximum.accumulate(active_aucs)
    for random_count in (40, 80, 160):
        target_auc = random_aucs[label_counts.index(random_count)]
        active_count = np.interp(target_auc, monotonic_aucs, label_counts)
        yield f"Teach matches {random_count} random labels with {active_count:.0f}."


def report_timings(mailbox: SimulatedMailbox) -> Iterator[str]:
    background = (mailbox.records * 2)[:2000]
    for label_count in (10, 500, 10_000):
        examples = Random(0).choices(mailbox.examples, k=label_count)
        start_time = time.process_time()
        model = PersonalModel.fit(mailbox.starter, examples, background)
        fit_end_time = time.process_time()
        for records in batched(background, 400, strict=False):
            model.predict(records)
        seconds_per_message = (time.process_time() - fit_end_time) / len(background)
        yield (
            f"{label_count} labels: fit in {fit_end_time - start_time:.2f} s, "
            f"{seconds_per_message * 1e6:.0f} µs a message."
        )


def print_report(lines: Iterator[str]) -> None:
    print(*lines, sep="\n", end="\n\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spamassassin", type=Path, help="the directory that contains hard-ham-1")
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--plots", type=Path, help="the output directory for the charts")
    parser.add_argument("--users", type=int, default=6, help="simulated users per scenario")
    options = parser.parse_args()
    starter, seeds = Starter.load(), range(100, 100 + options.users)
    corpora, newsletters = load_test_examples(options.data), load_newsletters(options.spamassassin)
    examples = assign_random_senders(corpora["mailex"] + corpora["current"], Random(seeds[0]))
    all_examples = examples + assign_random_senders(corpora["parakweet"], Random(seeds[0]))

    def compute_mean_curve(
        mailboxes: list[SimulatedMailbox],
        label_counts: Sequence[int],
        use_active_learning: bool = False,
    ) -> Floats:
        curves = [
            compute_learning_curve(mailbox, seed, label_counts, use_active_learning)
            for mailbox, seed in zip(mailboxes, seeds, strict=True)
        ]
        mean_curve: Floats = np.mean(curves, axis=0)
        return mean_curve

    scenarios = [
        scenario
        for seed in seeds
        for scenario in generate_scenarios(examples, newsletters, _TEST_SPLIT_INDEX, Random(seed))
    ]
    print_report(report_group_corrections(starter, scenarios, Random(seeds[0])))
    print_report(report_selection_bias(SimulatedMailbox(starter, examples), seeds))

    unbiased_mailboxes = [SimulatedMailbox(starter, all_examples)] * len(seeds)
    biased_mailboxes = [
        SimulatedMailbox(starter, add_biased_groups(all_examples, _TEST_SPLIT_INDEX, Random(seed)))
        for seed in seeds
    ]
    label_counts: Sequence[int] = _LEARNING_CURVE_LABEL_COUNTS
    curves = {
        "Agrees with the corpora": compute_mean_curve(unbiased_mailboxes, label_counts),
        "Differs on six kinds of mail": compute_mean_curve(biased_mailboxes, label_counts),
    }
    plot_path = options.plots and options.plots / "personal-learning.svg"
    print_report(report_learning_curves(curves, label_counts, plot_path))

    label_counts = _ACTIVE_LEARNING_LABEL_COUNTS
    active_aucs = compute_mean_curve(biased_mailboxes, label_counts, use_active_learning=True)
    random_aucs = compute_mean_curve(biased_mailboxes, label_counts)
    curves = {"Chosen by Teach": active_aucs, "Chosen at random": random_aucs}
    plot_path = options.plots and options.plots / "personal-teach.svg"
    print_report(report_learning_curves(curves, label_counts, plot_path))
    print_report(report_label_efficiency(active_aucs, random_aucs))
    print_report(report_timings(biased_mailboxes[0]))


if __name__ == "__main__":
    main()
