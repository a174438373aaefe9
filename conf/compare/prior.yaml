# The paper's control: the sub-domains at fixed weights.
defaults:
  - /policy@prior.policy: prior_paper
