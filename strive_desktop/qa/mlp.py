"""A multilayer perceptron (MLP) with one hidden ReLU layer."""

from dataclasses import dataclass

import numpy as np

from strive_desktop.qa.arrays import Floats
from strive_desktop.qa.classifiers import ClippingScaler
from strive_desktop.ranking.combiner import sigmoid


@dataclass(frozen=True)
class MlpClassifier:
    scaler: ClippingScaler
    hidden_weights: Floats
    hidden_bias: Floats
    weights: Floats
    bias: Floats

    def predict_probabilities(self, features: Floats) -> Floats:
        scaled = self.scaler.transform(features)
        activations = np.maximum(scaled @ self.hidden_weights + self.hidden_bias, 0)
        return sigmoid(activations @ self.weights + self.bias)
