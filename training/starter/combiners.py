"""Fits the combiner and the highlighter, on samples held out from all classifiers and teachers."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from strive_desktop.ranking.combiner import Combiner, Floats
from strive_desktop.ranking.document import HeaderSignal
from strive_desktop.ranking.serialization import to_arrays
from strive_desktop.ranking.starter import build_highlighter_inputs
from strive_desktop.ranking.starter_classifiers import NamedArrays, StarterClassifiers
from training.starter.samples import Sample

# Probabilities should be calibrated for real messages: Parakweet has only single sentences, and
# model-written mail is easier to classify than real mail.
_SAMPLE_WEIGHT_BY_SOURCE = defaultdict(lambda: 0.4, mailex=1.0)
_SHRINKAGE = 3


def fit_combiners(classifier_arrays: NamedArrays, samples: Sequence[Sample]) -> NamedArrays:
    """Return the arrays that `Starter` needs in addition to `classifier_arrays`."""
    classifiers = StarterClassifiers(classifier_arrays)
    batch = classifiers.build_batch([sample.example.document for sample in samples])
    inputs = classifiers.compute_combiner_inputs(batch)
    labels = np.array([sample.is_action for sample in samples])
    sample_weights = [_SAMPLE_WEIGHT_BY_SOURCE[sample.source] for sample in samples]
    # The labelled corpora have no headers, so each signal gets a narrow prior: ±1 in log-odds.
    is_signal = [
        name.rpartition(" ")[2].upper() in HeaderSignal.__members__ for name in inputs.names
    ]
    shrinkage = np.where(
        is_signal, Combiner.create_untrained(inputs.values).scale ** -2, _SHRINKAGE
    )
    combiner = Combiner.fit(inputs.values, labels, sample_weights, shrinkage)
    log_odds_by_document = np.split(batch.line_log_odds, batch.document_line_offsets[1:-1])
    highlighter = _fit_highlighter(samples, [log_odds[1:] for log_odds in log_odds_by_document])
    return (
        {"input_names": np.array(inputs.names)}
        | to_arrays(combiner, "combiner.")
        | to_arrays(highlighter, "highlighter.")
    )


def _fit_highlighter(samples: Sequence[Sample], sentence_log_odds: Sequence[Floats]) -> Combiner:
    """Fit the probability that a sentence is a request, given that its message contains one."""
    positive_rows = [row for row, sample in enumerate(samples) if any(sample.labels)]
    positives = [samples[row] for row in positive_rows]
    labels = np.array([label for sample in positives for label in sample.labels[1:]], float)
    sample_weights = [_SAMPLE_WEIGHT_BY_SOURCE[s.source] for s in positives for _ in s.sentences]
    inputs = build_highlighter_inputs([sentence_log_odds[row] for row in positive_rows])
    return Combiner.fit(inputs, labels, sample_weights)
