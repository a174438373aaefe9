"""The concept translator: intent discovery and classification.

A concept is a cluster of utterances that share one translation. Its `wording` is the source
sentence that stands for it, and its `canonical` is that sentence's translation. Reviewers'
`Decisions` are laid over the discovered concepts, and outlast retraining.
"""
