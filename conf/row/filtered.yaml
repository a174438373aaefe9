# @package _global_
# Not in the paper: the filtering of the lists that it left open.
defaults:
  - override /featurizer: nbest_filtered
  - override /distance: cosine
