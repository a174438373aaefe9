# The whole corpus.
labels: null
train: null
test: null
seed: 0
