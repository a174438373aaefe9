# @package _global_
# Concept accuracy against MT quality, on synthetic speech, as noise makes recognition worse.
defaults:
  - concepts
  - /recognizer: ctc
  - /synthesizer: piper
  - override /tokenizer: spoken
  - override /translator: neural
  - _self_

task: robustness
measures: [noise]
timed_turns: 20  # the test turns that are played again, with nothing cached, for latency.json
translation_lang: de  # what MT translates into; the reference translations' language, if any
utterances: 150  # the most test utterances that are spoken
snrs: [20, 15, 10, 5]  # signal-to-noise ratios, in dB
