# The size of the corpus of Ettelaie, Georgiou and Narayanan.
labels: 97
train: 500
test: 707
seed: 0
