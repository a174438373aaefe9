# @package _global_
# One model for both directions: dialog LMs, phrasebooks, a memory, and fine-tuned translators.
defaults:
  - /recognizer: whisper
  - /rescorer: mwer
  - /synthesizer: piper
  - /external_lm: null  # a further feature in reranking
  - /featurizer@concepts.featurizer: best_installed
  - /clusterer@concepts.clusterer: graph
  - /classifier@concepts.classifier: embedding
  - override /translator: finetuned

task: interpreter
components: [glossary, phrasebooks, engines, memory, recognition, reranking]  # beside the LMs
measures: [translation, recognition]
timed_turns: 20  # the test turns that are played again, with nothing cached, for latency.json
glossary: null  # a table of terms
memory: null  # a TMX or XLIFF file, or a list of them
nbest: 6  # translations to rerank
ablation: true  # report what each part adds
background: null  # your own ARPA file or KenLM binary, for `lang`; null trains one
phrasebook: null  # a reviewed one from elsewhere; those in `out` are taken anyway
concepts_from: null  # another target language's model, whose reviewed concepts this one shares
concepts:  # as in experiment=concepts
  speaker: null
  sentences: true
  k: auto
  coverage: 0.9
  outliers: true
