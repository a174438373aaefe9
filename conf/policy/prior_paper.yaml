defaults:
  - prior

weight: 0.4
