"""Compare each classifier and its indicators with a pointwise reference implementation."""

import math
from statistics import fmean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.linalg import norm
from sklearn.metrics import f1_score
from sklearn.svm import SVC

from strive_desktop.ranking.ensemble import ClassifierOutput
from strive_desktop.ranking.geometry import normalize_rows
from strive_desktop.ranking.paper.bernoulli import BernoulliNaiveBayes
from strive_desktop.ranking.paper.features import TermVectors
from strive_desktop.ranking.paper.knn import KnnClassifier, compute_f1_by_threshold
from strive_desktop.ranking.paper.multinomial import MultinomialNaiveBayes
from strive_desktop.ranking.paper.svm import SOLVER_TOLERANCE, SupportVectorMachine, fit_linear_svm
from strive_desktop.ranking.paper.tree import STRUCTURE_PRIOR, DecisionTree

FEATURE_COUNT = 9


@pytest.fixture(params=range(3))
def dataset(request):
    """Training vectors with many duplicates, their labels, and unseen, seen and empty queries."""
    rng = np.random.default_rng(request.param)
    counts = rng.poisson(0.4, (312, FEATURE_COUNT)).astype(np.float32)
    counts[1:300, -1] = 0  # a query with only this feature has fewer than k neighbours
    counts[[0, -4, -3, -2, -1]] = [
        [1] * FEATURE_COUNT,
        counts[1],
        [0] * FEATURE_COUNT,
        *np.eye(FEATURE_COUNT)[-2:],
    ]
    labels = counts[:, :4] @ [3, 2, -2, -2] + rng.normal(size=312) > 0.5
    idf = rng.uniform(1, 3, FEATURE_COUNT).astype(np.float32)
    vectors = TermVectors(counts, normalize_rows(counts * idf))
    training_rows, query_rows = np.arange(300), np.arange(300, 312)
    return vectors.select_rows(training_rows), labels[:300], vectors.select_rows(query_rows)


def assert_output_matches(output: ClassifierOutput, expected_rows):
    for row, (expected_log_odds, expected_indicators) in enumerate(expected_rows):
        assert output.log_odds[row] == pytest.approx(expected_log_odds, abs=1e-4)
        actual_indicators = {name: values[row] for name, values in output.indicators.items()}
        assert actual_indicators == pytest.approx(expected_indicators, abs=1e-4)


def compute_mean(values, weights=None):
    return fmean(values, weights) if len(values) else 0


def compute_deviation(values, weights=None):
    mean = compute_mean(values, weights)
    return math.sqrt(compute_mean([(value - mean) ** 2 for value in values], weights))


def compute_sensitivity(changes, weights=None):
    return {
        "mean change": compute_mean(changes, weights),
        "change deviation": compute_deviation(changes, weights),
    }


def compute_naive_bayes_output(compute_log_joint, document, nearby_documents, deletions):
    """Return λ(`document`) and its indicators, with Δ uniform over `nearby_documents`."""

    def compute_log_odds(z):
        return compute_log_joint(z, True) - compute_log_joint(z, False)

    log_odds = compute_log_odds(document)
    nearby_changes = [compute_log_odds(z) - log_odds for z in nearby_documents]
    deletion_log_odds = [compute_log_odds(z) for z in deletions]
    deletion_changes = [value - log_odds for value in deletion_log_odds]
    return log_odds, compute_sensitivity(nearby_changes) | {
        "mean absolute change": compute_mean([abs(change) for change in deletion_changes]),
        "max increase": max([0, *deletion_changes]),
        "max decrease": -min([0, *deletion_changes]),
        "reversal rate": compute_mean([(z > 0) != (log_odds > 0) for z in deletion_log_odds]),
    }


def test_multinomial_naive_bayes_matches_reference(dataset):
    vectors, labels, queries = dataset

    def compute_log_joint(document, label):
        class_counts = vectors.counts[labels == label]
        log_joint = math.log((len(class_counts) + 1) / (len(labels) + 2))
        for word, count in enumerate(document):
            prior = vectors.counts[:, word].sum() / vectors.counts.sum()
            smoothed_count = class_counts[:, word].sum() + FEATURE_COUNT * prior
            estimate = smoothed_count / (class_counts.sum() + FEATURE_COUNT)
            log_joint += float(count) * math.log(estimate)
        return log_joint

    def compute_expected(document):
        occurrences = [word for word in range(FEATURE_COUNT) for _ in range(int(document[word]))]
        deletions = [document - np.eye(FEATURE_COUNT)[word] for word in occurrences]
        return compute_naive_bayes_output(compute_log_joint, document, deletions, deletions)

    output = MultinomialNaiveBayes(vectors, labels)(queries)
    assert_output_matches(output, map(compute_expected, queries.counts))


