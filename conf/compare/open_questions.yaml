# What Stallard, Tsakalidis and Saleem left open, each with their kind of policy.
defaults:
  - /policy@clusters.policy: posterior
  - /policy@soft.policy: posterior
  - /featurizer@soft.featurizer: lsa
  - /clusterer@soft.clusterer: vmf
  - /policy@coclusters.policy: posterior
  - /clusterer@coclusters.clusterer: cocluster
