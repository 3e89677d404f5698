"""Simulated users: mailboxes of mail held out from the starter's training, and their labels."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import numpy as np

from benchmarks.personal_synthetic_mail import TEMPLATES, TOPICS
from strive_desktop.evaluation.corpus import parse_example
from strive_desktop.ranking.combiner import Floats
from strive_desktop.ranking.document import Document, Example
from strive_desktop.ranking.personal.batch import BoolArray, RecordBatch
from strive_desktop.ranking.personal.model import PersonalModel
from strive_desktop.ranking.personal.query_strategy import select_queries
from strive_desktop.ranking.starter import Starter
from strive_desktop.ranking.tokens import tokenize_text
from strive_desktop.services.model.documents import build_document
from strive_desktop.text.authored import build_outline
from training.starter.labelled import load_labelled_samples
from training.starter.raw_mail import load_spamassassin_messages
from training.starter.samples import TEST

_GROUP_SIZE = 40
_KEYWORDS = (b"agreement", b"meeting", b"gas", b"power")
_NEWSLETTER_DOMAINS = ("lockergnome.com", "newsletter.online.com")
_NAME_TEMPLATE = "{B|D|K|M|R|T}{a|e|i|o}{l|n|r|v|z}{a|o|ek|in}"


class GroupScenario(NamedTuple):
    """A group of messages that the user labels differently from the starter, and the other mail."""

    group_type: str
    group: list[Example]
    others: list[Example]


def load_test_examples(data_directory: Path) -> dict[str, list[Example]]:
    """Return the labelled messages of the starter's test split, keyed by corpus."""
    examples_by_corpus: dict[str, list[Example]] = {}
    for sample in load_labelled_samples(data_directory):
        if sample.split == TEST:
            thread = sample.subject.lower() if sample.source == "mailex" else ""
            example = Example(sample.example.document, sample.is_action, thread=thread)
            examples_by_corpus.setdefault(sample.source, []).append(example)
    return examples_by_corpus


def load_newsletters(spamassassin_directory: Path) -> list[Document]:
    messages = load_spamassassin_messages(spamassassin_directory, "hard-ham-1").values()
    return [
        build_document(message, build_outline(message.text, message.subject))
        for message in messages
    ]


def replace_document_fields(example: Example, **changes: Any) -> Example:
    return replace(example, document=replace(example.document, **changes))


def assign_random_senders(examples: Sequence[Example], random: Random) -> list[Example]:
    """Give each of `examples` one of 60 senders at five domains, with Zipf-like frequencies."""
    ranks = random.choices(range(60), [1 / (rank + 3) for rank in range(60)], k=len(examples))
    senders = (f"person{rank}@company{rank % 8 * (rank % 2)}.example" for rank in ranks)
    return [
        replace_document_fields(example, sender=sender)
        for example, sender in zip(examples, senders, strict=True)
    ]


def generate_topic_examples(key: tuple[str, bool], random: Random) -> list[Example]:
    lines = [line.split(" | ") for line in TOPICS[key].strip().splitlines()]
    return [_compose_example(subject, text, key[1], random) for subject, text in lines]


def generate_template_examples(key: tuple[str, bool], random: Random) -> list[Example]:
    subject, text = " ".join(TEMPLATES[key].split()).split(" | ", 1)
    return [
        parse_example(
            {
                "subject": _expand_template(subject, random),
                "text": _expand_template(text, random),
                "action": key[1],
            }
        )
        for _ in range(_GROUP_SIZE)
    ]


def generate_scenarios(
    others: list[Example], newsletters: Sequence[Document], split_index: int, random: Random
) -> Iterator[GroupScenario]:
    """Yield half of the scenarios. The model's constants were tuned on `split_index` 0."""
    for key in list(TEMPLATES)[split_index::2]:
        group = assign_random_senders(generate_template_examples(key, random), random)
        yield GroupScenario("Template", group, others)
    for key in list(TOPICS)[split_index::2]:
        group = assign_random_senders(generate_topic_examples(key, random), random)
        yield GroupScenario("Topic", group, others)
    for label in (False, True):
        yield GroupScenario(
            "Sender", *split_header_group(others, label, random, sender="lee@company0.example")
        )
        yield GroupScenario(
            "List", *split_header_group(others, label, random, mailing_list="all.company0.example")
        )
        for keyword in _KEYWORDS[split_index::2]:
            has_keyword = [keyword in _tokenize_example(example) for example in others]
            yield GroupScenario("Keyword", *_split_and_relabel(others, has_keyword, label))
    examples = [Example(newsletter, False) for newsletter in newsletters]
    domain = _NEWSLETTER_DOMAINS[split_index]
    is_from_domain = [newsletter.sender.endswith(domain) for newsletter in newsletters]
    group, other_newsletters = _split_and_relabel(examples, is_from_domain, True)
    yield GroupScenario("Newsletter", group, others + other_newsletters)


