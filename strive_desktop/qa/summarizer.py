"""The complete model, which selects the sentences of a pool that answer a question."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cache

import numpy as np

from strive_desktop.bundled import RESOURCES
from strive_desktop.qa import baselines
from strive_desktop.qa.arrays import Floats
from strive_desktop.qa.candidates import CandidatePool
from strive_desktop.qa.coverage import mask_eligible_sentences
from strive_desktop.qa.ensembles import CLASSIFIER_NAMES, SentenceEnsembles
from strive_desktop.qa.estimators import PoolEstimates, PoolEstimator
from strive_desktop.qa.lexicon import Lexicon
from strive_desktop.qa.matches import TermMatches
from strive_desktop.qa.proximity import compute_proximity_factors
from strive_desktop.qa.question import Question
from strive_desktop.qa.selection import select_sentences
from strive_desktop.ranking.combiner import sigmoid
from strive_desktop.ranking.serialization import from_arrays, serialize_as

WEIGHTS_PATH = RESOURCES / "ask.npz"


class AnswerSystem(StrEnum):
    """A method of scoring sentences. `strive evaluate` prints the values."""

    LEAD = "Lead"
    TF_IDF = "TF-IDF"
    SMOOTHED_TF_IDF = "Smoothed TF-IDF"
    SVM = "SVM"
    HMM = "HMM"
    CRF = "CRF"
    MAXENT = "MaxEnt"
    HOMOGENEOUS = "Homogeneous"
    HETEROGENEOUS = "Heterogeneous"
    STRIVE = "STRIVE"  # our combiner, which is not one of the paper's ensembles


DEFAULT_SYSTEM = AnswerSystem.STRIVE

_BASELINE_SCORERS = {
    AnswerSystem.LEAD: baselines.score_lead,
    AnswerSystem.TF_IDF: baselines.score_tf_idf,
    AnswerSystem.SMOOTHED_TF_IDF: baselines.score_smoothed_tf_idf,
}


@dataclass(frozen=True)
class Summarizer:
    lexicon: Lexicon
    ensembles: SentenceEnsembles
    estimator: PoolEstimator = serialize_as("reader")

    def compute_estimates(self, question: Question, pool: CandidatePool) -> PoolEstimates:
        return self.estimator.predict(TermMatches(question, pool, self.lexicon))

    def select_answer(
        self, estimates: PoolEstimates, max_words: int, system: AnswerSystem = DEFAULT_SYSTEM
    ) -> list[int]:
        """Return rows of the pool in display order, or none if it does not cover the question."""
        if score_baseline := _BASELINE_SCORERS.get(system):
            scores = score_baseline(estimates.matches)
        else:
            is_eligible = mask_eligible_sentences(estimates, self.estimator.reference_counts)
            if not is_eligible.any():
                return []
            scores = self._score_sentences(estimates, system)
            scores = scores * compute_proximity_factors(estimates) * is_eligible
        pool = estimates.matches.pool
        return select_sentences(pool, scores, estimates.bigram_probabilities, max_words)

    def _score_sentences(self, estimates: PoolEstimates, system: AnswerSystem) -> Floats:
        match system:
            case AnswerSystem.HOMOGENEOUS:
                return self.ensembles.score_homogeneous(estimates)
            case AnswerSystem.HETEROGENEOUS:
                return self.ensembles.score_heterogeneous(estimates)
            case AnswerSystem.STRIVE:
                return self.ensembles.score_with_combiner(estimates)
            case _:
                decision_values = self.ensembles.classifiers.compute_decision_values(estimates)
                return sigmoid(decision_values[:, CLASSIFIER_NAMES.index(system)])


@cache
def load_summarizer() -> Summarizer:
    """Load the shipped weights, once in each process."""
    with np.load(WEIGHTS_PATH, allow_pickle=False) as arrays:
        return from_arrays(Summarizer, arrays)
