# No conditions beyond the baseline and the adapted model.
