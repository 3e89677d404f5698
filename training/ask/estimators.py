"""Fits the MLPs that estimate sentence relevance and the bigrams of a reference answer."""

from collections.abc import Iterable, Sequence

import numpy as np
import torch
from sklearn.model_selection import GroupKFold

from strive_desktop.qa.arrays import Floats, Integers
from strive_desktop.qa.bigram_features import ReferenceCounts, compute_bigram_features
from strive_desktop.qa.estimators import (
    PoolEstimates,
    PoolEstimator,
    RelevanceModel,
    compute_first_pass_features,
    compute_second_pass_features,
)
from strive_desktop.qa.lexicon import ChecksumTable, hash_words
from strive_desktop.qa.mlp import MlpClassifier
from training.ask.examples import QuestionExample
from training.ask.sampling import TrainingRows, fit_scaler, sample_rows, stack_rows

_MAX_FOLD_COUNT = 10


def fit_pool_estimator(
    examples: Sequence[QuestionExample],
) -> tuple[PoolEstimator, list[PoolEstimates]]:
    """Return the estimator, and its estimates for each of `examples`.

    Those estimates use reference counts without the example's series, as for an unseen meeting.
    """
    rng = np.random.default_rng(0)
    relevance_model = _fit_relevance_model(examples, rng)
    pairs = list(zip(examples, _count_references_out_of_fold(examples), strict=True))
    rows = (_sample_bigram_rows(example, relevance_model, counts, rng) for example, counts in pairs)
    bigram_model = fit_mlp(rows, hidden_size=64, epochs=8, weight_decay=5e-6, batch_size=1024)
    estimates = [
        PoolEstimator(relevance_model, counts, bigram_model).predict(example.matches)
        for example, counts in pairs
    ]
    return PoolEstimator(relevance_model, _count_references(examples), bigram_model), estimates


def fit_mlp(
    rows: Iterable[TrainingRows],
    hidden_size: int,
    epochs: int,
    weight_decay: float,
    batch_size: int = 512,
) -> MlpClassifier:
    features, targets, weights = stack_rows(rows)
    scaler = fit_scaler(features)
    x, y, w = map(torch.from_numpy, (scaler.transform(features), targets, weights / weights.mean()))
    torch.manual_seed(0)
    hidden_layer = torch.nn.Linear(x.shape[1], hidden_size)
    output_layer = torch.nn.Linear(hidden_size, 1)
    output_layer.bias.data[:] = torch.logit((y * w).mean())
    model = torch.nn.Sequential(hidden_layer, torch.nn.ReLU(), output_layer, torch.nn.Flatten(0))
    optimizer = torch.optim.Adam(model.parameters(), weight_decay=weight_decay)
    batches = [batch for _ in range(epochs) for batch in torch.randperm(len(x)).split(batch_size)]
    scheduler = torch.optim.lr_scheduler.OneCycleLR(optimizer, 5e-3, total_steps=len(batches))
    for batch in batches:
        optimizer.zero_grad()
        loss = torch.nn.functional.binary_cross_entropy_with_logits(
            model(x[batch]), y[batch], w[batch]
        )
        loss.backward()
        optimizer.step()
        scheduler.step()
    hidden_weights, hidden_bias, output_weights, output_bias = (
        parameter.detach().numpy() for parameter in model.parameters()
    )
    return MlpClassifier(scaler, hidden_weights.T, hidden_bias, output_weights[0], output_bias[0])


def _fit_relevance_model(
    examples: Sequence[QuestionExample], rng: np.random.Generator
) -> RelevanceModel:
    term_rows = map(_build_term_rows, examples)
    term_model = fit_mlp(term_rows, hidden_size=16, epochs=30, weight_decay=1e-3, batch_size=128)

    def fit_pass(feature_matrices: Iterable[Floats]) -> MlpClassifier:
        rows = (
            _sample_sentence_rows(example, features, rng)
            for example, features in zip(examples, feature_matrices, strict=True)
        )
        return fit_mlp(rows, hidden_size=32, epochs=4, weight_decay=3e-4)

    first_pass_features = [
        compute_first_pass_features(example.matches, term_model).astype(np.float32)
        for example in examples
    ]
    first_pass_model = fit_pass(first_pass_features)
    second_pass_model = fit_pass(
        compute_second_pass_features(example.matches, features, first_pass_model)
        for example, features in zip(examples, first_pass_features, strict=True)
    )
    return RelevanceModel(term_model, first_pass_model, second_pass_model)


