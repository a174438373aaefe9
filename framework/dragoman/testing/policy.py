"""The conformance suite for policies."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from dragoman.data import Turn
from dragoman.interfaces import Farsighted
from dragoman.live import Listener, Said, replay
from dragoman.ngram.text import Query
from dragoman.roles import Speaker
from dragoman.testing import samples
from dragoman.testing.checks import check_array, check_distributions, given, require, same
from dragoman.testing.scoring import check_causal, check_normalised
from dragoman.testing.suite import SeededSuite
from dragoman.testing.trial import ODD_DIALOG, TWINS, Trial, training_set

_FAVOUR = 0.05  # nats; an honest policy differs only if its random start tells twins apart
_PURE = "Return a new state from `observe`, and change neither the old one nor the adapter."


class PolicySuite(SeededSuite):
    kind = "policy"

    @property
    def trial(self) -> Trial:
        return self._once("trial", lambda: Trial(self.plugin))

    @property
    def usual(self) -> Any:
        return self._once("usual", lambda: _outputs(self.trial))

    def outputs(self, plugin: Any, seed: int) -> Any:
        return _outputs(Trial(plugin, seed))

    def test_scorers_are_normalised(self) -> None:
        self._check_normalised(self.trial.adapter())

    def test_works_with_nothing_to_tune_on(self) -> None:
        with given("no folds, as from a tiny corpus"):
            self._check_normalised(self.plugin.fit(self.trial.training, self.plugin.tune([])), 1)

    def test_does_not_see_later_words(self) -> None:
        adapter, steps = self.trial.adapter(), self.trial.steps(samples.dialogs(1, 3)[0])
        words = len(self.trial.training.text.vocabulary)
        for state, speaker, query in list(replay(adapter, steps))[::2]:
            other = np.concatenate([query.tokens[:-1], query.tokens[1:]])  # its words, twice over
            check_causal(partial(_afresh, adapter, state, speaker), query.tokens, other, words)

    def test_scoring_changes_nothing(self) -> None:
        adapter, steps = self.trial.adapter(), self.trial.steps(samples.dialogs(1, 4)[0])
        for state, speaker, query in replay(adapter, steps):
            scorer = adapter.scorer(state, speaker)
            first, *later = (scorer(Query.sentences(query.tokens)).copy() for _ in range(3))
            require(
                same([first] * 3, [*later, adapter.scorer(state, speaker)(query)]),
                "It leaks the future: a turn scores differently once it has been scored, and a "
                "decoder scores many that are never said. Learn only in `observe`.",
            )

    def test_does_not_see_later_turns(self) -> None:
        adapter, steps = self.trial.adapter(), self.trial.steps(samples.dialogs(1, 5)[0])
        earlier = []
        with given("a dialog", steps):
            for state, speaker, query in replay(adapter, steps):
                scorer = adapter.scorer(state, speaker)
                earlier.append((state, speaker, query.tokens, scorer, scorer(query).copy()))
        for state, speaker, tokens, scorer, expected in earlier:
            for again in scorer, adapter.scorer(state, speaker):
                require(
                    same(again(Query.sentences(tokens)), expected),
                    f"It leaks the future: later turns change an earlier state's scores. {_PURE}",
                )

    def test_does_not_see_other_dialogs(self) -> None:
        adapter, (dialog, *others) = self.trial.adapter(), samples.dialogs(4, 6)
        expected = self.trial.scores(adapter, dialog)
        for other in others:
            self.trial.scores(adapter, other)
        require(
            same(self.trial.scores(adapter, dialog), expected),
            "It leaks between dialogs: one scores differently after others, and all sessions "
            f"share the adapter. {_PURE}",
        )

    def test_keeps_no_held_out_text(self) -> None:
        """Tuning may see held-out dialogs, but their dev score is void if it learns their words."""
        tuned, twin = self.trial, Trial(replace(self.plugin), twin=TWINS[1])

        favour = np.max(np.log(tuned.twin_scores() / twin.twin_scores()))
        require(
            favour < _FAVOUR,
            f"It leaks held-out dialogs: a word is {np.exp(favour):.3g} times as likely for having "
            "been in those that `tune` saw. Keep only settings from them, such as weights, and "
            "learn words in `fit`, from `training`.",
        )

    def test_leaves_the_training_data_alone(self) -> None:
        untouched, used = training_set(), self.trial.training
        self.trial.adapter()
        require(
            same(*([t.whole.dialogs, t.text, t.background, t.unigram] for t in (untouched, used))),
            "It changed the training data or the background, which the baseline and other "
            "policies share. Work on a copy.",
        )

    def test_survives_saving(self) -> None:
        dialogs = samples.dialogs(1, 2)[0], ODD_DIALOG
        self.check_saving(
            self.trial.adapter(), lambda a: [self.trial.scores(a, d) for d in dialogs]
        )

    def _check_normalised(self, adapter: Any, turns: int | None = None) -> None:
        training = self.trial.training
        listener, state = Listener(training.whole.lexicon), adapter.start()
        sentence = listener.sentence(["where", "is", "the", "towel"], "en")
        asks = [adapter.scorer, *([adapter.outlook] if isinstance(adapter, Farsighted) else [])]
        case = "the start of a dialog"
        for number, turn in enumerate([*ODD_DIALOG.turns[:turns], None]):
            sizes = len(training.text.vocabulary), len(listener.new_words["en"])
            for name in "clerk", ["someone new", None][number % 2]:
                with given(f"{case}, and the speaker {name!r}"):
                    for ask in asks:
                        check_normalised(ask(state, listener.speaker(name)), sentence, *sizes)
                    if (weights := adapter.weights(state)) is not None:
                        check_array(weights, (training.whole.k,), "The sub-domains' weights")
                        check_distributions(weights, "The sub-domains' weights")
            if turn:
                with given(case := f"the turn {turn.text!r}, in language {turn.lang!r}"):
                    state = adapter.observe(state, listener.hear(turn))
        with given("a turn in another language, with no translation and no gloss"):
            said = listener.hear(Turn("lewot", "guest", "xx"))
            foreign = Said(said.speaker, said.texts, {"xx": said.sentences["xx"]})
            scorer = adapter.scorer(adapter.observe(state, foreign), said.speaker)
            check_normalised(scorer, sentence, sizes[0], len(listener.new_words["en"]))


def _outputs(trial: Trial) -> Any:
    return trial.scores(trial.adapter(), samples.dialogs(1, 2)[0])


def _afresh(adapter: Any, state: Any, speaker: Speaker, query: Query) -> Any:
    """By a new scorer, so that one that remembers its queries is not blamed for looking ahead."""
    return adapter.scorer(state, speaker)(query)
