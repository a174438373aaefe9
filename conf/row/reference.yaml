# @package _global_
defaults:
  - override /featurizer: tfidf
  - override /distance: cosine
  - override /clusterer: reference
  - override /translator: null
