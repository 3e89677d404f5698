"""Selects the unlabelled messages whose labels would improve the model most."""

import numpy as np

from strive_desktop.ranking.personal.batch import RecordBatch
from strive_desktop.ranking.personal.query_strategy import select_queries
from strive_desktop.services.model import scoring
from strive_desktop.services.progress import Progress, ProgressCallback, Stage, ignore_progress
from strive_desktop.storage import samples
from strive_desktop.storage.database import Library

_RANDOM_CANDIDATE_COUNT = 1000
_NEAR_THRESHOLD_CANDIDATE_COUNT = 50  # on each side of the threshold
_MAX_LABELS = 1000


def suggest_messages(
    library: Library, count: int = 20, on_progress: ProgressCallback = ignore_progress
) -> list[int]:
    """Return the ids of up to `count` unlabelled received messages, the most informative first.

    Each call uses the labels given so far, so several small rounds are better than one large one.
    """
    on_progress(Progress(Stage.SELECTING))
    ranker = scoring.load_current_ranker(library)
    sampled_ids = samples.sample_unlabelled_ids(
        library, max(_RANDOM_CANDIDATE_COUNT, count), _NEAR_THRESHOLD_CANDIDATE_COUNT
    )
    candidate_records = scoring.load_feature_records(library, ranker.model, sampled_ids)
    labels_by_id = samples.sample_labels(library, _MAX_LABELS)
    labelled_records = scoring.load_feature_records(library, ranker.model, list(labels_by_id))

    candidates = RecordBatch.from_bytes(ranker.starter, list(candidate_records.values()))
    labelled = RecordBatch.from_bytes(ranker.starter, list(labelled_records.values()))
    labels = np.array([labels_by_id[message_id] for message_id in labelled_records], bool)
    if ranker.personal:
        log_odds = ranker.personal.predict_log_odds(candidates)
    else:
        log_odds = candidates.starter_log_odds
    rows = select_queries(candidates, log_odds, labelled, labels, count)
    candidate_ids = list(candidate_records)
    return [candidate_ids[row] for row in rows]
