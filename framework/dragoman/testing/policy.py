"""The conformance suite for policies."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from dragoman.data import Turn
from dragoman.interfaces import EncodedTurn, Exportable, Speaker
from dragoman.live import replay
from dragoman.live.encoding import TurnEncoder
from dragoman.ngram import Query
from dragoman.registry import has_method
from dragoman.testing import samples
from dragoman.testing.checks import check_array, check_distributions, given, same, skip_unless
from dragoman.testing.scoring import check_causal, check_normalised
from dragoman.testing.suite import SeededSuite
from dragoman.testing.tuned_policy import ODD_DIALOG, TWINS, TunedPolicy, training_set

_MAX_GAIN = 0.05  # nats; an honest policy differs only if its random start tells twins apart
_SENTENCES = "where is the towel", "i need a ticket"
_PURE = "Return a new state from `observe`, and change neither the old one nor the adapter."


class PolicySuite(SeededSuite):
    kind = "policy"

    @property
    def tuned(self) -> TunedPolicy:
        return self._cache("tuned", lambda: TunedPolicy(self.plugin))

    @property
    def sample_outputs(self) -> Any:
        return self._cache("outputs", lambda: _outputs(self.tuned))

    def outputs(self, plugin: Any, seed: int) -> Any:
        return _outputs(TunedPolicy(plugin, seed))

    def test_scorers_are_normalised(self) -> None:
        self._check_normalised(self.tuned.adapter())

    def test_works_with_nothing_to_tune_on(self) -> None:
        with given("no folds, as from a tiny corpus"):
            self._check_normalised(self.plugin.fit(self.tuned.training, self.plugin.tune([])), 1)

    def test_does_not_see_later_words(self) -> None:
        adapter, steps = self.tuned.adapter(), self.tuned.steps(samples.dialogs(1, 3)[0])
        words = len(self.tuned.training.text.vocabulary)
        for state, speaker, query in list(replay(adapter, steps))[::2]:
            other = np.concatenate([query.tokens[:-1], query.tokens[1:]])  # its words, twice over
            check_causal(partial(_score_anew, adapter, state, speaker), query.tokens, other, words)

    def test_scoring_changes_nothing(self) -> None:
        adapter, steps = self.tuned.adapter(), self.tuned.steps(samples.dialogs(1, 4)[0])
        for state, speaker, query in replay(adapter, steps):
            scorer = adapter.scorer(state, speaker)
            first, *later = (scorer(Query.sentences(query.tokens)).copy() for _ in range(3))
            assert same([first] * 3, [*later, adapter.scorer(state, speaker)(query)]), (
                "It leaks the future: a turn scores differently once it has been scored, and a "
                "decoder scores many that are never said. Learn only in `observe`."
            )

    def test_does_not_see_later_turns(self) -> None:
        adapter, steps = self.tuned.adapter(), self.tuned.steps(samples.dialogs(1, 5)[0])
        earlier = []
        with given("a dialog", steps):
            for state, speaker, query in replay(adapter, steps):
                scorer = adapter.scorer(state, speaker)
                earlier.append((state, speaker, query.tokens, scorer, scorer(query).copy()))
        for state, speaker, tokens, scorer, expected in earlier:
            for again in scorer, adapter.scorer(state, speaker):
                assert same(again(Query.sentences(tokens)), expected), (
                    f"It leaks the future: later turns change an earlier state's scores. {_PURE}"
                )

    def test_does_not_see_other_dialogs(self) -> None:
        adapter, (dialog, *others) = self.tuned.adapter(), samples.dialogs(4, 6)
        expected = self.tuned.scores(adapter, dialog)
        for other in others:
            self.tuned.scores(adapter, other)
        assert same(self.tuned.scores(adapter, dialog), expected), (
            "It leaks between dialogs: one scores differently after others, and all sessions "
            f"share the adapter. {_PURE}"
        )

    def test_keeps_no_held_out_text(self) -> None:
        """Check that `tune` learns no words from held-out dialogs, which would void dev scores."""
        tuned, twin = self.tuned, TunedPolicy(replace(self.plugin), twin=TWINS[1])

        gain = np.max(np.log(tuned.twin_scores() / twin.twin_scores()))
        assert gain < _MAX_GAIN, (
            f"It leaks held-out dialogs: a word is {np.exp(gain):.3g} times as likely for having "
            "been in those that `tune` saw. Keep only settings from them, such as weights, and "
            "learn words in `fit`, from `training`."
        )

    def test_leaves_the_training_data_alone(self) -> None:
        untouched, used = training_set(), self.tuned.training
        self.tuned.adapter()
        assert same(
            *([t.whole.dialogs, t.text, t.background, t.unigram] for t in (untouched, used))
        ), (
            "It changed the training data or the background, which the baseline and other "
            "policies share. Work on a copy."
        )

    def test_survives_saving(self) -> None:
        dialogs = samples.dialogs(1, 2)[0], ODD_DIALOG
        self.check_saving(
            self.tuned.adapter(), lambda a: [self.tuned.scores(a, d) for d in dialogs]
        )

    def test_experts_are_normalised_and_causal(self) -> None:
        skip_unless(has_method(self.plugin, "experts"), "it has no `experts`")
        training = self.tuned.training
        experts, encoder = self.plugin.experts(training), TurnEncoder(training.whole.lexicon)
        sentence, other = (encoder.sentence(text.split(), "en") for text in _SENTENCES)
        state, speaker = experts.start(), encoder.speaker("clerk")
        for turn in ODD_DIALOG.turns[:3]:
            score = partial(_expert_outputs, experts, state, speaker)
            sizes = len(training.text.vocabulary), len(encoder.new_words["en"])
            with given(f"the dialog before {turn.text!r}"):
                shape = score(Query.sentences(sentence), signals=False).shape[1:]
                check_normalised(partial(score, signals=False), sentence, *sizes, shape, False)
                check_causal(score, sentence, other, sizes[0])
                state = experts.observe(state, encoder.encode(turn))
        query = Query.sentences(sentence)
        self.check_saving(experts, lambda experts: _expert_outputs(experts, state, speaker, query))

    def _check_normalised(self, adapter: Any, turns: int | None = None) -> None:
        training = self.tuned.training
        encoder, state = TurnEncoder(training.whole.lexicon), adapter.start()
        sentence = encoder.sentence(_SENTENCES[0].split(), "en")
        scorers = [adapter.scorer, *([adapter.outlook] if isinstance(adapter, Exportable) else [])]
        case = "the start of a dialog"
        for number, turn in enumerate([*ODD_DIALOG.turns[:turns], None]):
            sizes = len(training.text.vocabulary), len(encoder.new_words["en"])
            for name in "clerk", ["someone new", None][number % 2]:
                with given(f"{case}, and the speaker {name!r}"):
                    for scorer in scorers:
                        check_normalised(scorer(state, encoder.speaker(name)), sentence, *sizes)
                    if (weights := adapter.weights(state)) is not None:
                        check_array(weights, (training.whole.k,), "The sub-domains' weights")
                        check_distributions(weights, "The sub-domains' weights")
            if turn:
                with given(case := f"the turn {turn.text!r}, in language {turn.lang!r}"):
                    state = adapter.observe(state, encoder.encode(turn))
        with given("a turn in another language, with no translation and no gloss"):
            said = encoder.encode(Turn("lewot", "guest", "xx"))
            foreign = EncodedTurn(
                said.speaker, said.texts, {"xx": said.sentences["xx"]}, {"xx": said.tokens["xx"]}
            )
            scorer = adapter.scorer(adapter.observe(state, foreign), said.speaker)
            check_normalised(scorer, sentence, sizes[0], len(encoder.new_words["en"]))


def _outputs(tuned: TunedPolicy) -> Any:
    return tuned.scores(tuned.adapter(), samples.dialogs(1, 2)[0])


def _score_anew(adapter: Any, state: Any, speaker: Speaker, query: Query) -> Any:
    """Score with a new scorer, so that remembering queries is not reported as looking ahead."""
    return adapter.scorer(state, speaker)(query)


def _expert_outputs(
    experts: Any, state: Any, speaker: Speaker, query: Query, signals: bool = True
) -> Any:
    """Return a row for each entry of the query: the experts' probabilities, and then signals."""
    probabilities, found = experts.expert_scorer(state, speaker)(query)
    check_array(probabilities, (len(query), probabilities.shape[-1]), "The probabilities")
    check_array(found, (len(query.tokens), found.shape[-1]), "The signals")
    return np.hstack([probabilities, found[query.at]]) if signals else probabilities
