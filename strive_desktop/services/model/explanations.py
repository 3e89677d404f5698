"""Explains a message's score in plain language, from each input's contribution to the combiner."""

import textwrap
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from strive_desktop.ranking.combiner import sigmoid
from strive_desktop.ranking.document import ACTION_THRESHOLD
from strive_desktop.ranking.personal.batch import RecordBatch
from strive_desktop.ranking.personal.model import PERSONAL_INPUT_PREFIX
from strive_desktop.ranking.tokens import tokenize_text
from strive_desktop.services.classification import Decision, DecisionReason
from strive_desktop.services.message_state import get_decision
from strive_desktop.services.model import scoring
from strive_desktop.services.model.documents import build_stored_document
from strive_desktop.storage import messages
from strive_desktop.storage.database import Library
from strive_desktop.storage.messages import StoredMessage

_MIN_REPORTED_LOG_ODDS = 0.15
_MIN_MODERATE_LOG_ODDS = 0.6
_MIN_STRONG_LOG_ODDS = 1.8
_MAX_QUOTE_CHARS = 90
_MAX_LISTED_KEYWORDS = 3
_TEXT_CAUSE = "text"  # of every starter input that is not a header signal
_SIGNAL_DESCRIPTIONS = {
    "bulk": "It was sent to a list or by a mass mailer.",
    "automatic": "It was written by a machine.",
    "copied": "You are only in Cc.",
}


@dataclass(frozen=True)
class Reason:
    text: str  # a complete sentence in plain text, which may quote the message
    effect: float  # in log-odds; positive if it raised the score
    size: str  # "raised a lot", "raised", "raised a little", or the same with "lowered"
    sentence: int | None = None  # the quoted sentence's index in `StoredMessage.sentences`


@dataclass(frozen=True)
class Detail:
    name: str  # "classifier" or "classifier: indicator"; personal inputs start with "your"
    value: float  # in log-odds for a classifier
    effect: float


@dataclass(frozen=True)
class Explanation:
    """The score is the logistic function of `baseline` plus the effects of the `details`."""

    score: float
    starter_score: float  # the score without the personal model
    summary: str
    reasons: list[Reason]  # the largest absolute effect first
    agreement: str  # whether the classifiers agree
    changes: list[str]  # the effects of the user's labels and rules, if any
    baseline: float
    details: list[Detail]  # one per combiner input

    def format_lines(self) -> list[str]:
        """Return everything except `details` as lines for a terminal."""
        reasons = [f"{reason.size.capitalize() + ':':<18}{reason.text}" for reason in self.reasons]
        return [self.summary, *reasons, self.agreement, *self.changes]


def explain_score(library: Library, message_id: int) -> Explanation:
    """Explain the score of `message_id`, fast enough for interactive use.

    Raise `StriveError` if there is no such message.
    """
    message = messages.load_message(library, message_id)
    ranker = scoring.load_current_ranker(library)
    batch = RecordBatch.from_bytes(
        ranker.starter, ranker.starter.extract_features([build_stored_document(message)])
    )
    if ranker.personal:
        combiner = ranker.personal.combiner
        names, values = ranker.personal.compute_inputs(batch)
    else:
        combiner = ranker.starter.combiner
        names, values = ranker.starter.input_names, batch.starter_inputs
    # A header signal is a reason only if it is present, so its value at 0 joins the baseline.
    is_signal = np.array([_get_cause(name) in _SIGNAL_DESCRIPTIONS for name in names])
    baseline_effects = combiner.compute_contributions(np.zeros_like(values))[0] * is_signal
    effects = combiner.compute_contributions(values)[0] - baseline_effects
    details = list(map(Detail, names, values[0].tolist(), effects.tolist(), strict=True))

    score = float(combiner.predict_probability(values)[0])
    starter_score = float(sigmoid(batch.starter_log_odds)[0])
    return Explanation(
        score,
        starter_score,
        _format_summary(message, score),
        _build_reasons(message, details, batch, _find_topic_keywords(message, ranker, batch)),
        _describe_agreement(batch, details),
        list(_describe_user_effects(get_decision(library, message), starter_score, score)),
        combiner.bias + float(baseline_effects.sum()),
        details,
    )


def _get_cause(input_name: str) -> str:
    """Return the personal classifier, header signal or `_TEXT_CAUSE` that `input_name` is under."""
    classifier, _, indicator = input_name.partition(": ")
    if classifier.startswith(PERSONAL_INPUT_PREFIX):
        return classifier
    return next(
        (part for part in (classifier, indicator) if part in _SIGNAL_DESCRIPTIONS), _TEXT_CAUSE
    )


def _format_summary(message: StoredMessage, score: float) -> str:
    if message.unreadable:
        return "Strive cannot read this message, so it lists it for you to check."
    likelihoods = ("very unlikely", "unlikely", "likely", "very likely")
    likelihood = likelihoods[int(np.searchsorted([0.15, ACTION_THRESHOLD, 0.85], score, "right"))]
    return f"This is {likelihood} to need something from you ({score:.0%})."


