# @package _global_
# The settings of Stallard, Tsakalidis and Saleem, and their four conditions.
defaults:
  - dialog_lm
  - override /compare: prior
  - override /featurizer: tfidf_paper
  - override /clusterer: vmf
  - override /policy: posterior_paper
  - _self_

k: 30
cheating: true
