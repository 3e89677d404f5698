"""Loads the labelled corpora as samples of the training, history and test splits."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from strive_desktop.evaluation.corpus import parse_example, read_corpus, read_records
from strive_desktop.mail.message import Message
from strive_desktop.ranking.document import Example, HeaderSignal
from strive_desktop.services.importing.thread_matching import compute_thread_keys
from strive_desktop.services.model.documents import build_document
from strive_desktop.text.authored import build_outline
from training.starter.raw_mail import is_held_out, load_spamassassin_messages
from training.starter.samples import HISTORY, TEST, TRAINING, Sample
from training.starter.splits import split_examples

_TRAINING_DATA_DIRECTORY = Path(__file__).parents[1] / "data"
CURRENT_MAIL_DIRECTORY = _TRAINING_DATA_DIRECTORY / "current-mail"
_TEST_FOLD_COUNT = 7  # the test split is one of this many folds
_HISTORY_FOLD_COUNT = 8  # the history split is one of this many folds of the remainder
# Adjacent model-written messages can be near-duplicates, so each group stays in one split.
_MESSAGES_PER_GROUP = 20


def load_labelled_samples(data_directory: Path) -> list[Sample]:
    """Load MailEx and Parakweet from `data_directory`, and the model-written mail."""
    samples = []
    for source in ("mailex", "parakweet"):
        examples = read_corpus(data_directory / "actions" / f"{source}.jsonl")
        if source == "parakweet":  # it has no threads, but duplicates must share a split
            examples = [replace(e, thread=" ".join(e.document.sentences)) for e in examples]
        samples += _assign_splits(source, *split_examples(examples, _TEST_FOLD_COUNT))
    paths = sorted(CURRENT_MAIL_DIRECTORY.glob("*.jsonl"))
    test_paths = [path for path in paths if path.name.startswith("test")]
    other_paths = [path for path in paths if path not in test_paths]
    samples += _assign_splits(
        "current", load_annotated_mail(other_paths), load_annotated_mail(test_paths)
    )
    everyday = load_annotated_mail(sorted(_TRAINING_DATA_DIRECTORY.glob("everyday-mail/*.jsonl")))
    return samples + _assign_splits("everyday", everyday, [])


def load_list_posts(spamassassin_directory: Path) -> list[Sample]:
    """Load real, model-labelled mailing list posts. One organisation's posts are the test split."""
    messages = load_spamassassin_messages(spamassassin_directory, "easy-ham-*")
    other_examples: list[Example] = []
    test_examples: list[Example] = []
    for _, record in read_records(_TRAINING_DATA_DIRECTORY / "list-posts.jsonl"):
        message = messages[record["post"]]
        example = _build_example(message, record["spans"])
        (test_examples if is_held_out(message) else other_examples).append(example)
    return _assign_splits("posts", other_examples, test_examples)


def load_hard_ham(spamassassin_directory: Path) -> list[Sample]:
    """Load solicited newsletters as negative test samples: few of them contain a request."""
    messages = load_spamassassin_messages(spamassassin_directory, "hard-ham-1").values()
    return [_build_sample("hard-ham", TEST, _build_example(message, [])) for message in messages]


def _build_example(message: Message, spans: list[list[int]]) -> Example:
    record = {"text": message.text, "subject": message.subject, "spans": spans}
    example = parse_example(
        record | {"action": bool(spans), "thread": compute_thread_keys(message).subject}
    )
    return replace(
        example, document=build_document(message, build_outline(message.text, message.subject))
    )


def load_annotated_mail(paths: Iterable[Path]) -> list[Example]:
    """Load the JSON Lines files at `paths`, in which requests are annotated [[like this]]."""
    examples = []
    for row, record in enumerate(record for path in paths for _, record in read_records(path)):
        text, spans = "", []
        for index, fragment in enumerate(re.split(r"\[\[|\]\]", record["text"])):
            if index % 2:
                spans.append([len(text), len(text) + len(fragment)])
            text += fragment
        group = row // _MESSAGES_PER_GROUP
        example = parse_example(
            record | {"text": text, "spans": spans, "action": bool(spans), "thread": group}
        )
        signals = HeaderSignal(
            sum(HeaderSignal[name.upper()] for name in set(record["headers"].split()))
        )
        examples.append(replace(example, document=replace(example.document, signals=signals)))
    return examples


def _assign_splits(
    source: str, other_examples: Sequence[Example], test_examples: Sequence[Example]
) -> list[Sample]:
    """Convert examples to samples, dividing `other_examples` between training and history."""
    training_examples, history_examples = split_examples(other_examples, _HISTORY_FOLD_COUNT)
    by_split = {TRAINING: training_examples, HISTORY: history_examples, TEST: test_examples}
    return [
        _build_sample(source, split, example)
        for split, examples in by_split.items()
        for example in examples
    ]


def _build_sample(source: str, split: str, example: Example) -> Sample:
    document = example.document
    sentences = list(document.sentences)
    labels = [example.sentence_labels.get(index) for index in range(len(sentences))]
    if source == "parakweet" and example.is_action and len(sentences) > 1:
        labels = [None] * len(sentences)  # its single label does not identify the sentence
    # Subjects are unlabelled, and the subject of a positive message may repeat its request.
    labels.insert(0, None if example.is_action else False)
    metadata = document.forwarded_count, int(document.signals), example.thread
    return Sample(source, split, document.subject, sentences, example.is_action, labels, *metadata)
