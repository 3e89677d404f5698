"""Decides whether a message is action mail, why, and which of its sentences are highlighted."""

from collections.abc import Mapping, Sequence
from datetime import date
from enum import Enum, auto
from typing import NamedTuple

from strive_desktop.mail.message import Span
from strive_desktop.ranking.document import ACTION_THRESHOLD, Prediction
from strive_desktop.storage.annotations import NO_ANNOTATIONS, Annotations
from strive_desktop.storage.scores import ClassificationState
lazy from strive_desktop.text.due_dates import extract_due_date


class DecisionReason(Enum):
    """What decided whether a message is action mail."""

    LABEL = auto()  # the user's label on the message, or on a sentence as a request
    SENTENCE_LABELS = auto()  # the user labelled every highlight as not a request
    RULE = auto()
    SCHEDULE = auto()  # the score is low, but the user snoozed the message or set a due date
    UNREADABLE = auto()
    SCORE = auto()


class MessageContent(NamedTuple):
    text: str
    sentences: Sequence[Span]
    sent_on: date
    is_readable: bool


class Rule(NamedTuple):
    address: str  # a sender's address or a List-Id
    action: bool


class Decision(NamedTuple):
    reason: DecisionReason
    override: bool | None  # whether it is action mail; None where the score decides
    score: float
    highlight_scores: Mapping[Span, float]
    rule: Rule | None  # the rule that covers the message, whether or not it decided


def decide_action(
    content: MessageContent, prediction: Prediction, annotations: Annotations, rule: Rule | None
) -> Decision:
    """Apply the precedence: label, then rule, then schedule, then score."""
    # An unreadable body may hold a request, so it must not be classified as "no action".
    score = prediction.score if content.is_readable else max(prediction.score, ACTION_THRESHOLD)
    override: bool | None
    if annotations.action is not None:
        reason, override = DecisionReason.LABEL, annotations.action
    elif rule:
        reason, override = DecisionReason.RULE, rule.action
    elif score >= ACTION_THRESHOLD:
        reason = DecisionReason.SCORE if content.is_readable else DecisionReason.UNREADABLE
        override = None
    elif annotations.is_scheduled:  # retraining must not remove a to-do that the user scheduled
        reason, override = DecisionReason.SCHEDULE, True
    else:
        return Decision(DecisionReason.SCORE, None, score, {}, rule)
    if override is False:
        return Decision(reason, False, score, {}, rule)

    scores = dict(zip(content.sentences, map(float, prediction.sentence_scores), strict=True))
    predicted = _predict_highlights(scores)
    highlights = _apply_span_labels(predicted, scores, annotations.locate_span_labels(content.text))
    if predicted and not highlights and reason is not DecisionReason.LABEL:
        reason, override = DecisionReason.SENTENCE_LABELS, False
    return Decision(reason, override, score, highlights, rule)


def classify_message(
    content: MessageContent,
    prediction: Prediction,
    annotations: Annotations = NO_ANNOTATIONS,
    rule: Rule | None = None,
) -> ClassificationState:
    """Return the state to store: the result of `decide_action`, with due dates."""
    decision = decide_action(content, prediction, annotations, rule)

    def find_due_date(span: Span) -> date | None:
        return extract_due_date(
            " ".join(content.text[span.start : span.end].split()), content.sent_on
        )

    if annotations.due is None:
        due_dates = {span: find_due_date(span) for span in decision.highlight_scores}
        due = min(filter(None, due_dates.values()), default=None)
    else:
        due = annotations.due if isinstance(annotations.due, date) else None
        due_dates = dict.fromkeys(decision.highlight_scores, due)
    return ClassificationState(
        score=float(decision.score),
        sentence_scores=prediction.sentence_scores,
        annotations=annotations,
        override=decision.override,
        highlights=[
            (span, score, due_dates[span])
            for span, score in sorted(decision.highlight_scores.items())
        ],
        due=due,
    )


def _predict_highlights(scores: Mapping[Span, float]) -> dict[Span, float]:
    """Return the sentences that reach the threshold or, if none does, the best one."""
    highlights = {span: score for span, score in scores.items() if score >= ACTION_THRESHOLD}
    if highlights or not scores:
        return highlights
    best = max(scores, key=scores.__getitem__)
    return {best: scores[best]}


def _apply_span_labels(
    predicted: dict[Span, float],
    scores: Mapping[Span, float],
    labels: Sequence[tuple[Span, bool]],
) -> dict[Span, float]:
    """Return the spans labelled as requests, and the `predicted` spans that no label overlaps."""
    if not labels:
        return predicted
    labelled = {
        span: max((score for other, score in scores.items() if span.overlaps(other)), default=1.0)
        for span, action in labels
        if action
    }
    return labelled | {
        span: score
        for span, score in predicted.items()
        if (score >= ACTION_THRESHOLD or not labelled)
        and not any(span.overlaps(other) for other, _ in labels)
    }
