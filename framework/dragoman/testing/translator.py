"""The conformance suite for translators."""

from collections.abc import Sequence
from typing import Any

from dragoman.testing import samples
from dragoman.testing.checks import check_hypotheses, given, skip_unless
from dragoman.testing.engine import AdaptableSuite


class TranslatorSuite(AdaptableSuite):
    kind = "translator"

    source, target = "en", "de"
    texts: Sequence[str] = samples.UTTERANCES[::6]  # which it can translate

    def outputs(self, plugin: Any, seed: int) -> Any:
        return self._nbest(list(self.texts), 3, plugin)

    def test_gives_ranked_lists(self) -> None:
        assert all(self.sample_outputs), (
            "A text got no translation. Set `texts`, `source` and `target`."
        )
        cases = {
            "no texts": [],
            "empty text": [""],
            "odd texts, and one twice": [*samples.ODD_TEXTS.values(), *[self.texts[0]] * 2],
        }
        for case, texts in cases.items():
            with given(case, texts):
                self._nbest(texts, 1, self.plugin)

    def test_a_translation_depends_on_its_text_alone(self) -> None:
        skip_unless(len(self.texts) > 1, "`texts` has only one")
        for text, expected in zip(self.texts, self.sample_outputs, strict=True):
            [found] = self._nbest([text], 3, self.plugin)
            # Not the scores, nor the order of the rest, which a batch's rounding may change.
            assert {h.text for h in found[:1]} <= {h.text for h in expected} and found, (
                f"The translation of {text!r} depends on the other texts in the call, and lists "
                "are cached one by one. Keep them apart, and in their order."
            )

    def _languages(self) -> list[str]:
        return [self.source, self.target]

    def _run_in(self, lang: str) -> object:
        return self.plugin.nbest(list(self.texts[:1]), self.source, lang, 1)

    def _nbest(self, texts: list[str], n: int, plugin: Any) -> Any:
        lists = plugin.nbest(texts, self.source, self.target, n)
        assert len(lists) == len(texts), "It must give one list for each text, if only []."
        for found in lists:
            check_hypotheses(found)
            assert len(found) <= n, f"It gave {len(found)} translations for n={n}. Cut the list."
        return lists
