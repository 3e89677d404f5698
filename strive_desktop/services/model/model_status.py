"""The state of a library's model, read without loading the model."""

from typing import NamedTuple

from strive_desktop.bundled import get_starter_version
from strive_desktop.storage import annotation_store, scores
from strive_desktop.storage.database import Library


class LearningStatus(NamedTuple):
    label_revision: int
    trained_label_count: int
    is_paused: bool


def get_learning_status(library: Library) -> LearningStatus:
    model = scores.get_current_model(library)
    return LearningStatus(
        annotation_store.get_label_revision(library),
        model.label_count if model else 0,
        annotation_store.is_learning_paused(library),
    )


def has_stale_scores(library: Library) -> bool:
    """Return True after an upgrade that changed the starter, or an interrupted rescoring."""
    model = scores.get_current_model(library)
    return model is not None and (
        model.starter_version != get_starter_version() or scores.has_stale_scores(library, model)
    )


def has_untrained_labels(library: Library) -> bool:
    model = scores.get_current_model(library)
    return (
        model is not None
        and model.label_revision != annotation_store.get_label_revision(library)
        and not annotation_store.is_learning_paused(library)
    )
