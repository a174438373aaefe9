"""N-gram language models. Estimation runs index → count → discount (a plugin) → interpolate."""
