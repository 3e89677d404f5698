"""Data augmentation: label-preserving for fine-tuning, and unlabelled for pseudo-labelling."""

import re
from collections import defaultdict
from collections.abc import Sequence
from random import Random

from training.starter.samples import PRESUMED_NEGATIVE, TRAINING, Sample

# Current mail is oversampled: it is scarce, and it is closest to users' mail.
_COPIES_BY_SOURCE = {
    "current": 20,
    "everyday": 20,
    "mailex": 10,
    "parakweet": 10,
    "posts": 8,
    "enron": 2,
    "quoted": 3,
    "lists": 4,
}
_DEFAULT_COPIES = 0.3
_EDIT_WEIGHTS = {
    "none": 44,
    "append similar samples": 4,
    "insert donor sentence": 16,
    "insert into donor": 10,
    "splice sentences": 20,
    "merge sentences": 2,
    "move to subject": 4,
}
_ABBREVIATIONS = {
    "please": ("pls", "plz", "kindly", ""),
    "you": ("u", "ya", "y'all"),
    "your": ("ur",),
    "thanks": ("thx", "ty", "cheers"),
    "tomorrow": ("tmrw",),
    "with": ("w/",),
    "let me know": ("lmk",),
    "going to": ("gonna",),
    "want to": ("wanna",),
    "as soon as possible": ("asap",),
}
_ABBREVIABLE_PHRASE = re.compile(rf"\b(?:{'|'.join(_ABBREVIATIONS)})\b")
_REPLY_PREFIXES = ("Re: ", "RE: ", "Re: ", "Fwd: ", "FW: ")
_SIGN_OFFS = ((), (), (), ("Thanks",), ("Thanks,", "Sam"), ("Alex",), ("Sent from my phone",))


def build_epoch(samples: Sequence[Sample], random: Random) -> list[Sample]:
    """Augment `samples`, keeping a third of the advertisements, which are long and repetitive."""
    kept = [s for s in samples if s.source != PRESUMED_NEGATIVE or random.random() < 1 / 3]
    return [augment_labelled_sample(sample, random) for sample in kept]


def augment_labelled_sample(sample: Sample, random: Random) -> Sample:
    """Return a random variant of `sample` with correct labels."""
    subject, sentences = sample.passage
    labels = sample.labels[: len(sentences) + 1]
    subject_candidates = [
        text
        for line_index, text in enumerate(sentences, 1)
        if 2 < len(text.split()) < 14 and labels[line_index] == sample.is_action
    ]
    if subject_candidates and random.random() < 0.06:
        subject, sentences = random.choice(subject_candidates), random.choice(_SIGN_OFFS)
        is_reply = random.random() < 0.25  # a reply's subject is the other party's question
        subject = random.choice(_REPLY_PREFIXES) + subject if is_reply else subject
        is_request = sample.is_action and not is_reply
        labels = [is_request] + [False] * len(sentences)
        sample = sample._replace(is_action=is_request)
    elif not subject and random.random() < 0.4:
        subject = random.choice(("(no subject)", "Re:", "Hi", "Note", "Message", "Re: Update"))
    elif not labels[0] and random.random() < 0.2:
        subject = ""
    if random.random() < 0.08:
        sentences = [add_typing_noise(sentence, random) for sentence in sentences]
    return sample._replace(
        subject=subject, sentences=list(sentences), labels=labels, forwarded_count=0
    )


def generate_unlabelled_variants(samples: Sequence[Sample], random: Random) -> list[Sample]:
    """Return cropped and spliced copies, without labels, of the training split of `samples`."""
    samples = [s for s in samples if s.split == TRAINING and s.passage.sentences]
    labelled = [sample for sample in samples if sample.is_action is not None]
    samples_by_group = defaultdict(list)
    for sample in samples:
        samples_by_group[_get_group_key(sample)].append(sample)
    variants = []
    for sample in samples:
        similar_samples = samples_by_group[_get_group_key(sample)]
        copy_count = int(_COPIES_BY_SOURCE.get(sample.source, _DEFAULT_COPIES) + random.random())
        for _ in range(copy_count):
            donor = random.choice(random.choice((labelled, samples)))
            subject, sentences = _apply_random_edit(sample, donor, similar_samples, random)
            variants.append(Sample(sample.source, TRAINING, subject, sentences))
    return variants


def _get_group_key(sample: Sample) -> tuple[str, int, bool | None]:
    return sample.source, sample.signals, sample.is_action


def _apply_random_edit(
    sample: Sample, donor: Sample, similar_samples: Sequence[Sample], random: Random
) -> tuple[str, list[str]]:
    """Return the subject and sentences of a random crop of `sample`, after one random edit."""
    subject = random.choices((sample.subject, "", donor.subject), (6, 2, 2))[0]
    original, donor_sentences = list(sample.passage.sentences), list(donor.passage.sentences)
    crop_length = random.choice((1, 1, 2, 3, 5, 8, 16, 30))
    start = random.randrange(max(len(original) - crop_length, 0) + 1)
    sentences = original[start : start + crop_length]
    splice_index = random.randrange(len(sentences))
    match random.choices(list(_EDIT_WEIGHTS), list(_EDIT_WEIGHTS.values()))[0]:
        case "append similar samples":
            for similar in random.choices(similar_samples, k=random.randint(2, 10)):
                sentences += similar.passage.sentences[:8]
        case "insert donor sentence":
            sentences.insert(random.randint(0, len(sentences)), random.choice(donor_sentences))
        case "insert into donor":
            sentences = donor_sentences
            index = random.choice((len(sentences), random.randint(0, len(sentences))))
            sentences.insert(index, original[start])
        case "splice sentences":
            head = sentences[splice_index].split()
            tail = random.choice(original + donor_sentences).split()
            spliced = head[: random.randint(1, len(head))] + tail[random.randrange(len(tail)) :]
            sentences[splice_index] = " ".join(spliced)
        case "merge sentences":
            text = " ".join(line.rstrip(".") for line in donor_sentences[:6] + sentences[:2])
            sentences = [" ".join(text.split()[-120:])]
        case "move to subject":
            subject = " ".join(original[start].split()[:16])
            subject = random.choice(_REPLY_PREFIXES) + subject if random.random() < 0.3 else subject
            sentences = list(random.choice(_SIGN_OFFS))
    if random.random() < 0.15:
        sentences = [add_typing_noise(sentence, random) for sentence in sentences]
    return subject, sentences


def add_typing_noise(sentence: str, random: Random) -> str:
    """Lower-case `sentence`, and randomly abbreviate, drop punctuation and swap two characters."""
    text = _ABBREVIABLE_PHRASE.sub(
        lambda match: random.choice((match[0], random.choice(_ABBREVIATIONS[match[0]]))),
        sentence.lower(),
    )
    if random.random() < 0.5:
        text = text.rstrip(".?!").replace("'", "")
    if len(text) > 12 and random.random() < 0.3:
        index = random.randrange(len(text) - 1)
        text = text[:index] + text[index + 1] + text[index] + text[index + 2 :]
    return text.strip() or sentence
