"""The slow training stages. Each caches its result in one file, and is skipped if that exists.

Two large teachers are fine-tuned on the labels, and each pseudo-labels as much text as is feasible
on a CPU. A small teacher assistant is fitted to their pseudo-labels, and pseudo-labels the rest.
The student is distilled from all three, and from hard examples that they misclassify.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from scipy.special import expit, logit

from strive_desktop.ranking.document import HeaderSignal
from strive_desktop.ranking.starter_classifiers import NamedArrays
from strive_desktop.ranking.tokens import HashedVocabulary
from training.starter.augmentation import build_epoch, generate_unlabelled_variants
from training.starter.hard_examples import generate_hard_examples
from training.starter.lexicon import build_lexicon
from training.starter.ngram_classifiers import fit_ngram_classifiers
from training.starter.samples import HISTORY, TRAINING, Sample, load_samples, save_samples
from training.starter.student import DistillationDataset, StudentConfig, distil_student
from training.starter.teacher import Teacher
from training.starter.unlabelled import is_advertisement, label_as_negative
from training.starter.word_substitution import find_nearest_words, substitute_words


class TeacherConfig(NamedTuple):
    name: str
    model_name: str
    epoch_count: int
    learning_rate: float
    excluded_sources: tuple[str, ...] = ()  # from both fine-tuning and pseudo-labelling


# The teachers differ in model and in training data, to decorrelate their errors.
TEACHER_CONFIGS = (
    TeacherConfig("roberta", "FacebookAI/roberta-base", 3, 4e-5, ("everyday", "posts")),
    TeacherConfig("mpnet", "sentence-transformers/all-mpnet-base-v2", 2, 7e-5),
)
_ASSISTANT_MODEL_NAME = "sentence-transformers/all-MiniLM-L6-v2"
_MAX_PASSAGES_PER_TEACHER = 45_000
_HISTORY_ADVERTISEMENT_COUNT = 200
# Softens a teacher's probabilities, so that its ranking of unlikely lines affects the loss.
_TEACHER_TEMPERATURE = 2


@dataclass
class TrainingStages:
    cache_directory: Path

    @property
    def samples_path(self) -> Path:
        return self.cache_directory / "gathered.jsonl.gz"

    @cached_property
    def samples(self) -> list[Sample]:
        return load_samples(self.samples_path)

    def select_labelled_samples(self, split: str) -> list[Sample]:
        return [s for s in self.samples if s.split == split and s.is_action is not None]

    def select_history_samples(self) -> list[Sample]:
        """Return the history split, and advertisements whose labels no classifier trained on."""
        advertisements = [sample for sample in self.samples if is_advertisement(sample)]
        return self.select_labelled_samples(HISTORY) + [
            label_as_negative(sample)._replace(signals=HeaderSignal.BULK)
            for sample in advertisements[:_HISTORY_ADVERTISEMENT_COUNT]
        ]

    def build_lexicon(self) -> NamedArrays:
        return self._load_or_build_arrays(
            "lexicon", lambda: build_lexicon(self.samples, TEACHER_CONFIGS[0].model_name)
        )

    def build_unlabelled_pool(self) -> list[Sample]:
        """Return the samples to pseudo-label.

        Short passages are more informative per unit of compute, so the order is biased toward them.
        """

        def build_samples() -> list[Sample]:
            random, lexicon = Random(0), self.build_lexicon()
            nearest_words = find_nearest_words(lexicon["words"].tolist(), lexicon["traits"])
            pool = [sample for sample in self.samples if sample.split == TRAINING]
            variants = generate_unlabelled_variants(pool, random)
            pool += [substitute_words(variant, nearest_words, random) for variant in variants]
            pool.sort(
                key=lambda s: (s.is_action is None) * random.random() * _estimate_cost(s) ** 0.5
            )
            return [Sample(sample.source, TRAINING, *sample.passage) for sample in pool]

        return self._load_or_build_samples("pool", build_samples)

    def fit_teacher(self, config: TeacherConfig) -> Teacher:
        def fit(teacher: Teacher) -> None:
            random, labelled = Random(0), self.select_labelled_samples(TRAINING)
            samples = [s for s in labelled if s.source not in config.excluded_sources]
            epochs = [build_epoch(samples, random) for _ in range(config.epoch_count)]
            teacher.fit(epochs, config.learning_rate, tuned_layer_count=9)

        return self._load_or_fit_model(config.name, Teacher(config.model_name, dropout=0.1), fit)

    def pseudo_label_with_teachers(
        self, configs: Sequence[TeacherConfig] = TEACHER_CONFIGS
    ) -> list[Sample]:
        """Give each teacher different passages: a model fitted to all of them averages them."""
        *earlier_configs, config = configs
        earlier = self.pseudo_label_with_teachers(earlier_configs) if earlier_configs else []

        def build_samples() -> list[Sample]:
            remaining = self._select_remaining_pool(earlier)
            pool = [sample for sample in remaining if sample.source not in config.excluded_sources]
            return _pseudo_label_samples(
                pool[:_MAX_PASSAGES_PER_TEACHER], self.fit_teacher(config), _TEACHER_TEMPERATURE
            )

        return earlier + self._load_or_build_samples(f"marked-by-{config.name}", build_samples)

    def fit_assistant(self) -> Teacher:
        def fit(assistant: Teacher) -> None:
            epochs = [self.pseudo_label_with_teachers()]
            assistant.fit(epochs, learning_rate=2e-4, tuned_layer_count=6)

        return self._load_or_fit_model("assistant", Teacher(_ASSISTANT_MODEL_NAME), fit)

    def pseudo_label_with_assistant(self) -> list[Sample]:
        def build_samples() -> list[Sample]:
            pool = self._select_remaining_pool(self.pseudo_label_with_teachers())
            return _pseudo_label_samples(pool, self.fit_assistant(), temperature=1)

        return self._load_or_build_samples("marked-by-assistant", build_samples)

    def _select_remaining_pool(self, pseudo_labelled: Sequence[Sample]) -> list[Sample]:
        texts = {tuple(sample.passage.lines) for sample in pseudo_labelled}
        return [s for s in self.build_unlabelled_pool() if tuple(s.passage.lines) not in texts]

    def build_distillation_dataset(self) -> DistillationDataset:
        teacher_samples = self.pseudo_label_with_teachers()
        samples = [
            *2 * teacher_samples,  # oversampled, as they are more accurate than the assistant's
            *self.pseudo_label_with_assistant(),
            *generate_hard_examples(teacher_samples, Random(0)),
        ]
        Random(0).shuffle(samples)
        vocabulary = HashedVocabulary(self.build_lexicon()["checksums"])
        stream = vocabulary.encode_passages(sample.passage for sample in samples)
        probabilities = np.array([label for sample in samples for label in sample.labels], float)
        return DistillationDataset(stream, logit(probabilities.clip(1e-4, 1 - 1e-4)))

    def fit_student(self) -> NamedArrays:
        word_vectors = self.build_lexicon()["traits"]
        return self._load_or_build_arrays(
            "student",
            lambda: distil_student(
                self.build_distillation_dataset(), word_vectors, StudentConfig()
            ),
        )

    def fit_single_corpus_model(self, source: str) -> Teacher:
        """Fine-tune a small model on `source` alone, to measure transfer to the other corpora."""

        def fit(model: Teacher) -> None:
            random = Random(0)
            samples = [s for s in self.select_labelled_samples(TRAINING) if s.source == source]
            epochs = [build_epoch(samples, random) for _ in range(3)]
            model.fit(epochs, learning_rate=1e-4, tuned_layer_count=6)

        pretrained = Teacher(_ASSISTANT_MODEL_NAME, dropout=0.1)
        return self._load_or_fit_model(f"specialist-{source}", pretrained, fit)

    def build_classifier_arrays(self) -> NamedArrays:
        """Return the arrays of `StarterClassifiers`, and the topic vectors."""
        lexicon = self.build_lexicon()
        vocabulary = HashedVocabulary(lexicon["checksums"])
        return {
            **{name: lexicon[name] for name in ("checksums", "topics")},
            **{f"network.{name}": array for name, array in self.fit_student().items()},
            **fit_ngram_classifiers(self.select_labelled_samples(TRAINING), vocabulary),
        }

    def _load_or_fit_model(
        self, name: str, model: Teacher, fit: Callable[[Teacher], None]
    ) -> Teacher:
        if not (path := self.cache_directory / f"{name}.pt").exists():
            fit(model)
            torch.save(model.state_dict(), path)
        model.load_state_dict(torch.load(path))
        return model

    def _load_or_build_samples(self, name: str, build: Callable[[], list[Sample]]) -> list[Sample]:
        if not (path := self.cache_directory / f"{name}.jsonl.gz").exists():
            save_samples(path, build())
        return load_samples(path)

    def _load_or_build_arrays(self, name: str, build: Callable[[], NamedArrays]) -> NamedArrays:
        if not (path := self.cache_directory / f"{name}.npz").exists():
            np.savez(path, allow_pickle=False, **build())
        with np.load(path) as arrays:
            return dict(arrays)


def _estimate_cost(sample: Sample) -> int:
    """Return the character count of `sample`, plus a fixed overhead."""
    return sum(map(len, sample.passage.lines)) + 100


def _pseudo_label_samples(
    samples: Sequence[Sample], model: Teacher, temperature: float
) -> list[Sample]:
    """Label each line of `samples` with the probability, under `model`, that it is a request."""
    log_odds_by_sample = model.predict_log_odds([sample.passage for sample in samples])
    return [
        sample._replace(labels=expit(log_odds.astype(float) / temperature).round(4).tolist())
        for sample, log_odds in zip(samples, log_odds_by_sample, strict=True)
    ]
