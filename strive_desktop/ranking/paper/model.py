"""Sections 3.5 and 3.6: stacking and striving over the 20 base classifiers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from strive_desktop.ranking.combiner import Combiner, Floats
from strive_desktop.ranking.document import Document, Example
from strive_desktop.ranking.ensemble import (
    BaseClassifier,
    ClassifierOutputs,
    Ensemble,
    Fold,
    build_history,
    build_stacking_inputs,
    build_striving_inputs,
    select_best_classifier,
    split_by_thread,
)
from strive_desktop.ranking.paper.bernoulli import BernoulliNaiveBayes
from strive_desktop.ranking.paper.features import (
    ChiSquaredSelector,
    Labels,
    TermVectors,
    find_unique_rows,
)
from strive_desktop.ranking.paper.knn import KnnClassifier
from strive_desktop.ranking.paper.multinomial import MultinomialNaiveBayes
from strive_desktop.ranking.paper.ngrams import FeaturePool, NgramCounts, NgramVocabulary
from strive_desktop.ranking.paper.sentence_view import (
    aggregate_sentence_output,
    infer_sentence_labels,
)
from strive_desktop.ranking.paper.svm import SupportVectorMachine, fit_linear_svm
from strive_desktop.ranking.paper.tree import DecisionTree

STACKING, STRIVE = "Stacking", "STRIVE"
_HISTORY_FOLD_COUNT = 5

_BASE_CLASSIFIERS: Mapping[str, Callable[[TermVectors, Labels], BaseClassifier[TermVectors]]] = {
    "Dnet": DecisionTree,
    "NB": MultinomialNaiveBayes,
    "MBNB": BernoulliNaiveBayes,
    "SVM": SupportVectorMachine,
    "kNN": KnnClassifier,
}


class _RepresentationEnsemble:
    """The five base classifiers of one view and one representation."""

    def __init__(self, counts: sparse.csr_array, labels: Labels, feature_pool: FeaturePool) -> None:
        self._selector = ChiSquaredSelector.fit(counts, labels, feature_pool)
        vectors = self._selector.transform(counts)
        self._ensemble: Ensemble[TermVectors] = Ensemble(
            {name: fit(vectors, labels) for name, fit in _BASE_CLASSIFIERS.items()}
        )

    def predict(self, counts: sparse.csr_array) -> ClassifierOutputs:
        vectors = self._selector.transform(counts)
        unique_rows, inverse = find_unique_rows(vectors.counts)
        outputs = self._ensemble.predict(vectors.select_rows(unique_rows))
        return {name: output.take(inverse) for name, output in outputs.items()}


class _PaperEnsemble:
    """The 20 base classifiers: 2 views × 2 representations × 5 algorithms."""

    def __init__(
        self,
        counts: NgramCounts,
        document_labels: Labels,
        sentence_labels: Labels,
        feature_pools: Mapping[str, FeaturePool],
    ) -> None:
        document_counts = counts.sum_by_document()
        self._document_view = {
            representation: _RepresentationEnsemble(document_counts, document_labels, pool)
            for representation, pool in feature_pools.items()
        }
        self._sentence_view = {
            representation: _RepresentationEnsemble(counts.by_sentence, sentence_labels, pool)
            for representation, pool in feature_pools.items()
        }

    def predict(self, counts: NgramCounts) -> ClassifierOutputs:
        document_counts = counts.sum_by_document()
        return {
            f"{name} (document, {representation})": output
            for representation, ensemble in self._document_view.items()
            for name, output in ensemble.predict(document_counts).items()
        } | {
            f"{name} (sentence, {representation})": aggregate_sentence_output(output, counts)
            for representation, ensemble in self._sentence_view.items()
            for name, output in ensemble.predict(counts.by_sentence).items()
        }


class PaperModel:
    """The paper's whole system. `examples` must include both classes and several threads."""

    def __init__(self, examples: Sequence[Example]) -> None:
        documents = [example.document for example in examples]
        labels = np.array([example.is_action for example in examples], dtype=bool)
        sentence_labels = np.concatenate([infer_sentence_labels(example) for example in examples])
        self._vocabulary = NgramVocabulary(documents)
        counts = self._vocabulary.count_ngrams(documents)
        feature_pools = self._vocabulary.feature_pools

        def predict_fold(fold: Fold) -> ClassifierOutputs:
            ensemble = _PaperEnsemble(
                counts.select_documents(fold.training),
                labels[fold.training],
                sentence_labels[counts.get_sentence_rows(fold.training)],
                feature_pools,
            )
            return ensemble.predict(counts.select_documents(fold.held_out))

        folds = split_by_thread(
            [example.thread for example in examples], labels, _HISTORY_FOLD_COUNT
        )
        history_outputs = build_history(folds, predict_fold)
        self.best_classifier_name = select_best_classifier(history_outputs, labels)
        self._stacking = _fit_metaclassifier(build_stacking_inputs(history_outputs).values, labels)
        self._striving = _fit_metaclassifier(
            build_striving_inputs(history_outputs, self.best_classifier_name).values, labels
        )
        self._ensemble = _PaperEnsemble(counts, labels, sentence_labels, feature_pools)

    def predict_base_outputs(self, documents: Sequence[Document]) -> ClassifierOutputs:
        return self._ensemble.predict(self._vocabulary.count_ngrams(documents))

    def predict_log_odds(self, documents: Sequence[Document]) -> dict[str, Floats]:
        """Return uncalibrated log-odds by method: each base classifier, `STACKING`, `STRIVE`."""
        outputs = self.predict_base_outputs(documents)
        stacking_matrix = build_stacking_inputs(outputs).values
        striving_matrix = build_striving_inputs(outputs, self.best_classifier_name).values
        return {name: output.log_odds for name, output in outputs.items()} | {
            STACKING: self._stacking.predict_log_odds(stacking_matrix),
            STRIVE: self._striving.predict_log_odds(striving_matrix),
        }


def _fit_metaclassifier(inputs: Floats, labels: Labels) -> Combiner:
    """Fit a linear SVM on `inputs` standardised to zero mean and unit variance."""
    combiner = Combiner.create_untrained(inputs)
    weights, bias = fit_linear_svm(combiner.standardize_inputs(inputs), labels)
    return replace(combiner, weights=weights, bias=bias)
