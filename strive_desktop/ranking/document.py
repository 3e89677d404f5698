"""The ranker's input and output types."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntFlag
from typing import NamedTuple

ACTION_THRESHOLD = 0.5  # the minimum score of an action item


class HeaderSignal(IntFlag):
    """Properties of a message that are derived from its headers."""

    BULK = 1  # sent through a mailing list or a mass mailer
    AUTOMATIC = 2  # machine-generated
    COPIED = 4  # the user is only in Cc


NO_SIGNALS = HeaderSignal(0)


@dataclass(frozen=True, slots=True)
class Document:
    sentences: Sequence[str]
    subject: str = ""
    forwarded_count: int = 0  # trailing `sentences` that the sender forwarded and did not write
    signals: HeaderSignal = NO_SIGNALS
    sender: str = ""
    mailing_list: str = ""
    is_answered: bool = False  # `subject` comes from an earlier message, which has had its reply


@dataclass(frozen=True, slots=True)
class Example:
    document: Document
    is_action: bool | None  # None if only sentences are labelled
    sentence_labels: Mapping[int, bool] = field(default_factory=dict)  # by sentence index
    thread: str = ""  # examples with the same `thread` share a cross-validation fold


class Prediction(NamedTuple):
    """Calibrated probabilities that a document, and each of its sentences, contains a request."""

    score: float
    sentence_scores: Sequence[float]