def _build_reasons(
    message: StoredMessage, details: list[Detail], batch: RecordBatch, keywords: list[str]
) -> list[Reason]:
    effects_by_cause: defaultdict[str, float] = defaultdict(float)
    for detail in details:
        effects_by_cause[_get_cause(detail.name)] += detail.effect
    reasons = [_build_text_reason(message, batch, effects_by_cause.pop(_TEXT_CAUSE))]
    for cause, effect in effects_by_cause.items():
        if abs(effect) >= _MIN_REPORTED_LOG_ODDS:
            text = _SIGNAL_DESCRIPTIONS.get(cause) or _describe_personal_cause(
                message, cause, effect > 0, keywords
            )
            reasons.append(Reason(text, effect, _format_effect_size(effect)))
    return sorted(reasons, key=lambda reason: -abs(reason.effect))


def _build_text_reason(message: StoredMessage, batch: RecordBatch, effect: float) -> Reason:
    log_odds, size = batch.starter_sentence_log_odds, _format_effect_size(effect)
    if not len(log_odds):
        return Reason("It has only its subject to go by.", effect, size)
    best_index = int(log_odds.argmax())
    request_count = int((sigmoid(log_odds) >= ACTION_THRESHOLD).sum())
    start, end = message.sentences[best_index]
    quote = f"“{textwrap.shorten(message.text[start:end], _MAX_QUOTE_CHARS, placeholder='…')}”"
    if effect <= 0:
        text = f"Nothing in it is a clear request. The closest is {quote}"
    elif request_count > 1:
        text = f"{request_count} sentences read like requests, above all {quote}"
    elif request_count:
        text = f"This reads like a request: {quote}"
    else:
        text = f"Taken with its subject, it may be asking for something: {quote}"
    if best_index >= len(log_odds) - message.forwarded_count:
        text += " (only forwarded, which counts for less)"
    return Reason(text, effect, size, best_index)


def _describe_personal_cause(
    message: StoredMessage, cause: str, is_positive: bool, keywords: list[str]
) -> str:
    keyword_suffix = f" ({', '.join(keywords)})" if keywords else ""
    has_matching_label = message.annotations.action is is_positive
    labelled_mail = {
        "sender": f"mail from {message.sender.format_short()}",
        "list": f"mail from the list {message.mailing_list}",
        "domain": f"mail from {message.sender.email.partition('@')[2]}",
        "topic": f"mail on the same subject{keyword_suffix}",
        "words": "mail with some of the same words or senders",
        "sentences": "a sentence like one of these",
        "wording": "this message" if has_matching_label else "mail worded like this",
    }[cause.removeprefix(PERSONAL_INPUT_PREFIX)]
    return f"You labelled {labelled_mail} as {_format_label(is_positive)}."


def _find_topic_keywords(
    message: StoredMessage, ranker: scoring.Ranker, batch: RecordBatch
) -> list[str]:
    """Return the words of `message` with the highest weights in the topics that it belongs to."""
    topics = ranker.personal.classifiers.group_bias.topics if ranker.personal else []
    weights_by_id = {
        word_id: weight
        for topic in topics
        if topic.compute_membership(batch)[0]
        for word_id, weight in zip(
            topic.keyword_ids.tolist(), topic.keyword_weights.tolist(), strict=True
        )
    }
    tokens = sorted(
        set(tokenize_text(" ".join([message.subject, *build_stored_document(message).sentences])))
    )
    word_ids = ranker.starter.classifiers.vocabulary.encode_tokens(tokens).tolist()
    ranked = sorted(
        zip((-weights_by_id.get(word_id, 0) for word_id in word_ids), tokens, strict=True)
    )
    keywords = [token.decode() for weight, token in ranked if weight and token.isalpha()]
    return keywords[:_MAX_LISTED_KEYWORDS]


def _describe_agreement(batch: RecordBatch, details: list[Detail]) -> str:
    personal_votes = [
        detail.value > 0
        for detail in details
        if detail.name.startswith(PERSONAL_INPUT_PREFIX)
        and detail.name == _get_cause(detail.name)  # a classifier, not one of its indicators
        and abs(detail.value) >= _MIN_MODERATE_LOG_ODDS
    ]
    votes = batch.starter_votes[0].tolist() + personal_votes
    if len(votes) == 1:
        return "Only one classifier has a view on it."
    if len(set(votes)) == 1:
        return f"The classifiers agree that it is {_format_label(votes[0])}."
    return f"The classifiers disagree: {sum(votes)} for an action, {votes.count(False)} against."


def _describe_user_effects(decision: Decision, starter_score: float, score: float) -> Iterator[str]:
    match decision.reason:
        case DecisionReason.LABEL:
            label = _format_label(bool(decision.override))
            yield f"You labelled it as {label}, which overrides the score."
        case DecisionReason.RULE if decision.rule:
            address, action = decision.rule
            frequency = "always" if action else "never"
            rule = f"mail from {address} is {frequency} an action"
            yield f"Your rule that {rule} overrides the score."
        case DecisionReason.SCHEDULE:
            yield "You snoozed it or gave it a date, which keeps it a to-do."
        case DecisionReason.SENTENCE_LABELS:
            yield "You struck out every request in it, which overrides the score."
    if abs(score - starter_score) >= 0.02:
        direction = "raised" if score > starter_score else "lowered"
        yield f"Your labels {direction} its score from {starter_score:.0%} to {score:.0%}."


def _format_label(is_action: bool) -> str:
    return "an action" if is_action else "not an action"


def _format_effect_size(effect: float) -> str:
    direction = "raised" if effect > 0 else "lowered"
    if abs(effect) >= _MIN_STRONG_LOG_ODDS:
        return f"{direction} a lot"
    return direction if abs(effect) >= _MIN_MODERATE_LOG_ODDS else f"{direction} a little"
