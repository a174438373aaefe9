# @package _global_
# The method of Ettelaie, Georgiou and Narayanan. `+row=…` gives the other rows of their table.
defaults:
  - concepts
  - override /featurizer: nbest_lm
  - override /distance: jsd
  - override /clusterer: exchange
  - override /classifier: lm
  - override /translator: neural
  - _self_

k: 97
outliers: false
translation_lang: de
