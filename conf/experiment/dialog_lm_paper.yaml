# @package _global_
# The settings of Stallard, Tsakalidis and Saleem, and their four conditions.
defaults:
  - /policy@compare.prior.policy: prior_paper
  - override /featurizer: tfidf_paper
  - override /clusterer: vmf
  - override /policy: posterior_paper

task: dialog_lm
k: 30
cheating: true
