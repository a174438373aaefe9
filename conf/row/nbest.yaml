# @package _global_
defaults:
  - override /featurizer: nbest_tfidf
  - override /distance: cosine
  - override /clusterer: spkmeans
