"""The conformance suite for tokenizers."""

from typing import Any

from dragoman.testing import samples
from dragoman.testing.checks import given
from dragoman.testing.suite import TrainingSuite

_TEXTS = {
    "a sentence": samples.UTTERANCES[0],
    "several lines": "It's at 7:30pm.\r\n\r\n  Two\u2009tickets,\tplease.\n",
    **samples.ODD_TEXTS,
}


class TokenizerSuite(TrainingSuite):
    kind = "tokenizer"

    def outputs(self, plugin: Any, seed: int) -> Any:
        return [plugin(text) for text in _TEXTS.values()]

    def test_gives_tokens_without_white_space(self) -> None:
        for case, text in _TEXTS.items():
            with given(case):
                tokens = self.plugin(text)
                assert isinstance(tokens, list) and all(
                    isinstance(token, str) for token in tokens
                ), f"It must give a list of strings, not {tokens!r}."
                assert all(token.split() == [token] for token in tokens), (
                    f"A token in {tokens} is empty or holds white space, which no ARPA file can. "
                    "Split it further, or replace the white space."
                )
        assert any(self.sample_outputs), "It gives no tokens for any text."

    def test_survives_saving(self) -> None:
        self.check_saving(self.plugin, lambda tokenizer: self.outputs(tokenizer, 0))
