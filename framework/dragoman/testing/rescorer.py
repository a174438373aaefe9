"""The conformance suite for rescorers."""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any

from dragoman.corpus.word_counts import WordCounts
from dragoman.data import Hypothesis, Turn
from dragoman.interfaces import DialogContext, NBestList, RescoringExample
from dragoman.live.fusion import OFF
from dragoman.speech.nbest_list import TurnList
from dragoman.testing import samples
from dragoman.testing.checks import given, same
from dragoman.testing.suite import SeededSuite
from dragoman.testing.tuned_policy import background_fusion, training_set


class RescorerSuite(SeededSuite):
    """The sample recogniser always hears "the" as "they", and has the truth in second place."""

    kind = "rescorer"

    def outputs(self, plugin: Any, seed: int) -> Any:
        return self._rescore(plugin.fit(_examples(0), seed), _examples(1))

    def test_learns_a_plain_habit(self) -> None:
        pairs = zip(self.sample_outputs, _examples(1), strict=True)
        right = [max(found, key=found.get) == each.reference for found, each in pairs]
        assert sum(right) > 0.9 * len(right), (
            "It misses a mistake that the recogniser always makes. Higher scores are better."
        )

    def test_scores_any_list(self) -> None:
        fitted = self._fitted()
        cases = {
            "one hypothesis": [Hypothesis("the fever", 0.0)],
            "duplicates": [Hypothesis("the fever", 0.0)] * 3 + [Hypothesis("The fever!", -1.0)],
            "equal scores": [Hypothesis("the fever", 0.0), Hypothesis("a fever", 0.0)],
            "far-off scores": [Hypothesis("the fever", 0.0), Hypothesis("a fever", -1000.0)],
            "a long list": [Hypothesis(f"the fever w{n}", -n / 9) for n in range(200)],
        }
        cases |= {
            case: [Hypothesis(text, 0.0), Hypothesis("the fever", -1.0)]
            for case, text in samples.ODD_TEXTS.items()
        }
        for case, hypotheses in cases.items():
            with given(case, hypotheses):
                _scores(fitted, _list(hypotheses, ()))

    def test_copes_with_few_lists(self) -> None:
        for count in 0, 1, 3:
            with given(f"{count} lists to learn from"):
                if (fitted := self.plugin.fit(_examples(0)[:count], 0)) is not None:
                    self._rescore(fitted, _examples(1)[:3])

    def test_a_list_is_scored_alike_at_any_time(self) -> None:
        backwards = self._rescore(self._fitted(), _examples(1)[::-1])
        assert same(backwards[::-1], self.sample_outputs), (
            "A list's scores depend on the lists before it. All sessions share one rescorer, so "
            "keep nothing between calls, and read the dialog from `nbest.context`."
        )

    def test_survives_saving(self) -> None:
        self.check_saving(self._fitted(), lambda fitted: self._rescore(fitted, _examples(1)[:9]))

    def _fitted(self) -> Any:
        return self._cache("fitted", lambda: self.plugin.fit(_examples(0), 0))

    def _rescore(self, fitted: Any, examples: Sequence[RescoringExample]) -> list[dict[str, float]]:
        assert fitted is not None, "`fit` gave None for 200 lists. Give a fitted rescorer."
        return [_scores(fitted, each.nbest) for each in examples]


def _scores(fitted: Any, nbest: NBestList) -> dict[str, float]:
    found = {h.text: float(h.score) for h in fitted.rescore(nbest)}
    assert all(h.text in found for h in nbest.hypotheses), (
        "It must score every hypothesis, under its own text."
    )
    assert all(map(math.isfinite, found.values())), "Its scores must be finite."
    return dict(sorted(found.items()))


@cache
def _examples(seed: int) -> list[RescoringExample]:
    found = []
    for number, dialog in enumerate(samples.dialogs(40 if seed == 0 else 6, seed)):
        for position, turn in enumerate(dialog.turns):
            if turn.lang == "en":
                heard = turn.text.replace("the ", "they ")
                texts = [heard, turn.text, heard.partition(" ")[2]]
                hypotheses = [Hypothesis(text, -rank) for rank, text in enumerate(texts)]
                nbest = _list(hypotheses, dialog.turns[:position])
                found.append(RescoringExample(nbest, turn.text, number))
    return found


def _list(hypotheses: Sequence[Hypothesis], turns: tuple[Turn, ...]) -> NBestList:
    training = _training()
    fusion, ids = background_fusion(training, OFF), training.text.vocabulary.ids
    return TurnList(
        hypotheses, "en", DialogContext(turns), fusion, ids, WordCounts({}, {}), lambda: 0.0
    )


_training = cache(training_set)
