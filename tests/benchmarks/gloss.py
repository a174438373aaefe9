"""What the gloss gives on BConTrasT: perplexity of spoken turns, when they have no translation."""

import argparse
from dataclasses import replace

import dragoman
from dragoman.corpus.dialogs import load_dialogs
from dragoman.evaluation.perplexity import score_dialogs

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="the default run's model of BConTrasT")
    model = dragoman.load(parser.parse_args().model)
    test = load_dialogs(model.configs["dialog_lm"], {}).test
    bare = [replace(d, turns=tuple(replace(t, translation=None) for t in d.turns)) for d in test]

    def spoken(dialogs, glosses):
        lms = replace(model.lms, lexicon=replace(model.lms.lexicon, glosses=glosses))
        scores = score_dialogs(replace(model, dialog_lms=lms), dialogs, "Scoring")
        return {lang: each.where(each.turns["spoken"]) for lang, each in scores.items()}

    learned = model.lms.lexicon.glosses
    conditions = {
        "no gloss": spoken(bare, {}),
        "words copied as they are": spoken(bare, {lang: {} for lang in learned}),
        "the gloss": spoken(bare, learned),
        "reference translations": spoken(test, learned),
    }
    for name, scores in conditions.items():
        for lang, each in scores.items():
            found = each.summary(conditions["no gloss"][lang], seed=0)
            ends = " to ".join(f"{end:+.1%}" for end in found["interval"] or ())
            print(f"{name:28}{lang:4}{found['perplexity']:7.2f}{found['change']:+8.1%}  {ends}")