def test_bernoulli_naive_bayes_matches_reference(dataset):
    vectors, labels, queries = dataset
    presence = vectors.counts > 0

    def compute_log_joint(document, label):
        class_presence = presence[labels == label]
        log_joint = math.log((len(class_presence) + 1) / (len(labels) + 2))
        for word, is_present in enumerate(document):
            prior = (presence[:, word].sum() + 1) / (len(labels) + 2)
            estimate = (class_presence[:, word].sum() + 2 * prior) / (len(class_presence) + 2)
            log_joint += math.log(estimate if is_present else 1 - estimate)
        return log_joint

    def compute_expected(document):
        bit_flips = [document ^ bit for bit in np.eye(FEATURE_COUNT, dtype=bool)]
        deletions = [z for z in bit_flips if z.sum() < document.sum()]
        return compute_naive_bayes_output(compute_log_joint, document, bit_flips, deletions)

    output = BernoulliNaiveBayes(vectors, labels)(queries)
    assert_output_matches(output, map(compute_expected, queries.counts > 0))


def test_decision_tree_matches_reference(dataset):
    vectors, labels, queries = dataset
    presence = vectors.counts > 0

    def compute_evidence(mask):
        positive_count, negative_count = int(labels[mask].sum()), int((~labels[mask]).sum())
        numerator = math.factorial(positive_count) * math.factorial(negative_count)
        return numerator / math.factorial(positive_count + negative_count + 1)

    def grow_leaves(path, mask):
        split_scores = [
            STRUCTURE_PRIOR * compute_evidence(mask & column) * compute_evidence(mask & ~column)
            for column in presence.T
        ]
        if max(split_scores) <= compute_evidence(mask):
            probability = (labels[mask].sum() + 1) / (mask.sum() + 2)
            return [(path, math.log(probability / (1 - probability)))]
        word = split_scores.index(max(split_scores))
        return [
            leaf
            for bit in (0, 1)
            for leaf in grow_leaves(path | {word: bit}, mask & (presence[:, word] == bit))
        ]

    def compute_expected(document):
        flips_and_log_odds = [
            (sum(document[word] != bit for word, bit in path.items()), leaf_log_odds)
            for path, leaf_log_odds in leaves
        ]
        (log_odds,) = (value for flip_count, value in flips_and_log_odds if flip_count == 0)
        changes = [value - log_odds for flip_count, value in flips_and_log_odds if flip_count]
        weights = [math.exp(-flip_count) for flip_count, _ in flips_and_log_odds if flip_count]
        return log_odds, compute_sensitivity(changes, weights)

    leaves = grow_leaves({}, np.ones(len(labels), dtype=bool))
    assert len(leaves) > 3
    output = DecisionTree(vectors, labels)(queries)
    assert_output_matches(output, map(compute_expected, queries.counts > 0))


def test_svm_matches_reference(dataset):
    vectors, labels, queries = dataset
    svm = SupportVectorMachine(vectors, labels)

    def compute_log_odds(point):
        return point @ svm.weights + svm.bias

    support_vectors = [
        (point, label)
        for point, label in zip(vectors.tfidf, labels, strict=True)
        if compute_log_odds(point) * (1 if label else -1) <= 1 + SOLVER_TOLERANCE
    ]

    def compute_expected(d):
        distances = [norm(v - d) for v, _ in support_vectors]
        epsilon = min(distances) / 2
        targets = support_vectors if epsilon > 1e-6 else []
        weights = [math.exp(-distance + 2 * epsilon) for distance in distances]
        shifted_points = [d + epsilon / norm(v - d) * (v - d) for v, _ in targets]
        changes = [compute_log_odds(z) - compute_log_odds(d) for z in shifted_points]
        return compute_log_odds(d), compute_sensitivity(changes, weights) | {
            "min distance": min(distances),
            "mean distance": compute_mean([norm(v - d) for v, _ in targets], weights),
            "positive fraction": compute_mean([float(label) for _, label in targets], weights),
        }

    assert_output_matches(svm(queries), map(compute_expected, queries.tfidf))


