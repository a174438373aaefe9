# @package _global_
# Language models that adapt at every turn, with everything tuned on held-out dialogs.
defaults:
  - /compare: none  # further conditions to report, by name

task: dialog_lm
components: [engines]  # to train, beside the dialog LMs
measures: [perplexity]
background: null  # your own ARPA file or KenLM binary, for `lang`; null trains one
ablation: true  # report the policy without each of its parts
cheating: false  # report the model that has seen the whole dialog
