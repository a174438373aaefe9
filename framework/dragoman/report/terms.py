"""What the reports' terms mean. A section shows those that it uses."""

import re

TERMS = {
    "perplexity": "How many words the language model (LM) hesitates between, on average. Lower is "
    "better.",
    "baseline": "The background LM: trained on all the dialogs, and blind to the current one.",
    "adapted": "With all that was learned, and following the dialog so far.",
    "cheating": "As adapted, but it has seen the whole dialog beforehand. It is a bound, and no "
    "result.",
    "none": "The recogniser and the translator as they come.",
    "95% interval": "Where the figure would lie on other test data like this. If the interval of a "
    "difference holds 0, or is from under six dialogs, that difference may be noise.",
    "p": "The chance of so large a difference from noise alone. Below 0.05, it is taken as real.",
    "tokens": "The words and ends of turns that were scored.",
    "oov": "Words that training never saw. They are left out of perplexity.",
    "oov recovered": "The share of unknown words that had a probability of their own.",
    "sub-domain": "A cluster of training dialogs on one topic, with an LM of its own.",
    "t-SNE": "A way to lay items out on a plane so that alike ones are near each other.",
    "cosine": "How alike two texts' vectors are: 1 is the same, and 0 nothing in common.",
    "coherence H": "A dialog's mean cosine to its own cluster. Higher is better.",
    "similarity S": "Its mean cosine to the other clusters. Lower is better.",
    "set aside": "Left out of the clusters, as too short or too unlike them all.",
    "final classification": "The mix of sub-domains that a dialog ends with. A cosine near 1 means "
    "that it was found early.",
    "concept": "A cluster of utterances that are taken to mean the same.",
    "representative": "The sentence that stands for a concept.",
    "canonical": "Its stored translation.",
    "ACC": "The share of utterances in the right cluster, by the reference labels, with one label "
    "for each cluster.",
    "NMI": "How much the clusters tell of the reference labels, from 0 to 1.",
    "agreement on pairs": "The share of pairs that clusters and labels both join, or both part.",
    "entropy": "How mixed a cluster's labels are. Lower is better.",
    "mutual information": "How much the clusters tell of the labels, in bits. Higher is better.",
    "accuracy": "How often the nearest concept has the utterance's reference label.",
    "4-best": "How often one of the four nearest has.",
    "in scope": "Near enough to some concept for the classifier to accept it.",
    "meaning check": "The test that an utterance means the same as the concept's representative.",
    "precision": "The share of accepted utterances whose concept is right.",
    "coverage": "The share of utterances that is accepted.",
    "held-out": "Kept from the classifier while it learned, so that it is tested fairly.",
    "WER": "Word error rate: wrong, missing and added words, for each word said. Lower is better.",
    "BLEU": "How many runs of words a translation shares with the reference, from 0 to 100. Higher "
    "is better.",
    "chrF": "The same for runs of characters. Higher is better.",
    "TER": "The edits that turn a translation into the reference, for 100 words. Lower is better.",
    "refused": "Withheld by the translation check, as when a number, a name or a negation changed.",
    "fine-tuning": "Training the translator further on this corpus.",
    "translation memory": "The corpus's own translations, for turns that mean the same.",
    "reranking": "Choosing among the translator's best few, with the LM and the memory.",
    "rescorer": "A model that reorders and corrects the recogniser's best few transcripts.",
    "hints": "Likely words, given to the recogniser before it listens.",
    "dB": "The signal-to-noise ratio. The lower it is, the louder the noise.",
    "dev": "The data that settings are chosen on.",
    "test": "Other data, which no choice has seen.",
    "seeds": "Runs that differ only in their random numbers.",
}


def explained(*terms: str) -> dict[str, str]:
    return {term: TERMS[term] for term in terms}


def explained_in(*labels: str) -> dict[str, str]:
    """Explain the terms that occur in a table's labels, as whole words."""
    text = "\n".join(labels)
    return {t: TERMS[t] for t in TERMS if re.search(rf"(?<![\w-]){re.escape(t)}(?![\w-])", text)}
