"""Model-written sentences of types that the teachers misclassify, inserted into other samples."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

from training.starter.augmentation import add_typing_noise
from training.starter.samples import Sample

_SENTENCE_DIRECTORY = Path(__file__).parents[1] / "data" / "sentences"
# These match a teacher's probabilities for unambiguous sentences.
_SOFT_LABEL_BY_FILENAME = {"asks.txt": 0.93, "others.txt": 0.03}
_CONTEXT_SOURCES = ("current", "everyday", "enron", "quoted", "mailex")
_COPIES_PER_SENTENCE = 100
_MAX_CONTEXT_SENTENCES = 6


def generate_hard_examples(pseudo_labelled: Sequence[Sample], random: Random) -> Iterator[Sample]:
    """Yield short samples of `pseudo_labelled`, each with one hard sentence inserted."""
    contexts = [
        sample
        for sample in pseudo_labelled
        if sample.source in _CONTEXT_SOURCES and len(sample.sentences) <= _MAX_CONTEXT_SENTENCES
    ]
    for filename, soft_label in _SOFT_LABEL_BY_FILENAME.items():
        lines = (_SENTENCE_DIRECTORY / filename).read_text(encoding="utf-8").splitlines()
        for line in lines * _COPIES_PER_SENTENCE:
            context = random.choice(contexts)
            sentences, labels = list(context.sentences), list(context.labels)
            index = random.randint(0, len(sentences))
            sentence = add_typing_noise(line, random) if random.random() < 0.25 else line
            sentences.insert(index, sentence)
            labels.insert(index + 1, soft_label)
            yield context._replace(sentences=sentences, labels=labels)
