defaults:
  - posterior

weight: 0.4
clusterer_posteriors: true
decay: 1.0
