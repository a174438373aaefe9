from pathlib import Path

import numpy as np
import pytest

from dragoman.arpa.mix import mix
from dragoman.cli import main
from tests.peers import lmplz, needs_lmplz, write_sentences
from tests.samples import zipf_sentences

pytestmark = needs_lmplz


def mirrored(sentences):
    return [[f"w{59 - int(word[1:])}" for word in words] for words in sentences]


@pytest.fixture
def texts():
    return zipf_sentences(500, 0, size=40), mirrored(zipf_sentences(500, 1, size=40))


@pytest.fixture
def files(tmp_path, texts):
    return [
        lmplz(write_sentences(tmp_path / "text", text), order, tmp_path / f"{order}.arpa")
        for text, order in zip(texts, (2, 4), strict=True)
    ]


def test_the_mixture_is_the_best_one_and_is_normalised(kenlm, files, texts, sums_in_kenlm, capsys):
    dev = zipf_sentences(150, 2, size=40) + mirrored(zipf_sentences(50, 3, size=40)) + [["zebra"]]
    write_sentences(Path("dev"), dev)
    vocabularies = [{word for words in text for word in words} for text in texts]
    joint = set.union(*vocabularies)

    def scores(path, lacking):
        model = kenlm.Model(str(path))
        return [
            10**score / (lacking + 1 if oov else 1)
            for words in dev
            for (score, _, oov), w in zip(
                model.full_scores(" ".join(words)), [*words, None], strict=True
            )
            if w is None or w in joint
        ]

    a, b = np.array([scores(p, len(joint - v)) for p, v in zip(files, vocabularies, strict=True)])
    grid = np.linspace(0, 1, 1001)[:, None]
    perplexities = np.exp(-np.log(grid * a + (1 - grid) * b).mean(axis=1))
    mixed = mix(files, Path("dev"))
    assert mixed.weights[0] == pytest.approx(grid[perplexities.argmin(), 0], abs=2e-3)
    assert mixed.exact == pytest.approx(perplexities.min(), 1e-4)

    assert main(["mix", *map(str, files), "--dev", "dev", "--arpa", "out.arpa"]) == 0
    assert f"{mixed.weights[0]:.4f}" in capsys.readouterr().out
    assert mixed.approximate == pytest.approx(np.exp(-np.log(scores("out.arpa", 0)).mean()), 1e-5)
    assert mixed.approximate < min(mixed.perplexities)
    sums = sums_in_kenlm(Path("out.arpa"), "w59 w59 w58 w59 w0 w0 zebra w1 w0")
    assert sums == pytest.approx(1, abs=1e-5)


def test_a_foreign_dev_text_and_an_input_as_output_are_refused(files, capsys):
    Path("dev").write_text("W1 W2 W0\n")
    for out, message in {"x": "know only 0%", "dev": "inputs", str(files[0]): "inputs"}.items():
        assert main(["mix", *map(str, files), "--dev", "dev", "--arpa", out]) == 1
        assert message in capsys.readouterr().err
