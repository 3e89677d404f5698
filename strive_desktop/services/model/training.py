"""Trains the personal model on the user's labels."""

from collections.abc import Sequence

from strive_desktop.bundled import get_starter_version
from strive_desktop.ranking.document import Example
from strive_desktop.services.model import model_status
from strive_desktop.services.progress import Progress, ProgressCallback, Stage, ignore_progress
from strive_desktop.storage import annotation_store, messages, samples, scores
from strive_desktop.storage.database import Library
from strive_desktop.storage.messages import StoredMessage
lazy from strive_desktop.ranking.personal.model import PersonalModel
lazy from strive_desktop.services.model import scoring
lazy from strive_desktop.services.model.documents import build_stored_document

_BACKGROUND_SAMPLE_SIZE = 2000


def load_examples(library: Library) -> list[Example]:
    labelled = messages.iter_messages(library, annotation_store.get_labelled_ids(library))
    return list(map(build_example, labelled))


def build_example(message: StoredMessage) -> Example:
    annotations = message.annotations
    # Positive labels sort last, so they win where several labels overlap one sentence.
    span_labels = sorted(annotations.locate_span_labels(message.text), key=lambda label: label[1])
    sentence_labels = {
        index: action and annotations.label is not False
        for span, action in span_labels
        for index, sentence in enumerate(message.sentences)
        if span.overlaps(sentence)
    }
    return Example(
        build_stored_document(message), annotations.action, sentence_labels, str(message.thread)
    )


def load_background_sample(library: Library) -> list[bytes]:
    """Return the feature records of random received mail: the unlabelled reference sample."""
    model = scoring.load_current_ranker(library).model
    ids = samples.sample_received_ids(library, _BACKGROUND_SAMPLE_SIZE)
    return list(scoring.load_feature_records(library, model, ids).values())


def retrain_model(
    library: Library,
    priority_ids: Sequence[int] = (),
    on_progress: ProgressCallback = ignore_progress,
) -> int:
    """Fit a personal model and rescore every message. Return the number of labelled messages.

    The model is installed in one transaction, so a run that fails before that changes nothing.
    """
    on_progress(Progress(Stage.TRAINING))
    # Read before the examples, so that a concurrent label triggers another run.
    label_revision = annotation_store.get_label_revision(library)
    weights = None
    if examples := load_examples(library):
        background = load_background_sample(library)
        weights = PersonalModel.fit(scoring.get_starter(), examples, background).to_bytes()
    with library.transaction():
        scores.install_model(library, get_starter_version(), label_revision, len(examples), weights)
        annotation_store.set_learning_paused(library, False)
    scoring.rescore_messages(library, priority_ids, on_progress)
    return len(examples)


def update_stale_scores(
    library: Library,
    priority_ids: Sequence[int] = (),
    on_progress: ProgressCallback = ignore_progress,
) -> None:
    """Retrain if the labels have changed, and rescore every message whose score is stale."""
    scoring.load_current_ranker(library)  # discards an unusable personal model
    if model_status.has_untrained_labels(library):
        retrain_model(library, priority_ids, on_progress)
    else:
        scoring.rescore_messages(library, priority_ids, on_progress)


def ensure_current_scores(library: Library) -> None:
    """Make all scores come from one model. If they already do, load no model."""
    if model_status.has_stale_scores(library):
        update_stale_scores(library)


def reset_model(library: Library, on_progress: ProgressCallback = ignore_progress) -> None:
    """Use the starter model until the next `retrain_model`. The labels are kept."""
    with library.transaction():
        label_revision = annotation_store.get_label_revision(library)
        scores.install_model(library, get_starter_version(), label_revision)
        annotation_store.set_learning_paused(library, True)
    scoring.rescore_messages(library, (), on_progress)
