# @package _global_
# Whether a listener gains from a clusterer: WER on noisy speech of dialogs from several domains.
defaults:
  - speech
  - override /corpus: sgd
  - override /compare: none
  - override /translator: null
  - _self_

lang: en
k: 20
first_dialogs:  # of each part; null takes them all
  train: 1000
  dev: 100
  test: 20
snr: 10
ablation: false
cheating: false
timed_turns: 0
dev_dialogs: 5
