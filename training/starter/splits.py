"""The fixed assignment of labelled examples to the training, history and test splits."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from strive_desktop.ranking.document import Example


def split_examples(
    examples: Sequence[Example], fold_count: int
) -> tuple[list[Example], list[Example]]:
    """Return the remaining `examples`, and the first of `fold_count` folds as the held-out ones.

    Folds are grouped by thread and stratified by label. An example whose thread is "" is a group
    of its own.

    Do not change this assignment, or replace it with scikit-learn's, without retraining. The
    weights in resources/starter.npz were fitted on these splits, so any other assignment would
    evaluate them on their own training data.
    """
    rows_by_thread: defaultdict[str | int, list[int]] = defaultdict(list)
    for row, example in enumerate(examples):
        rows_by_thread[example.thread or row].append(row)
    groups = list(rows_by_thread.values())
    shuffled_groups = [groups[i] for i in np.random.default_rng(0).permutation(len(groups))]

    classes = np.array([bool(example.is_action) for example in examples], int)
    fold_class_counts = np.zeros((fold_count, 2))
    fold_indices = np.zeros(len(examples), int)
    for rows in sorted(shuffled_groups, key=len, reverse=True):
        class_counts = np.bincount(classes[rows], minlength=2)
        # Choose the fold with the fewest examples of this group's classes, then the smallest.
        fold_index = np.lexsort((fold_class_counts.sum(axis=1), fold_class_counts @ class_counts))[
            0
        ]
        fold_class_counts[fold_index] += class_counts
        fold_indices[rows] = fold_index
    return (
        [examples[row] for row in np.flatnonzero(fold_indices != 0).tolist()],
        [examples[row] for row in np.flatnonzero(fold_indices == 0).tolist()],
    )
