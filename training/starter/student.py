"""The student: `SentenceNetwork` in torch, distilled from the teachers' log-odds."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn import functional as F
from tqdm import tqdm

from strive_desktop.ranking.combiner import Floats
from strive_desktop.ranking.network import POSITION_FEATURE_COUNT, StreamLayout
from strive_desktop.ranking.starter_classifiers import NamedArrays
from strive_desktop.ranking.tokens import GAP_ID, TokenIds

_WORD_DROPOUT = 0.04  # replaces words with the unknown word, to simulate names and typos
_EMBEDDING_DROPOUT = 0.1
_SMOOTH_MAX_SHARPNESS = 2  # for pooling the lines of a passage


@dataclass(frozen=True)
class StudentConfig:
    embedding_size: int = 64
    channel_count: int = 64
    depth: int = 3
    hidden_size: int = 96
    epoch_count: float = 16
    passages_per_batch: int = 192
    learning_rate: float = 4e-3
    weight_decay: float = 0.08


class StudentBatch(NamedTuple):
    """Consecutive passages. All indices are relative to the batch; see also `StreamLayout`."""

    token_ids: torch.Tensor
    segment_indices: torch.Tensor  # one per token
    subject_indices: torch.Tensor  # one per passage
    # The remaining fields have one row per segment.
    line_start_indices: torch.Tensor  # the first segment of the same line
    is_gap: torch.Tensor
    passage_indices: torch.Tensor
    position_features: torch.Tensor
    target_log_odds: torch.Tensor
    has_target: torch.Tensor


class Student(nn.Module):
    word_vectors: torch.Tensor

    def __init__(self, word_vectors: Floats, config: StudentConfig) -> None:
        super().__init__()
        # An embedding is a projection of the word's pretrained vector plus a learned residual,
        # which weight decay shrinks. A word absent from training thus resembles its synonyms.
        # The extra last row is the unknown word.
        padded_vectors = F.pad(torch.tensor(word_vectors).float(), (0, 0, 0, 1))
        self.register_buffer("word_vectors", padded_vectors)
        self.projection = nn.Linear(word_vectors.shape[1], config.embedding_size, bias=False)
        self.residuals = nn.Parameter(torch.zeros(len(padded_vectors), config.embedding_size))
        self.depth, hidden_size = config.depth, config.hidden_size
        widths = pairwise([config.embedding_size] + [config.channel_count] * config.depth)
        # The keys are array names in the stored model.
        self.layers = nn.ModuleDict(
            {
                f"convolution{level}": nn.Linear(3 * input_width, output_width)
                for level, (input_width, output_width) in enumerate(widths)
            }
            | {
                "line": nn.Linear(config.channel_count, hidden_size),
                "passage": nn.Linear(2 * hidden_size, hidden_size),
                "context": nn.Linear(4 * hidden_size + POSITION_FEATURE_COUNT, hidden_size),
                "verdict": nn.Linear(hidden_size, 1),
            }
        )

    def forward(self, batch: StudentBatch) -> torch.Tensor:
        """Return a value per segment of `batch`. A line's log-odds are at its first segment."""
        token_ids = batch.token_ids
        unknown_id, radius = len(self.word_vectors) - 1, 2**self.depth - 1
        if self.training:
            is_dropped = (torch.rand(len(token_ids)) < _WORD_DROPOUT) & (token_ids > GAP_ID)
            token_ids = token_ids.masked_fill(is_dropped, unknown_id)
        with torch.autocast("cpu", torch.bfloat16, enabled=self.training):
            padded_ids = F.pad(token_ids.clamp(max=unknown_id), (radius, radius), value=GAP_ID)
            x = self._embed_tokens(padded_ids)
            for level in range(self.depth):
                dilation = 2**level
                middle = x[dilation:-dilation]
                left, right = x[: -2 * dilation], x[2 * dilation :]
                x = self._apply_layer(f"convolution{level}", left, middle, right)
                x = x + middle if level else x
        segment_count, passage_count = len(batch.is_gap), len(batch.subject_indices)
        is_text = ~batch.is_gap[:, None]
        pooled = _max_by_group(x.float(), batch.segment_indices, segment_count)
        features = self._apply_layer("line", pooled) * is_text
        passage_lengths = _sum_by_group(is_text.float(), batch.passage_indices, passage_count)
        means = _sum_by_group(features, batch.passage_indices, passage_count) / passage_lengths
        subject_features = features.index_select(0, batch.subject_indices)
        passage_features = self._apply_layer("passage", means, subject_features)
        hidden = self._apply_layer(
            "context",
            features,
            features.roll(1, 0),
            features.roll(-1, 0),
            passage_features.index_select(0, batch.passage_indices),
            batch.position_features,
        )
        log_odds = self.layers["verdict"](hidden)
        return _max_by_group(log_odds, batch.line_start_indices, segment_count)[:, 0]

    def _embed_tokens(self, token_ids: torch.Tensor) -> torch.Tensor:
        distinct_ids, inverse_indices = torch.unique(token_ids, return_inverse=True)
        projected = self.projection(self.word_vectors.index_select(0, distinct_ids))
        residuals = self.residuals.index_select(0, distinct_ids)
        embeddings = F.dropout(projected + residuals, _EMBEDDING_DROPOUT, self.training)
        return F.embedding(inverse_indices, embeddings.to(projected.dtype))

    def _apply_layer(self, name: str, *inputs: torch.Tensor) -> torch.Tensor:
        return torch.relu(self.layers[name](torch.cat(inputs, 1)))

    def to_arrays(self) -> NamedArrays:
        """Return the weights in the format of `SentenceNetwork`."""
        weights = {name: tensor.t() for name, tensor in self.layers.state_dict().items()}
        weights["embedding"] = self._embed_tokens(torch.arange(len(self.word_vectors))).detach()
        return {name: tensor.contiguous().half().numpy() for name, tensor in weights.items()}


