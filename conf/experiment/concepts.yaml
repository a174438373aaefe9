# @package _global_
# A phrasebook from unlabelled utterances, and a translator that uses it when it is sure.
defaults:
  - /sample: all
  - /classifier: embedding
  - override /featurizer: embedding
  - override /clusterer: graph
  - override /policy: null

task: concepts
components: [engines, concepts]
measures: [concepts]
speaker: null  # whose turns to keep: a name, or a list
sentences: false  # split the training turns into sentences
coverage: 0.9  # the share of held-out training utterances that is in scope
outliers: true  # set aside utterances that are fillers, or far from every concept
nbest: 50  # list size, for featurizers that translate
phrasebook: null  # a reviewed one from elsewhere; those in `out` are taken anyway
concepts_from: null  # another target language's model, whose reviewed concepts this one shares