def _build_term_rows(example: QuestionExample) -> TrainingRows:
    """Return a row for each matched term, whose target is its fraction of relevant occurrences."""
    counts = example.matches.exact_counts
    totals = counts.sum(axis=0)
    targets = example.is_relevant @ counts / np.maximum(totals, 1)
    is_matched = totals > 0
    features = example.matches.compute_term_features()
    return features[is_matched], targets[is_matched], np.ones(is_matched.sum())


def _sample_sentence_rows(
    example: QuestionExample, features: Floats, rng: np.random.Generator
) -> TrainingRows:
    lengths, is_relevant = example.matches.pool.token_counts + 2, example.is_relevant
    rows, weights = sample_rows(lengths * (1 + 4 * is_relevant), 250, rng)
    # Without this, the few questions with very long passages would outweigh all the others.
    passage_weights = np.where(is_relevant, (300 / (is_relevant @ lengths + 50)) ** 0.7, 1)
    return features[rows], is_relevant[rows], weights * (lengths * passage_weights)[rows]


def _sample_bigram_rows(
    example: QuestionExample,
    relevance_model: RelevanceModel,
    reference_counts: ReferenceCounts,
    rng: np.random.Generator,
) -> TrainingRows:
    """Return every positive bigram of `example`, and an importance sample of the negative ones."""
    pool, labels = example.matches.pool, example.bigram_labels
    relevance = relevance_model.predict(example.matches)
    answer_counts = reference_counts.bigrams[pool.bigram_keys][:, 0]
    importance = np.sqrt((pool.count_bigrams(relevance) + 0.01) * (answer_counts + 0.5))
    negative_rows, negative_weights = sample_rows(importance * ~labels, 500, rng)
    rows = np.concatenate([negative_rows, np.flatnonzero(labels)])
    features = compute_bigram_features(example.matches, relevance, reference_counts)
    weights = np.concatenate([negative_weights, np.ones(labels.sum())])
    return features[rows].astype(np.float32), labels[rows], weights


def _count_references_out_of_fold(examples: Sequence[QuestionExample]) -> list[ReferenceCounts]:
    """Return, for each of `examples`, the counts from the folds that do not hold its series."""
    series = [example.series for example in examples]
    folds = GroupKFold(min(_MAX_FOLD_COUNT, len(set(series)))).split(series, groups=series)
    counts_by_row: dict[int, ReferenceCounts] = {}
    for training_rows, held_out_rows in folds:
        counts = _count_references([examples[row] for row in training_rows])
        counts_by_row |= dict.fromkeys(held_out_rows.tolist(), counts)
    return [counts_by_row[row] for row in range(len(examples))]


def _count_references(examples: Sequence[QuestionExample]) -> ReferenceCounts:
    word_keys, bigram_keys = [], []
    for example in examples:
        # Each reference answer counts once, so repeated and synthetic questions are skipped.
        if example.is_single_thread and example.matches.question.terms:
            pool, weights = example.matches.pool, example.is_relevant * 1.0
            passage_words = pool.word_keys[pool.count_words(weights) > 0]
            passage_bigrams = pool.bigram_keys[pool.count_bigrams(weights) > 0]
            word_keys.append((np.unique(hash_words(example.reference_stems)), passage_words))
            bigram_keys.append((example.reference_bigram_keys, passage_bigrams))
    return ReferenceCounts(_build_count_table(word_keys), _build_count_table(bigram_keys))


def _build_count_table(key_pairs: list[tuple[Integers, Integers]]) -> ChecksumTable:
    """Count the keys in `key_pairs`, which holds each question's answer keys and passage keys."""
    triples = [(answer, passage, np.intersect1d(answer, passage)) for answer, passage in key_pairs]
    columns = [np.concatenate(column) for column in zip(*triples, strict=True)]
    keys = np.unique(np.concatenate(columns))
    counts = np.array(
        [np.bincount(keys.searchsorted(column), minlength=len(keys)) for column in columns]
    )
    is_informative = (counts[0] > 0) | (counts[1] > 2)
    return ChecksumTable(keys[is_informative], counts.T[is_informative].astype(np.uint16))