class DistillationDataset:
    """All passages in one stream, so that a batch is a slice."""

    def __init__(self, stream: TokenIds, line_log_odds: Floats) -> None:
        layout = StreamLayout.from_stream(stream)
        self.passage_count = len(layout.subject_indices)
        self._segment_offsets = np.append(layout.subject_indices, len(layout.is_gap))
        self._token_offsets = layout.token_offsets[self._segment_offsets]
        has_target = layout.is_line_start & ~layout.is_gap
        segments = np.arange(len(has_target))
        self._all_passages = StudentBatch(
            token_ids=torch.tensor(stream.astype(np.int64)),
            segment_indices=torch.tensor(segments.repeat(np.diff(layout.token_offsets))),
            subject_indices=torch.tensor(layout.subject_indices),
            line_start_indices=torch.tensor(np.maximum.accumulate(segments * layout.is_line_start)),
            is_gap=torch.tensor(layout.is_gap),
            passage_indices=torch.tensor(layout.passage_indices),
            position_features=torch.tensor(layout.position_features),
            target_log_odds=torch.tensor(line_log_odds[np.cumsum(has_target) - 1]).float(),
            has_target=torch.tensor(has_target),
        )

    def get_batch(self, start: int, stop: int) -> StudentBatch:
        """Return the passages from index `start` up to, but excluding, `stop`."""
        tokens = slice(*self._token_offsets[[start, stop]].tolist())
        segments = slice(*self._segment_offsets[[start, stop]].tolist())
        passages = self._all_passages
        return StudentBatch(
            passages.token_ids[tokens],
            passages.segment_indices[tokens] - segments.start,
            passages.subject_indices[start:stop] - segments.start,
            passages.line_start_indices[segments] - segments.start,
            passages.is_gap[segments],
            passages.passage_indices[segments] - start,
            passages.position_features[segments],
            passages.target_log_odds[segments],
            passages.has_target[segments],
        )


def distil_student(
    dataset: DistillationDataset, word_vectors: Floats, config: StudentConfig
) -> NamedArrays:
    """Return the arrays of a `SentenceNetwork` fitted to `dataset`, which must be shuffled."""
    torch.manual_seed(0)
    student = Student(word_vectors, config)
    batch_size = config.passages_per_batch
    step_count = int(config.epoch_count * dataset.passage_count / batch_size)
    optimizer = torch.optim.AdamW(
        student.parameters(), betas=(0.9, 0.98), weight_decay=config.weight_decay, fused=True
    )
    scheduler = torch.optim.lr_scheduler.OneCycleLR(
        optimizer,
        config.learning_rate,
        step_count,
        pct_start=0.05,
        anneal_strategy="linear",
        cycle_momentum=False,
    )
    starts = np.random.default_rng(0).integers(dataset.passage_count - batch_size, size=step_count)
    for start in tqdm(starts.tolist(), "Distilling"):
        batch = dataset.get_batch(start, start + batch_size)
        line_pairs = torch.stack([student(batch), batch.target_log_odds], 1)
        # The top line determines a message's rank, so the smooth maximum has its own loss term.
        odds = (_SMOOTH_MAX_SHARPNESS * line_pairs).clamp(max=30).exp() * batch.has_target[:, None]
        passage_odds = _sum_by_group(odds, batch.passage_indices, batch_size)
        passage_pairs = (passage_odds + 1e-9).log() / _SMOOTH_MAX_SHARPNESS
        line_loss = _compute_cross_entropy(line_pairs) @ batch.has_target.float()
        passage_loss = _compute_cross_entropy(passage_pairs).sum()
        torch.autograd.backward((line_loss + 2 * passage_loss) / batch_size)
        optimizer.step()
        scheduler.step()
        optimizer.zero_grad()
    return student.eval().to_arrays()


def _compute_cross_entropy(pairs: torch.Tensor) -> torch.Tensor:
    """Return the loss of each row of `pairs`, which holds predicted and target log-odds."""
    targets = pairs[:, 1].detach().sigmoid()
    return F.binary_cross_entropy_with_logits(pairs[:, 0], targets, reduction="none")


def _sum_by_group(rows: torch.Tensor, groups: torch.Tensor, group_count: int) -> torch.Tensor:
    return rows.new_zeros(group_count, rows.shape[1]).index_add(0, groups, rows)


def _max_by_group(rows: torch.Tensor, groups: torch.Tensor, group_count: int) -> torch.Tensor:
    lower_bounds = rows.new_full((group_count, rows.shape[1]), -30)
    return lower_bounds.scatter_reduce(0, groups[:, None].expand_as(rows), rows, "amax")
