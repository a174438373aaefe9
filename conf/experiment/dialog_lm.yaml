# @package _global_
# Language models that adapt at every turn, with everything tuned on held-out dialogs.
task: dialog_lm
