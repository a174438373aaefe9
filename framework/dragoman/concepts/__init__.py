"""The concept translator: intent discovery, classification, and review of the phrasebook.

A concept is a cluster of utterances that share one translation. Its `wording` is the source
sentence that stands for it, and its `canonical` is that sentence's translation. A run exports the
concepts as a workbook. An edited copy is read (`phrasebook_reader`), compared with the export
(`sheet_diff`), and merged (`merge`) into the `Decisions`, which outlast retraining.
"""
