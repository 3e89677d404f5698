"""Selects the vocabulary, and derives a vector for each word from pretrained models."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from strive_desktop.ranking.combiner import Floats
from strive_desktop.ranking.starter_classifiers import NamedArrays
from strive_desktop.ranking.tokens import HashedVocabulary, compute_checksums, tokenize_text
from training.starter.samples import TRAINING, Sample

_SENTENCE_MODEL_NAME = "sentence-transformers/all-MiniLM-L6-v2"
_MAX_VOCABULARY_SIZE = 40_000
_COMPONENTS_PER_MODEL = 96
_TOPIC_DIMENSIONS = 64
# A word with this document frequency has half the squared topic weight of a rare word.
_HALF_WEIGHT_FREQUENCY = 3e-3


def build_lexicon(samples: Sequence[Sample], teacher_model_name: str) -> NamedArrays:
    """Return arrays indexed by token id, for the training split of `samples`.

    They are the "words", their "checksums", their pretrained vectors for the student ("traits"),
    and their weighted topic vectors ("topics").
    """
    samples = [sample for sample in samples if sample.split == TRAINING]
    priorities: Counter[bytes] = Counter()
    document_counts: Counter[bytes] = Counter()
    for sample in samples:
        distinct_words = dict.fromkeys(tokenize_text(" ".join(sample.passage.lines)), 1)
        document_counts.update(distinct_words)
        priorities.update(dict.fromkeys(distinct_words, 8 if sample.source == "current" else 1))
    # Whole words of the pretrained vocabularies are common English, even if rare in mail of 2001.
    for model_name in (teacher_model_name, _SENTENCE_MODEL_NAME):
        priorities.update({word.encode(): 12 for word in _list_whole_words(model_name)})
    candidates = (word for word, _ in priorities.most_common())
    tokens = HashedVocabulary.select_tokens(candidates, _MAX_VOCABULARY_SIZE)
    texts = [token.decode(errors="replace") for token in tokens]

    teacher_vectors = _project_principal_components(_embed_subwords(texts, teacher_model_name))
    semantic_vectors = _project_principal_components(_embed_as_sentences(texts))

    frequencies = np.array([document_counts[token] for token in tokens]) / len(samples)
    topic_weights = np.sqrt(_HALF_WEIGHT_FREQUENCY / (_HALF_WEIGHT_FREQUENCY + frequencies))
    topics = semantic_vectors[:, :_TOPIC_DIMENSIONS]
    topics = topics / np.linalg.norm(topics, axis=1, keepdims=True)
    topics *= (topic_weights * [text.isalpha() for text in texts])[:, None]
    return {
        "words": np.array(texts),
        "checksums": compute_checksums(tokens),
        "traits": np.hstack([teacher_vectors, semantic_vectors]).astype(np.float16),
        "topics": np.round(topics * 127 / np.abs(topics).max()).astype(np.int8),
    }


def _list_whole_words(model_name: str) -> list[str]:
    """Return the alphabetic, word-initial tokens of `model_name`, lower-cased and sorted."""
    tokenizer = AutoTokenizer.from_pretrained(model_name)
    subwords = tokenizer.batch_decode([[token_id] for token_id in range(len(tokenizer))])
    word_prefix = tokenizer.decode(tokenizer.encode(" the", add_special_tokens=False))[:-3]
    whole_word = re.compile(f"{word_prefix}[A-Za-z]+")
    return sorted({text.strip().lower() for text in subwords if whole_word.fullmatch(text)})


def _embed_subwords(texts: Sequence[str], model_name: str) -> Floats:
    """Return the mean input embedding, in `model_name`, of the subwords of each of `texts`."""
    tokenizer = AutoTokenizer.from_pretrained(model_name)
    table = AutoModel.from_pretrained(model_name).get_input_embeddings().weight.detach().numpy()
    encoded = tokenizer([f" {text}" for text in texts], add_special_tokens=False).input_ids
    return np.array([table[token_ids or [0]].mean(0) for token_ids in encoded])


@torch.no_grad()
def _embed_as_sentences(texts: Sequence[str]) -> Floats:
    tokenizer = AutoTokenizer.from_pretrained(_SENTENCE_MODEL_NAME)
    model = AutoModel.from_pretrained(_SENTENCE_MODEL_NAME).eval()
    encoded = tokenizer(list(texts), truncation=True, max_length=8).input_ids
    vectors = torch.zeros(len(texts), model.config.hidden_size)
    lengths = torch.tensor([len(token_ids) for token_ids in encoded])
    for length in torch.unique(lengths):
        for rows in torch.split((lengths == length).nonzero()[:, 0], 1024):
            token_ids = torch.tensor([encoded[row] for row in rows])
            vectors[rows] = model(token_ids).last_hidden_state.mean(1)
    return torch.nn.functional.normalize(vectors).numpy()


def _project_principal_components(vectors: Floats) -> Floats:
    """Project `vectors` onto their leading principal components, each scaled to unit variance."""
    centred = vectors - vectors.mean(0)
    eigenvectors = np.linalg.eigh(centred.T @ centred).eigenvectors
    components = centred @ eigenvectors[:, ::-1][:, :_COMPONENTS_PER_MODEL]
    whitened: Floats = components / components.std(0)
    return whitened