def test_linear_svm_approximates_exact_solver_with_unpenalized_bias(dataset):
    vectors, labels, _ = dataset
    points = 3 * vectors.tfidf
    exact_svm = SVC(kernel="linear", C=1 / norm(points, axis=1).mean() ** 2).fit(points, labels)
    weights, bias = fit_linear_svm(points, labels)
    assert points @ weights + bias == pytest.approx(exact_svm.decision_function(points), abs=0.1)


class ReferenceKnn:
    def __init__(self, points, labels):
        self.points = points.astype(float)
        self.k = 2 * (math.ceil(math.log2(len(labels))) + 1)
        self.class_signs = np.array(
            [np.where(labels, 1, -1)[(self.points == t).all(axis=1)].mean() for t in self.points]
        )

    def find_neighbours(self, x):
        """Return (point, cosine, class sign) tuples. Duplicate points share their mean sign."""
        cosines = self.points @ x / (norm(x) or 1)
        nearest_rows = [row for row in np.argsort(-cosines)[: self.k] if cosines[row] > 0]
        return [(self.points[row], cosines[row], self.class_signs[row]) for row in nearest_rows]

    def compute_vote(self, x):
        return sum(cosine * sign for _, cosine, sign in self.find_neighbours(x))

    def shift_to_boundary(self, d, n):
        """Shift `d` toward `n` as far as its Voronoi boundary, by bisection on β."""
        other_points = self.points[self.points.any(axis=1) & (norm(self.points - d, axis=1) > 1e-6)]
        lower_beta, upper_beta = 0, 1
        for _ in range(30):
            beta = (lower_beta + upper_beta) / 2
            z = d + beta * (n - d)
            if norm(z - d) <= norm(other_points - z, axis=1).min():
                lower_beta = beta
            else:
                upper_beta = beta
        return d + lower_beta * (n - d)


def test_knn_matches_reference(dataset):
    vectors, labels, queries = dataset
    knn, reference = KnnClassifier(vectors, labels), ReferenceKnn(vectors.tfidf, labels)

    def compute_expected(d):
        neighbours = reference.find_neighbours(d)
        shifted_points = [reference.shift_to_boundary(d, n) for n, _, _ in neighbours]
        log_odds = reference.compute_vote(d) - knn.threshold
        shifted_log_odds = [reference.compute_vote(z) - knn.threshold for z in shifted_points]
        distances = [norm(n - d) for n, _, _ in neighbours]
        return log_odds, compute_sensitivity([value - log_odds for value in shifted_log_odds]) | {
            "reversal rate": compute_mean([(z > 0) != (log_odds > 0) for z in shifted_log_odds]),
            "mean shift length": compute_mean([norm(z - d) for z in shifted_points]),
            "min distance": min(distances, default=0),
            "max distance": max(distances, default=0),
            "mean distance": compute_mean(distances),
            "distance deviation": compute_deviation(distances),
            "positive fraction": compute_mean([(sign + 1) / 2 for _, _, sign in neighbours]),
            "class agreement": abs(compute_mean([sign for _, _, sign in neighbours])),
        }

    assert_output_matches(knn(queries), map(compute_expected, queries.tfidf.astype(float)))


def test_s_cut_maximizes_leave_one_out_f1():
    rng = np.random.default_rng(0)
    points = normalize_rows(rng.random((60, 4)))
    labels = points[:, 0] + rng.normal(0, 0.2, 60) > 0.7

    def compute_leave_one_out_vote(row):
        mask = np.arange(60) != row
        return ReferenceKnn(points[mask], labels[mask]).compute_vote(points[row])

    votes = np.array([compute_leave_one_out_vote(row) for row in range(60)])
    threshold = KnnClassifier(TermVectors(None, points), labels).threshold
    max_f1 = max(f1_score(labels, votes > vote) for vote in votes)
    assert f1_score(labels, votes > threshold) == max_f1 > f1_score(labels, votes > 0)


@given(st.lists(st.tuples(st.booleans(), st.integers(-1, 1)), min_size=1))
def test_f1_by_threshold_matches_f1_score(labels_and_scores):
    labels, scores = map(np.array, zip(*labels_and_scores, strict=True))
    thresholds = np.array([-2, 0, 0.5, 1])
    expected = [f1_score(labels, scores > threshold, zero_division=0) for threshold in thresholds]
    assert compute_f1_by_threshold(labels, scores, thresholds).tolist() == expected
