# @package _global_
# The adapted language models inside a recogniser and a translator, scored by WER and BLEU.
defaults:
  - dialog_lm
  - /recognizer: ctc
  - /synthesizer: piper
  - /external_lm: null  # a further feature in rescoring
  - /recognizer@fallback.recognizer: whisper  # in a session, for the languages that the first lacks
  - override /compare: prior
  - override /tokenizer: spoken
  - override /translator: neural
  - _self_

task: speech
cheating: true
nbest: 16  # translations to rescore
dev_dialogs: 30  # the most that fusion weights are tuned on
lists:  # n-best lists from your own recogniser, in place of ours
  dev: null
  test: null
