"""The conformance suite for verifiers."""

from typing import Any

from dragoman.meaning import Difference
from dragoman.testing import samples
from dragoman.testing.checks import given
from dragoman.testing.engine import PinnableSuite
from dragoman.verification import Mismatch


class VerifierSuite(PinnableSuite):
    kind = "verifier"

    source, target = "en", "de"
    text, translation = "Take two tablets.", "Nehmen Sie zwei Tabletten."
    other_text, mistranslation = "Take three tablets.", "Nehmen Sie drei Tabletten."

    def outputs(self, plugin: Any, seed: int) -> Any:
        pairs = (self.translation, self.text), (self.mistranslation, self.other_text)
        return [self._compare(plugin, self.text, *pair) for pair in pairs]

    def test_passes_what_is_right(self) -> None:
        mismatches, differences = self.sample_outputs[0]
        assert not mismatches, f"It refuses `translation` for `text`: {mismatches}."
        assert not differences, f"It finds that `text` differs from itself: {differences}."

    def test_refuses_what_is_wrong(self) -> None:
        mismatches, differences = self.sample_outputs[1]
        assert mismatches, "It passes `mistranslation` for `text`."
        assert differences, "It finds that `other_text` means the same as `text`."

    def test_copes_with_any_text(self) -> None:
        for case, text in samples.ODD_TEXTS.items():
            with given(case):
                self._compare(self.plugin, text, self.translation, self.text)
                self._compare(self.plugin, self.text, text, text)

    def _languages(self) -> list[str]:
        return [self.source, self.target]

    def _compare(self, plugin: Any, text: str, translation: str, other: str) -> Any:
        mismatches = plugin.verify(text, translation, self.source, self.target)
        differences = plugin.differences(text, other, self.source)
        for found, cls in (mismatches, Mismatch), (differences, Difference):
            assert isinstance(found, list) and all(isinstance(each, cls) for each in found), (
                f"It must give a list of {cls.__name__}, empty if all is well, not {found!r}."
            )
        return mismatches, differences
