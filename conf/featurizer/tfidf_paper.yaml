defaults:
  - tfidf

min_terms: 50
min_df: 0.002
max_df: 0.15
stop_words: true