def split_header_group(
    examples: list[Example], label: bool, random: Random, **headers: str
) -> tuple[list[Example], list[Example]]:
    """Return a group that has only `headers` in common, and the remaining `examples`.

    The group is sampled from the class opposite to `label`, and relabelled as `label`.
    """
    opposite_rows = [row for row, example in enumerate(examples) if example.is_action != label]
    group_rows = random.sample(opposite_rows, _GROUP_SIZE)
    mask = [row in group_rows for row in range(len(examples))]
    group, others = _split_and_relabel(examples, mask, label)
    return [replace_document_fields(example, **headers) for example in group], others


def add_biased_groups(others: list[Example], split_index: int, random: Random) -> list[Example]:
    """Return the mail of a user who differs on a sender, a list, two templates and two topics."""
    sender_group, others = split_header_group(others, False, random, sender="lee@company0.example")
    list_group, others = split_header_group(
        others, True, random, mailing_list="all.company0.example"
    )
    generated = []
    for definitions, generate_examples in (
        (TEMPLATES, generate_template_examples),
        (TOPICS, generate_topic_examples),
    ):
        for label in (False, True):
            keys = [key for key in list(definitions)[split_index::2] if key[1] == label]
            generated += generate_examples(random.choice(keys), random)
    return others + sender_group + list_group + assign_random_senders(generated, random)


def _split_and_relabel(
    examples: list[Example], mask: list[bool], label: bool
) -> tuple[list[Example], list[Example]]:
    """Return the `examples` in `mask`, relabelled as `label`, and the others unchanged."""
    pairs = list(zip(examples, mask, strict=True))
    return (
        [replace(example, is_action=label) for example, is_selected in pairs if is_selected],
        [example for example, is_selected in pairs if not is_selected],
    )


def _tokenize_example(example: Example) -> list[bytes]:
    return tokenize_text(" ".join([example.document.subject, *example.document.sentences]))


def _compose_example(subject: str, text: str, label: bool, random: Random) -> Example:
    # Each message gets random names, because repeated names would leak the topic.
    recipient_name, sender_name = (_expand_template(_NAME_TEMPLATE, random) for _ in range(2))
    greeting = _expand_template(f"{{Hi {recipient_name},|Hello,|All,|}}", random)
    closing = _expand_template(f"{{Thanks,|Best,|}}\n{sender_name}", random)
    body = f"{greeting}\n\n{text}\n\n{closing}".strip()
    return parse_example({"subject": subject, "text": body, "action": label})


def _expand_template(template: str, random: Random) -> str:
    while "{" in template:
        template = re.sub(
            r"\{([^{}]*)\}", lambda match: random.choice(match[1].split("|")), template
        )
    return re.sub("#", lambda _: str(random.randrange(2, 400)), template)


@dataclass
class SimulatedMailbox:
    """One user's mail. Each example's `is_action` is the label that the user would give it."""

    starter: Starter
    examples: Sequence[Example]

    @cached_property
    def records(self) -> list[bytes]:
        return self.starter.extract_features([example.document for example in self.examples])

    @cached_property
    def labels(self) -> BoolArray:
        return np.array([example.is_action for example in self.examples])

    @cached_property
    def starter_scores(self) -> Floats:
        return np.array([prediction.score for prediction in self.starter.predict(self.records)])

    @cached_property
    def is_starter_error(self) -> BoolArray:
        is_error: BoolArray = (self.starter_scores >= 0.5) != self.labels
        return is_error

    def fit_model(self, rows: Sequence[int], flipped_rows: Sequence[int] = ()) -> PersonalModel:
        """Fit a model to the labels of `rows`, inverting those of `flipped_rows`."""
        examples = [
            Example(
                example.document, example.is_action != (row in flipped_rows), thread=example.thread
            )
            for row, example in ((row, self.examples[row]) for row in rows)
        ]
        return PersonalModel.fit(self.starter, examples, self.records)

    def fit_predict(self, rows: Sequence[int], flipped_rows: Sequence[int] = ()) -> Floats:
        """Return every message's score under `fit_model(rows, flipped_rows)`."""
        if not rows:
            return self.starter_scores
        predictions = self.fit_model(rows, flipped_rows).predict(self.records)
        return np.array([prediction.score for prediction in predictions])

    def suggest_rows(
        self, labelled_rows: Sequence[int], candidate_rows: Sequence[int], count: int
    ) -> list[int]:
        """Return the `candidate_rows` that Teach would suggest once `labelled_rows` have labels."""
        unlabelled_rows = sorted(set(candidate_rows).difference(labelled_rows))
        candidates, labelled = (
            RecordBatch.from_bytes(self.starter, [self.records[row] for row in rows])
            for rows in (unlabelled_rows, labelled_rows)
        )
        if labelled_rows:
            log_odds = self.fit_model(labelled_rows).predict_log_odds(candidates)
        else:
            log_odds = candidates.starter_log_odds
        labels = self.labels[list(labelled_rows)]
        indices = select_queries(candidates, log_odds, labelled, labels, count)
        return [unlabelled_rows[index] for index in indices]
