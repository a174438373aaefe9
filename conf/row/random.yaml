# @package _global_
defaults:
  - override /featurizer: tfidf
  - override /distance: cosine
  - override /clusterer: random
  - override /translator: null
