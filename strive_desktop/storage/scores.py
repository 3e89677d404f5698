"""The current model, and each message's feature record and classification."""

from array import array
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import NamedTuple, TypedDict

from strive_desktop.mail.message import Span
from strive_desktop.storage.annotations import Annotations
from strive_desktop.storage.database import Library
from strive_desktop.storage.encoding import IN_LIST, encode_json, encode_list


class StoredModel(NamedTuple):
    id: int
    starter_version: str
    label_revision: int  # at the time of training
    label_count: int  # labelled messages that it was trained on


class StateColumns(TypedDict):
    """The columns of `messages` that hold a `ClassificationState`."""

    score: float
    label: bool | None
    verdict: bool | None
    done: bool
    snoozed: int
    due: str | None


class ScoreColumns(TypedDict):
    """The columns of `scores` that hold a `ClassificationState`."""

    asks: str
    sentence_scores: bytes


class ClassificationState(NamedTuple):
    """A message's prediction combined with the user's annotations and rules."""

    score: float
    sentence_scores: Sequence[float]
    annotations: Annotations
    override: bool | None  # whether it is an action; None where the score decides
    highlights: Sequence[tuple[Span, float, date | None]]  # span, score, due date
    due: date | None

    def to_state_columns(self) -> StateColumns:
        snoozed_until = self.annotations.snoozed_until
        return {
            "score": self.score,
            "label": self.annotations.action,
            "verdict": self.override,
            "done": self.annotations.done,
            "snoozed": int(snoozed_until.timestamp()) if snoozed_until else 0,
            "due": _format_date(self.due),
        }

    def to_score_columns(self) -> ScoreColumns:
        highlights = [(*span, score, _format_date(due)) for span, score, due in self.highlights]
        return {
            "asks": encode_json(highlights) if highlights else "[]",  # the encoder is slow to start
            "sentence_scores": array("f", self.sentence_scores).tobytes(),
        }


def get_current_model(library: Library) -> StoredModel | None:
    rows = library.fetch_rows("SELECT id, starter, revision, labels FROM models")
    return StoredModel(*rows[0]) if rows else None


def get_personal_weights(library: Library, model: StoredModel) -> bytes | None:
    weights: bytes | None = library.fetch_value(
        "SELECT personal FROM models WHERE id = ?", (model.id,)
    )
    return weights


def install_model(
    library: Library,
    starter_version: str,
    label_revision: int,
    label_count: int = 0,
    personal_weights: bytes | None = None,
) -> StoredModel:
    """Replace the current model, which makes every stored score stale."""
    with library.transaction():
        library.execute("DELETE FROM models")
        model_id = library.fetch_value(
            "INSERT INTO models (starter, revision, labels, personal) VALUES (?, ?, ?, ?)"
            " RETURNING id",
            (starter_version, label_revision, label_count, personal_weights),
        )
    return StoredModel(model_id, starter_version, label_revision, label_count)


def get_stale_ids(library: Library, model: StoredModel) -> list[int]:
    """Return the ids of the messages that a model other than `model` scored."""
    return library.fetch_column("SELECT id FROM messages WHERE model != ?", (model.id,))


def has_stale_scores(library: Library, model: StoredModel) -> bool:
    return bool(library.fetch_value("SELECT 1 FROM messages WHERE model != ? LIMIT 1", (model.id,)))


def get_feature_records(
    library: Library, model: StoredModel, ids: Iterable[int]
) -> dict[int, bytes]:
    """Return the cached feature records of `ids` that the starter of `model` extracted."""
    return dict(
        library.fetch_rows(
            f"SELECT id, reading FROM readings WHERE id {IN_LIST} AND starter = ?",
            (encode_list(ids), model.starter_version),
        )
    )


def save_feature_records(
    library: Library, model: StoredModel, records: Mapping[int, bytes]
) -> None:
    """Cache `records` by message id, skipping messages that have been deleted."""
    library.execute_many(
        "REPLACE INTO readings (id, starter, reading) SELECT id, ?, ? FROM messages WHERE id = ?",
        [(model.starter_version, record, message_id) for message_id, record in records.items()],
    )


def save_states(
    library: Library, states: Mapping[int, ClassificationState], model: StoredModel | None
) -> None:
    """Store `states` by message id. `model` made the scores, or is None if they are unchanged."""
    model_column = {"model": model.id} if model else {}
    library.update_rows(
        "messages",
        {
            message_id: {**state.to_state_columns(), **model_column}
            for message_id, state in states.items()
        },
    )
    library.update_rows(
        "scores", {message_id: state.to_score_columns() for message_id, state in states.items()}
    )


def _format_date(day: date | None) -> str | None:
    return day.isoformat() if day else None
