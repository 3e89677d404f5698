"""The sentence network: a small CNN distilled from fine-tuned transformers, run with numpy.

Dilated convolutions run over a stream of word embeddings and are max-pooled per line. Each line is
then classified together with the adjacent lines, the subject and the mean line of its passage.
"""

from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from strive_desktop.ranking.tokens import END_ID, GAP_ID, GAP_WIDTH, ID_COUNT, Offsets, TokenIds

type Float32Array = NDArray[np.float32]

_MAX_SEGMENT_TOKENS = 80  # max-pooling over many more tokens would activate every channel
_MAX_LENGTH_FEATURE_SEGMENTS = 40  # the teachers cannot distinguish longer passages
_SEGMENTS_PER_CHUNK = 96  # keeps the convolutions' working set within the CPU cache
POSITION_FEATURE_COUNT = 4


class StreamLayout(NamedTuple):
    """A token stream divided into *segments*: lines, parts of long lines, and gaps."""

    token_offsets: Offsets  # each segment's first index in the stream, then the stream's length
    subject_indices: Offsets  # each passage's first segment
    # The remaining fields have one row per segment.
    is_gap: NDArray[np.bool_]
    is_line_start: NDArray[np.bool_]
    passage_indices: Offsets
    position_features: Float32Array

    @classmethod
    def from_stream(cls, stream: TokenIds) -> Self:
        is_gap_token = stream == GAP_ID
        is_first_token = np.ones(len(stream), bool)
        is_first_token[1:] = (stream[:-1] == END_ID) | (is_gap_token[:-1] & ~is_gap_token[1:])
        token_indices = np.arange(len(stream))
        index_in_line = token_indices - np.maximum.accumulate(token_indices * is_first_token)
        starts = np.flatnonzero(index_in_line % _MAX_SEGMENT_TOKENS == 0)
        token_offsets = np.append(starts, len(stream))

        is_gap = is_gap_token[starts]
        passage_indices = np.cumsum(is_gap) - is_gap
        gap_indices = np.flatnonzero(is_gap)
        subject_indices = np.append(0, gap_indices[:-1] + 1)
        index_in_passage = np.arange(len(starts)) - subject_indices[passage_indices]
        passage_lengths = (gap_indices - subject_indices)[passage_indices]
        position_features = np.column_stack(
            [
                index_in_passage == 0,
                index_in_passage / passage_lengths,
                np.log(np.minimum(passage_lengths, _MAX_LENGTH_FEATURE_SEGMENTS)) / 2,
                np.log(np.diff(token_offsets)) / 2,
            ]
        )
        return cls(
            token_offsets,
            subject_indices,
            is_gap,
            is_first_token[starts],
            passage_indices,
            position_features.astype(np.float32),
        )


class SentenceNetwork:
    def __init__(self, arrays: Mapping[str, Float32Array]) -> None:
        self._weights = {name: array.astype(np.float32) for name, array in arrays.items()}
        self._embedding = self._weights["embedding"]  # all unknown words share the last row
        self._depth = sum(name.startswith("convolution") for name in arrays) // 2

    def predict_log_odds(self, stream: TokenIds) -> Float32Array:
        """Return the log-odds that each line of `stream` is a request."""
        layout = StreamLayout.from_stream(stream)
        features = self._encode_segments(stream, layout.token_offsets)
        segment_log_odds = self._classify_segments(features, layout)
        line_starts = np.flatnonzero(layout.is_line_start)
        return np.maximum.reduceat(segment_log_odds, line_starts)[~layout.is_gap[line_starts]]

    def _encode_segments(self, stream: TokenIds, token_offsets: Offsets) -> Float32Array:
        radius = 2**self._depth - 1  # of the receptive field, in tokens
        padded = np.pad(stream, GAP_WIDTH, constant_values=GAP_ID)[GAP_WIDTH - radius :]
        taps, tap_rows = self._precompute_first_layer(padded)
        features = []
        for start in range(0, len(token_offsets) - 1, _SEGMENTS_PER_CHUNK):
            offsets = token_offsets[start : start + _SEGMENTS_PER_CHUNK + 1]
            channels = self._apply_convolutions(
                taps, tap_rows[offsets[0] : offsets[-1] + 2 * radius]
            )
            # Non-negative floats sort like their bit patterns, and integers compare faster.
            pooled = np.maximum.reduceat(channels.view(np.int32), offsets[:-1] - offsets[0])
            features.append(self._apply_layer("line", pooled.view(np.float32)))
        return np.concatenate(features)

    def _precompute_first_layer(self, token_ids: TokenIds) -> tuple[Float32Array, Offsets]:
        """Apply the first convolution's left, middle and right taps to each distinct word.

        Return that table and the row in it of each of `token_ids`. Words repeat, so this saves most
        of the layer's cost.
        """
        is_present = np.zeros(ID_COUNT, bool)
        is_present[token_ids] = True
        vectors = self._embedding.take(np.flatnonzero(is_present), axis=0, mode="clip")
        taps = vectors @ np.stack(np.split(self._weights["convolution0.weight"], 3))
        taps[1] += self._weights["convolution0.bias"]
        return taps, (np.cumsum(is_present) - 1).take(token_ids)

    def _apply_convolutions(self, taps: Float32Array, tap_rows: Offsets) -> Float32Array:
        """Apply width-3 convolutions with dilations 1, 2, 4, ..., residual after the first."""
        x: Float32Array = taps[0].take(tap_rows[:-2], axis=0)
        x += taps[1].take(tap_rows[1:-1], axis=0)
        x += taps[2].take(tap_rows[2:], axis=0)
        x = _apply_relu(x)
        for level in range(1, self._depth):
            dilation = 2**level
            left, middle, right = x[: -2 * dilation], x[dilation:-dilation], x[2 * dilation :]
            x = self._apply_layer(f"convolution{level}", left, middle, right)
            x += middle
        return x

    def _classify_segments(self, features: Float32Array, layout: StreamLayout) -> Float32Array:
        features[layout.is_gap] = 0
        segment_counts = np.bincount(layout.passage_indices).astype(np.float32)[:, None] - 1
        means = np.add.reduceat(features, layout.subject_indices)
        means /= segment_counts
        passage_features = self._apply_layer("passage", means, features[layout.subject_indices])
        # The stream ends in a gap, so only zeros wrap around.
        previous, following = np.roll(features, 1, axis=0), np.roll(features, -1, axis=0)
        hidden = self._apply_layer(
            "context",
            features,
            previous,
            following,
            passage_features[layout.passage_indices],
            layout.position_features,
        )
        # "verdict" is the stored name of the output layer.
        log_odds: Float32Array = hidden @ self._weights["verdict.weight"][:, 0]
        return log_odds + self._weights["verdict.bias"]

    def _apply_layer(self, name: str, *inputs: Float32Array) -> Float32Array:
        output: Float32Array = np.concatenate(inputs, axis=1) @ self._weights[f"{name}.weight"]
        output += self._weights[f"{name}.bias"]
        return _apply_relu(output)


def _apply_relu(x: Float32Array) -> Float32Array:
    # numpy vectorises `maximum` for two arrays, but not for an array and a scalar.
    return np.maximum(x, np.zeros(x.shape[-1], x.dtype), out=x)
