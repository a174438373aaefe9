# @package _global_
# The adapted language models inside a recogniser and a translator, scored by WER and BLEU.
defaults:
  - dialog_lm
  - /recognizer: ctc
  - /rescorer: mwer
  - /synthesizer: piper
  - /external_lm: null  # a further feature in rescoring
  - /recognizer@fallback.recognizer: whisper  # in a session, for the languages that the first lacks
  - override /compare: prior
  - override /tokenizer: spoken
  - override /translator: neural
  - _self_

task: speech
components: [engines, recognition, reranking]
measures: [speech]
timed_turns: 20  # the test turns that are played again, with nothing cached, for latency.json
cheating: true
nbest: 16  # translations to rescore
dev_dialogs: 30  # the most that are recognised or translated for tuning
snr: null  # in dB, to add noise to the audio
noise: babble  # or white
lists:  # your own recogniser's n-best lists as Moses files, for turns that have no nbest
  dev: null
  test: null
