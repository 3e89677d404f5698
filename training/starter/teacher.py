"""A teacher: a transformer fine-tuned to classify each sentence in the context of its passage."""

import random
from collections.abc import Iterable, Iterator, Sequence
from itertools import batched, islice
from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional as F
from tqdm import tqdm
from transformers import AutoModel, AutoTokenizer, get_linear_schedule_with_warmup

from strive_desktop.ranking.combiner import Floats
from strive_desktop.ranking.tokens import Passage
from training.starter.samples import PRESUMED_NEGATIVE, Sample

_TARGET_WINDOW_TOKENS = 256  # excludes the subject, and may be exceeded by one sentence
_MAX_SUBJECT_TOKENS = 32
_MAX_SENTENCE_TOKENS = 192
_WINDOWS_PER_TRAINING_BATCH = 20
_TOKENS_PER_INFERENCE_BATCH = 1536
_LINES_PER_TOKENIZER_BATCH = 50_000
_LEARNING_RATE_DECAY_PER_LAYER = 0.94
_PRESUMED_NEGATIVE_WEIGHT = 0.5


class TokenWindow(NamedTuple):
    """The subject and a run of sentences of one passage, which are encoded together."""

    passage_index: int
    line_indices: list[int]  # in the passage, where 0 is the subject
    token_ids: list[int]
    line_token_counts: list[int]


