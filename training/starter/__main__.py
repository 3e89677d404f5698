"""Rebuilds the starter ranker, and prints the figures of docs/model-card.md."""

import argparse
from pathlib import Path

import numpy as np

from strive_desktop.bundled import STARTER_MODEL
from strive_desktop.ranking.starter import Starter
from training.starter.combiners import fit_combiners
from training.starter.labelled import load_hard_ham, load_labelled_samples, load_list_posts
from training.starter.report import print_report
from training.starter.samples import save_samples
from training.starter.stages import TrainingStages
from training.starter.unlabelled import load_unlabelled_samples


def main() -> None:
    parser = argparse.ArgumentParser("python -m training.starter", description=__doc__)
    parser.add_argument(
        "spamassassin", type=Path, help="the directory that contains easy-ham-1, hard-ham-1, ..."
    )
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument(
        "--work", type=Path, default=Path("build/starter"), help="the cache of finished stages"
    )
    parser.add_argument("--output", type=Path, default=STARTER_MODEL)
    options = parser.parse_args()

    stages = TrainingStages(options.work)
    if not stages.samples_path.exists():
        labelled = load_labelled_samples(options.data)
        labelled += load_list_posts(options.spamassassin) + load_hard_ham(options.spamassassin)
        unlabelled = load_unlabelled_samples(options.data, options.spamassassin, labelled)
        options.work.mkdir(parents=True, exist_ok=True)
        save_samples(stages.samples_path, labelled + unlabelled)
    classifier_arrays = stages.build_classifier_arrays()
    combiner_arrays = fit_combiners(classifier_arrays, stages.select_history_samples())
    np.savez(options.output, allow_pickle=False, **classifier_arrays, **combiner_arrays)
    print_report(stages, Starter.load(options.output))


if __name__ == "__main__":
    main()
