# The default mixture, with a recurrent LM as one more part. Training it needs PyTorch.
defaults:
  - mixture

parts:
  recurrent:
    name: recurrent
