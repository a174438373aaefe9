"""The rule of privacy: a rare word leaves a session only if the input accounts for it."""
