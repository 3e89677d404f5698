"""Tokenisation into lower-case Porter stems, as in the ROUGE toolkit."""

import re
from functools import lru_cache

import Stemmer

WORD_PATTERN = re.compile(r"[^\W_]+")
_SUFFIXES = (
    "",
    *WORD_PATTERN.findall("s e es ed ing ings y ies ied er ers al ly ion ions ation ate ment"),
)


@lru_cache(maxsize=1 << 16)
def stem_word(word: str) -> str:
    word = word.lower()
    # ROUGE does not stem short words. A stemmer keeps state, so threads must not share one.
    return str(Stemmer.Stemmer("porter", 0).stemWord(word)) if len(word) > 3 else word


def extract_stems(text: str) -> list[str]:
    return [stem_word(word) for word in WORD_PATTERN.findall(text)]


def generate_word_forms(word: str) -> list[str]:
    """Return the common words with the stem of `word`, for searching an unstemmed index."""
    word, stem = word.lower(), stem_word(word)
    bases = {word, stem, stem[:-1], stem + stem[-1]}
    forms = {base + suffix for base in bases for suffix in _SUFFIXES}
    return sorted(form for form in forms if stem_word(form) == stem)


# Compared before stemming, which would confuse "us" with "use" and "on" with "one".
FUNCTION_WORDS = frozenset(
    WORD_PATTERN.findall("""
    a about above after again against all also although am among an and another any anybody anyone
    anything are aren around as at be because been before being below between both but by can
    could couldn d did didn do does doesn doing don done down during each either else ever every
    for from get gets getting got had hadn has hasn have haven having he her here hers him his how
    i if in into is isn it its itself just ll m many me might more most much must my no nor not of
    off on once only onto or other others our ours out over own please re s same shall she should
    shouldn so some somebody someone something such t than that the their theirs them themselves
    then there these they this those though through to too toward towards under until up upon us
    ve very via was wasn we were weren what whatever when where whether which while who whom whose
    why will with within without would wouldn yet you your yours
    ah eh hmm huh mm oh ok okay uh um yeah yep yes
    """)
)
FUNCTION_STEMS = frozenset(map(stem_word, FUNCTION_WORDS))
