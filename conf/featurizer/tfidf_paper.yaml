defaults:
  - tfidf

min_terms: 50