class Teacher(torch.nn.Module):
    def __init__(self, model_name: str, dropout: float = 0) -> None:
        super().__init__()
        torch.manual_seed(0)
        self.random = random.Random(0)
        self.tokenizer = AutoTokenizer.from_pretrained(model_name)
        self.tokenizer.backend_tokenizer.no_padding()  # some are saved with padding enabled
        self.encoder = AutoModel.from_pretrained(
            model_name,
            add_pooling_layer=False,
            dtype=torch.float32,
            attn_implementation="eager",  # the fastest on a CPU
            attention_probs_dropout_prob=0,
            hidden_dropout_prob=dropout,
        )
        self.output_layer = torch.nn.Linear(self.encoder.config.hidden_size, 1)
        torch.nn.init.constant_(self.output_layer.bias, -2)

    def forward(self, windows: Sequence[TokenWindow]) -> torch.Tensor:
        """Return log-odds indexed by window and line, padded with -1e4."""
        width = -(-max(len(window.token_ids) for window in windows) // 4) * 4
        token_ids = np.full((len(windows), width), self.tokenizer.pad_token_id)
        token_lines = np.full(token_ids.shape, -1)
        for row, window in enumerate(windows):
            length, line_count = len(window.token_ids), len(window.line_indices)
            token_ids[row, :length] = window.token_ids
            token_lines[row, :length] = np.arange(line_count).repeat(window.line_token_counts)
        with torch.autocast("cpu", torch.bfloat16, enabled=self.training):
            states = self.encoder(
                torch.from_numpy(token_ids), attention_mask=torch.from_numpy(token_lines >= 0)
            ).last_hidden_state
        lines = np.arange(token_lines.max() + 1)
        line_masks = torch.from_numpy(token_lines[:, None] == lines[:, None]).float()
        token_counts = line_masks.sum(2)
        sums: torch.Tensor = (line_masks @ self.output_layer(states.float()))[..., 0]
        return (sums / token_counts.clamp(min=1)).masked_fill(token_counts == 0, -1e4)

    def fit(
        self, epochs: Iterable[Sequence[Sample]], learning_rate: float, tuned_layer_count: int
    ) -> None:
        """Fine-tune only the top layers, so that words absent from `epochs` stay comparable."""
        batches = [batch for samples in epochs for batch in self._build_training_batches(samples)]
        self.encoder.requires_grad_(False)
        tuned_layers = self.encoder.encoder.layer[-tuned_layer_count:].requires_grad_()
        parameter_groups = [
            {"params": self.output_layer.parameters(), "lr": 10 * learning_rate}
        ] + [
            {
                "params": layer.parameters(),
                "lr": learning_rate * _LEARNING_RATE_DECAY_PER_LAYER**depth,
            }
            for depth, layer in enumerate(reversed(tuned_layers))
        ]
        optimizer = torch.optim.AdamW(parameter_groups, betas=(0.9, 0.98), eps=1e-6, fused=True)
        scheduler = get_linear_schedule_with_warmup(optimizer, len(batches) // 12, len(batches))
        self.train()
        for batch in tqdm(batches, "Fine-tuning"):
            torch.autograd.backward(self._compute_loss(*zip(*batch, strict=True)))
            torch.nn.utils.clip_grad_norm_(self.parameters(), 1.0, error_if_nonfinite=True)
            optimizer.step()
            scheduler.step()
            optimizer.zero_grad()

    def _build_training_batches(
        self, samples: Sequence[Sample]
    ) -> list[tuple[tuple[TokenWindow, Sample], ...]]:
        windows = self._build_windows([sample.passage for sample in samples])
        # Bucket by length, with jitter so that the batches differ between epochs.
        windows.sort(key=lambda window: len(window.token_ids) * self.random.uniform(0.92, 1.08))
        pairs = [(window, samples[window.passage_index]) for window in windows]
        batches = list(batched(pairs, _WINDOWS_PER_TRAINING_BATCH, strict=False))
        self.random.shuffle(batches)
        return batches

    def _compute_loss(
        self, windows: Sequence[TokenWindow], samples: Sequence[Sample]
    ) -> torch.Tensor:
        """Sum the cross-entropy of each labelled line, and of each window's smooth maximum."""
        log_odds = self(windows)
        labels = np.full((len(windows), log_odds.shape[1] + 1), np.nan, np.float32)
        for row, (window, sample) in enumerate(zip(windows, samples, strict=True)):
            line_labels = [sample.labels[index] for index in window.line_indices]
            labels[row, : len(line_labels)] = np.array(line_labels, dtype=float)
            if sample.is_action is not None:
                labels[row, -1] = any(line_labels) if any(sample.labels) else sample.is_action
        targets = torch.from_numpy(labels)
        outputs = torch.column_stack([log_odds, log_odds.logsumexp(1)])
        losses = F.binary_cross_entropy_with_logits(outputs, targets.nan_to_num(), reduction="none")
        sample_weights = torch.tensor(
            [_PRESUMED_NEGATIVE_WEIGHT if s.source == PRESUMED_NEGATIVE else 1.0 for s in samples]
        )
        return (losses * ~targets.isnan()).sum(1) @ sample_weights / _WINDOWS_PER_TRAINING_BATCH

    @torch.no_grad()
    def predict_log_odds(self, passages: Sequence[Passage]) -> list[Floats]:
        """Return an array for each of `passages`, with the log-odds of each line."""
        self.eval().encoder.bfloat16()
        windows = sorted(self._build_windows(passages), key=lambda window: -len(window.token_ids))
        log_odds: list[Floats] = [np.zeros(len(passage.lines), np.float32) for passage in passages]
        batches, start = [], 0
        while start < len(windows):
            batch_size = _TOKENS_PER_INFERENCE_BATCH // len(windows[start].token_ids)
            batches.append(windows[start : start + batch_size])
            start += batch_size
        for batch in tqdm(batches, "Predicting"):
            for window, row in zip(batch, self(batch).numpy(), strict=True):
                line_indices = window.line_indices
                log_odds[window.passage_index][line_indices] = row[: len(line_indices)]
        return log_odds

    def _build_windows(self, passages: Sequence[Passage]) -> list[TokenWindow]:
        cls_id, sep_id = self.tokenizer.cls_token_id, self.tokenizer.sep_token_id
        encoded = self._encode_lines(line for passage in passages for line in passage.lines)
        windows = []
        for passage_index, passage in enumerate(passages):
            subject = [cls_id, *next(encoded)[:_MAX_SUBJECT_TOKENS], sep_id]
            sentences = [
                [*token_ids[:_MAX_SENTENCE_TOKENS], sep_id]
                for token_ids in islice(encoded, len(passage.sentences))
            ]
            for run in _partition_sentences([len(sentence) for sentence in sentences]):
                lines = [subject, *(sentences[line_index - 1] for line_index in run)]
                token_ids = [token_id for line in lines for token_id in line]
                token_counts = [len(line) for line in lines]
                windows.append(TokenWindow(passage_index, [0, *run], token_ids, token_counts))
        return windows

    def _encode_lines(self, lines: Iterable[str]) -> Iterator[list[int]]:
        for batch in batched(lines, _LINES_PER_TOKENIZER_BATCH, strict=False):
            texts = [" " + " ".join(line.split()) for line in batch]
            encodings = self.tokenizer.backend_tokenizer.encode_batch_fast(texts, False)
            yield from (encoding.ids for encoding in encodings)


def _partition_sentences(token_counts: Sequence[int]) -> list[list[int]]:
    """Return the sentences' line indices, from 1, in runs with similar total `token_counts`.

    A short remainder would be classified without context.
    """
    total, offset = sum(token_counts), 0
    runs: list[list[int]] = [[] for _ in range(total // _TARGET_WINDOW_TOKENS + 1)]
    for line_index, token_count in enumerate(token_counts, 1):
        runs[(offset + token_count // 2) * len(runs) // total].append(line_index)
        offset += token_count
    return [run for run in runs if run] or [[]]
