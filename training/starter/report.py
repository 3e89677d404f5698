"""Evaluates the starter, its teachers and the baselines on the test split."""

import time
import timeit
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits

from strive_desktop.ranking.combiner import Floats
from strive_desktop.ranking.document import ACTION_THRESHOLD, Document, Prediction
from strive_desktop.ranking.metrics import compute_calibration_error
from strive_desktop.ranking.paper.model import STRIVE, PaperModel
from strive_desktop.ranking.starter import Starter
from strive_desktop.ranking.starter_classifiers import predict_with_network
from strive_desktop.ranking.tokens import Passage
from training.starter.samples import TEST, Sample
from training.starter.stages import TEACHER_CONFIGS, TrainingStages
from training.starter.teacher import Teacher

type Scorer = Callable[[Sequence[Document]], ArrayLike]

_HUMAN_LABELLED_SOURCES = ("mailex", "parakweet")
_AUC_SOURCES = (*_HUMAN_LABELLED_SOURCES, "current", "posts")


def print_report(stages: TrainingStages, starter: Starter) -> None:
    test_samples = stages.select_labelled_samples(TEST)
    auc_samples = [sample for sample in test_samples if sample.source in _AUC_SOURCES]
    auc_documents = [sample.example.document for sample in auc_samples]
    timing_documents = [
        d for d in auc_documents if 8 <= len(d.sentences) <= 12 and not d.forwarded_count
    ]

    def predict(documents: Sequence[Document]) -> list[Prediction]:
        return starter.predict(starter.extract_features(documents))

    def print_auc_row(name: str, scorer: Scorer) -> None:
        aucs = _compute_auc_by_source(auc_samples, scorer(auc_documents))
        _print_row(name, *aucs, _measure_cpu_milliseconds(scorer, timing_documents))

    _print_row("AUC on the test splits", *_AUC_SOURCES, "CPU ms, ten sentences")
    print_auc_row("Starter", lambda documents: [p.score for p in predict(documents)])
    print_auc_row("Its network alone", lambda documents: _score_with_network(starter, documents))
    for config in TEACHER_CONFIGS:
        print_auc_row(f"Teacher, {config.name}", _build_teacher_scorer(stages.fit_teacher(config)))
    print_auc_row("Assistant", _build_teacher_scorer(stages.fit_assistant()))
    for source in _HUMAN_LABELLED_SOURCES:
        training_samples = [s for s in stages.samples if s.source == source and s.split != TEST]
        single_corpus_model = stages.fit_single_corpus_model(source)
        print_auc_row(f"MiniLM, {source}", _build_teacher_scorer(single_corpus_model))
        print_auc_row(f"Paper ensemble, {source}", _fit_paper_scorer(training_samples))
        print_auc_row(f"TF-IDF SVM, {source}", _fit_svm_scorer(training_samples))

    print()
    _print_row("Starter", "messages", "AUC", "F1", "highlight F1", "calibration error", "flagged")
    without_signals = [
        s._replace(signals=0) for s in test_samples if s.source not in _HUMAN_LABELLED_SOURCES
    ]
    for name, samples in (("test", test_samples), ("test, no headers", without_signals)):
        _print_metric_rows(name, samples, predict([sample.example.document for sample in samples]))


def _score_with_network(starter: Starter, documents: Sequence[Document]) -> Floats:
    return predict_with_network(starter.classifiers.build_batch(documents)).log_odds


def _build_teacher_scorer(model: Teacher) -> Scorer:
    def score_documents(documents: Sequence[Document]) -> list[float]:
        passages = [Passage(document.subject, document.sentences) for document in documents]
        return [float(np.logaddexp.reduce(lines)) for lines in model.predict_log_odds(passages)]

    return score_documents


def _fit_svm_scorer(samples: Sequence[Sample]) -> Scorer:
    def join_sentences(documents: Iterable[Document]) -> list[str]:
        return [" ".join(document.sentences) for document in documents]

    vectorizer = TfidfVectorizer(ngram_range=(1, 3), sublinear_tf=True, token_pattern=r"\w+|[?!]")
    model = make_pipeline(vectorizer, LinearSVC(random_state=0))
    model.fit(join_sentences(s.example.document for s in samples), [s.is_action for s in samples])
    return lambda documents: model.decision_function(join_sentences(documents))


def _fit_paper_scorer(samples: Sequence[Sample]) -> Scorer:
    model = PaperModel([sample.example for sample in samples])
    return lambda documents: model.predict_log_odds(documents)[STRIVE]


def _compute_auc_by_source(samples: Sequence[Sample], scores: ArrayLike) -> list[float]:
    sources = np.array([sample.source for sample in samples])
    labels = np.array([sample.is_action for sample in samples])
    masks = (sources == source for source in _AUC_SOURCES)
    return [roc_auc_score(labels[mask], np.asarray(scores)[mask]) for mask in masks]


def _print_metric_rows(
    name: str, samples: Sequence[Sample], predictions: Sequence[Prediction]
) -> None:
    """Print one row for each source in `samples`."""
    for source in dict.fromkeys(sample.source for sample in samples):
        pairs = [(s, p) for s, p in zip(samples, predictions, strict=True) if s.source == source]
        labels = np.array([sample.is_action for sample, _ in pairs])
        scores = np.array([prediction.score for _, prediction in pairs])
        sentence_pairs = [
            (label, is_highlighted)
            for sample, prediction in pairs
            for label, is_highlighted in zip(
                sample.labels[1:], _compute_highlight_mask(prediction), strict=True
            )
            if label is not None
        ]
        metrics: list[float | str] = ["", "", "", ""]
        if labels.any():
            metrics = [
                roc_auc_score(labels, scores),
                f1_score(labels, scores >= ACTION_THRESHOLD),
                f1_score(*zip(*sentence_pairs, strict=True), zero_division=0),
                compute_calibration_error(labels, scores),
            ]
        _print_row(f"{source}, {name}", len(pairs), *metrics, np.mean(scores >= ACTION_THRESHOLD))


def _compute_highlight_mask(prediction: Prediction) -> list[bool]:
    """Select the sentences that reach the threshold, and at least one in a positive message."""
    max_score = max(prediction.sentence_scores, default=0)
    threshold = (
        min(max_score, ACTION_THRESHOLD)
        if prediction.score >= ACTION_THRESHOLD
        else ACTION_THRESHOLD
    )
    return [score >= threshold for score in prediction.sentence_scores]


def _measure_cpu_milliseconds(scorer: Scorer, documents: Sequence[Document]) -> float:
    """Return the single-threaded CPU time of `scorer` per document, as the best of three runs."""
    with threadpool_limits(1):
        seconds = timeit.repeat(
            lambda: scorer(documents), timer=time.process_time, repeat=3, number=1
        )
    return min(seconds) * 1000 / len(documents)


def _print_row(*cells: object) -> None:
    texts = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("|", " | ".join(texts), "|", flush=True)
