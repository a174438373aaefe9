# @package _global_
# Language models that adapt at every turn, with everything tuned on held-out dialogs.
task: dialog_lm
compare: {}  # further conditions to report, by name
cheating: false  # also report the model that has seen the whole dialog
