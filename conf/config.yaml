defaults:
  - _self_
  - corpus: files
  - reader: null  # by the file's name
  - tokenizer: words
  - featurizer: tfidf
  - distance: cosine
  - clusterer: spkmeans
  - lm: kneser_ney
  - policy: mixture
  - translator: null
  - verifier: null  # rules, unless the model in `out` has another
  - stage: installed  # the options of each, as stage.NAME.OPTION
  - feature: installed  # and of each of these, as feature.NAME.OPTION
  - experiment: dialog_lm
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

task: ???  # set by the experiment
k: auto
seed: 0
threads: 1  # for linear algebra; the count changes how sums round, and so the results
workers: auto  # the most processes for training and scoring; it changes no result
out: out
cache: null  # a folder for the stages that runs share, or false; null is out/.cache in a sweep

lang: null  # reported first, and a session's default; null is the corpus's main language
cluster_lang: null  # the language that is clustered; null is the corpus's main language
translation_lang: und  # of the translations, where no turn is spoken in it

pipeline:
  stages:  # of a turn, in order; a typed turn passes those after `recognize`
    - recognize
    - rescore
    - spoken_language
    - restore_text
    - phrasebook
    - memory
    - text_language
    - mt
    - rerank
    - consistency
    - speak

reranker:
  features: [lm, word, unknown, external, consensus, fuzzy]  # that tuning weighs, in ASR and MT

hydra:
  output_subdir: null
  run:
    dir: .
  sweep:
    dir: ${absolute:${out}}
    subdir: ${hydra.job.num}
  callbacks:
    dragoman:
      _target_: dragoman.sweep.driver.Prepare
  help:
    app_name: dragoman run
    template: |
      usage: dragoman run [KEY=VALUE ...] [-m] [--cfg job] [--config-dir DIR]

      Train and evaluate a model. With no arguments, on the embedded demo.

        dragoman run corpus.train=dialogs.jsonl out=out
        dragoman run -m clusterer=spkmeans,vmf k=10,30

      Choose one of each group, as GROUP=OPTION:

      $APP_CONFIG_GROUPS
      Change any setting, as KEY=VALUE:

      $CONFIG
      `dragoman plugins` lists every plugin's options, and --hydra-help Hydra's flags.
