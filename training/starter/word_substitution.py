"""Adds words that the corpora lack, by replacing words with their nearest neighbours."""

from collections.abc import Mapping, Sequence
from random import Random

import torch

from strive_desktop.ranking.combiner import Floats
from training.starter.samples import Sample

_SUBSTITUTION_RATES = (0, 0.08, 0.16, 0.3)
_NEIGHBOUR_COUNT = 12


def find_nearest_words(words: Sequence[str], word_vectors: Floats) -> dict[str, list[str]]:
    """Map each alphabetic word of `words` to its nearest others, by cosine similarity."""
    rows = [row for row, word in enumerate(words) if word.isalpha()]
    vectors = torch.nn.functional.normalize(torch.tensor(word_vectors[rows]).float())
    nearest_indices = torch.cat(
        [
            (chunk @ vectors.T).topk(_NEIGHBOUR_COUNT + 1).indices
            for chunk in torch.split(vectors, 512)
        ]
    )
    return {
        words[row]: [words[rows[index]] for index in indices[1:]]
        for row, indices in zip(rows, nearest_indices.tolist(), strict=True)
    }


def substitute_words(
    sample: Sample, nearest_words: Mapping[str, Sequence[str]], random: Random
) -> Sample:
    """Replace a random fraction of the words in `sample` with one of their `nearest_words`."""
    rate = random.choice(_SUBSTITUTION_RATES)

    def substitute_word(word: str) -> str:
        if random.random() >= rate or word.lower() not in nearest_words:
            return word
        replacement = random.choice(nearest_words[word.lower()])
        return replacement.capitalize() if word[0].isupper() else replacement

    subject, *sentences = (
        " ".join(map(substitute_word, line.split())) for line in sample.passage.lines
    )
    return sample._replace(subject=subject, sentences=sentences)
