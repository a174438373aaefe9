# @package _global_
# Whether a listener gains from a clusterer: WER on noisy speech of dialogs from several domains.
defaults:
  - speech
  - override /corpus: bcontrast
  - override /compare: none
  - override /translator: null
  - _self_

lang: en
k: 10
snr: 10
ablation: false
cheating: false
timed_turns: 0
dev_dialogs: 12
