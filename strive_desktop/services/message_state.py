"""Classifies stored messages, and keeps their stored state current."""

from collections.abc import Iterable, Mapping
from itertools import batched

from strive_desktop.ranking.document import Prediction
from strive_desktop.services.classification import (
    Decision,
    MessageContent,
    Rule,
    classify_message,
    decide_action,
)
from strive_desktop.storage import annotation_store, messages, scores
from strive_desktop.storage.annotations import Annotations
from strive_desktop.storage.database import Library
from strive_desktop.storage.messages import StoredMessage

_BATCH_SIZE = 500


def get_decision(
    library: Library, message: StoredMessage, annotations: Annotations | None = None
) -> Decision:
    """Return the decision behind the state of `message`, or the one that `annotations` give."""
    return decide_action(
        _get_content(message),
        _get_prediction(message),
        annotations or message.annotations,
        _find_rule(annotation_store.get_rules(library), message),
    )


def _find_rule(rules: Mapping[str, bool], message: StoredMessage) -> Rule | None:
    """Return the rule for the sender of `message`, or else the rule for its list."""
    for address in (message.sender.email, message.mailing_list):
        if address in rules:
            return Rule(address, rules[address])
    return None


def save_predictions(
    library: Library, model: scores.StoredModel, predictions: Mapping[int, Prediction]
) -> None:
    # Annotations are read inside the transaction, so that a concurrent label is not overwritten.
    with library.transaction():
        scores.save_states(library, _classify_messages(library, predictions, predictions), model)


def reapply_annotations(library: Library, ids: Iterable[int]) -> None:
    """Reclassify the messages with their stored scores and the current annotations and rules."""
    for batch in batched(ids, _BATCH_SIZE, strict=False):
        scores.save_states(library, _classify_messages(library, batch, {}), model=None)


def _classify_messages(
    library: Library, ids: Iterable[int], new_predictions: Mapping[int, Prediction]
) -> dict[int, scores.ClassificationState]:
    rules = annotation_store.get_rules(library)
    return {
        message.id: classify_message(
            _get_content(message),
            new_predictions.get(message.id) or _get_prediction(message),
            message.annotations,
            _find_rule(rules, message),
        )
        for message in messages.load_messages(library, ids)
    }


def _get_content(message: StoredMessage) -> MessageContent:
    return MessageContent(
        message.text, message.sentences, message.date.date(), not message.unreadable
    )


def _get_prediction(message: StoredMessage) -> Prediction:
    return Prediction(message.score, message.sentence_scores)
