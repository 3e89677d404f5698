"""Loads a library's current model, and scores its messages with it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import batched

from strive_desktop.bundled import get_starter_version
from strive_desktop.errors import StriveError
from strive_desktop.ranking.document import Prediction
from strive_desktop.ranking.personal.model import PersonalModel
from strive_desktop.ranking.starter import Starter
from strive_desktop.services import message_state
from strive_desktop.services.model.documents import build_stored_document
from strive_desktop.services.progress import Progress, ProgressCallback, Stage, ignore_progress
from strive_desktop.storage import messages, scores
from strive_desktop.storage.database import Library
from strive_desktop.storage.scores import StoredModel

_BATCH_SIZE = 400
_INITIAL_LABEL_REVISION = 0

get_starter = cache(Starter.load)


@dataclass(frozen=True)
class Ranker:
    model: StoredModel
    starter: Starter
    personal: PersonalModel | None

    def predict(self, feature_records: Sequence[bytes]) -> list[Prediction]:
        return (self.personal or self.starter).predict(feature_records)


def load_current_ranker(library: Library) -> Ranker:
    """Return the library's model, first installing the starter if the stored one is unusable.

    The starter is installed with the initial label revision, so that any labels are trained again.
    """
    starter = get_starter()
    with library.transaction():
        model = scores.get_current_model(library)
        if model and model.starter_version == get_starter_version():
            weights = scores.get_personal_weights(library, model)
            with suppress(StriveError):  # the weights are corrupt
                personal = PersonalModel.from_bytes(starter, weights) if weights else None
                return Ranker(model, starter, personal)
        model = scores.install_model(library, get_starter_version(), _INITIAL_LABEL_REVISION)
        return Ranker(model, starter, None)


def load_feature_records(
    library: Library, model: StoredModel, ids: Sequence[int]
) -> dict[int, bytes]:
    """Return the feature records of the `ids` that exist, in order, extracting any not cached."""
    records = scores.get_feature_records(library, model, ids)
    if uncached := messages.load_messages(library, [i for i in ids if i not in records]):
        extracted = get_starter().extract_features(list(map(build_stored_document, uncached)))
        new_records = dict(zip((message.id for message in uncached), extracted, strict=True))
        with library.transaction():
            scores.save_feature_records(library, model, new_records)
        records |= new_records
    return {i: records[i] for i in ids if i in records}


def rescore_messages(
    library: Library,
    priority_ids: Sequence[int] = (),
    on_progress: ProgressCallback = ignore_progress,
) -> None:
    """Replace every stale score, those of `priority_ids` first. An interrupted run resumes."""
    library.enable_bulk_writes()
    while stale_ids := scores.get_stale_ids(
        library, (ranker := load_current_ranker(library)).model
    ):
        first_batch = tuple(set(priority_ids).intersection(stale_ids))
        other_ids = sorted(set(stale_ids).difference(first_batch), reverse=True)
        scored_count = 0
        for batch in filter(None, [first_batch, *batched(other_ids, _BATCH_SIZE, strict=False)]):
            if scores.get_current_model(library) != ranker.model:
                break  # another process has installed a newer model
            records = load_feature_records(library, ranker.model, batch)
            predictions = dict(zip(records, ranker.predict(list(records.values())), strict=True))
            message_state.save_predictions(library, ranker.model, predictions)
            scored_count += len(batch)
            on_progress(Progress(Stage.SCORING, scored_count / len(stale_ids), scored_count))
