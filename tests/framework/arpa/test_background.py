import subprocess
from pathlib import Path

import pytest

from dragoman import DragomanError
from dragoman.cli import main
from tests.peers import lmplz, needs_lmplz, write_sentences
from tests.samples import planted, zipf_sentences

pytestmark = needs_lmplz


def general(folder, spell=str):
    """It has words that training lacks, and lacks the railway's."""
    dialogs = [d for d in planted(30, seed=5) if d["label"] != "railway"]
    sentences = [spell(turn["text"]).split() for d in dialogs for turn in d["turns"]]
    text = write_sentences(folder / "text", sentences + zipf_sentences(100, 0, size=30))
    return lmplz(text, 4, folder / "general.arpa")


def binary(arpa, *options):
    subprocess.run(["build_binary", *options, arpa, "lm.bin"], check=True, capture_output=True)
    return Path("lm.bin")


def assert_normalised(model):
    session = model.session()
    session.observe("the zebra ticket")
    for prefix in ("", "the fever", "ticket", "w1 w0 zebra"):
        following = session.next_words(prefix)
        assert sum(following.values()) == pytest.approx(1, abs=1e-6)
        assert {"ticket", "w3", "<unk>"} <= following.keys() and "<s>" not in following


def test_an_arpa_file_is_the_baseline_and_is_exported_as_it_came(kenlm, train, tmp_path):
    path = general(tmp_path)
    peer = kenlm.Model(str(path))
    result, model = train(f"background={path}")
    assert main(["export", "out/model", "--arpa", str(path)]) == 1
    path.unlink()
    assert_normalised(model)
    assert result.metrics["conditions"]["adapted"]["change"] < -0.3
    assert main(["export", "out/model", "--arpa", "back.arpa"]) == 0
    ours, text = kenlm.Model("back.arpa"), "my fever is w1 w0 the suite"
    assert ours.score(text) == pytest.approx(peer.score(text), abs=1e-4)
    # The railway's eight words and <unk> share what <unk> had.
    assert 10 ** ours.score("the fare") == pytest.approx(10 ** peer.score("the fare") / 9, 1e-4)


@pytest.mark.parametrize("options", [["probing"], ["trie"], ["-q", "4", "trie"]])
@pytest.mark.usefixtures("kenlm")
def test_a_binary_serves_as_its_arpa_does(train, tmp_path, capsys, options):
    path = binary(arpa := general(tmp_path), *options)
    wanted = train("policy=posterior", f"background={arpa}")[0].metrics["conditions"]
    result, model = train("policy=posterior", f"background={path}")
    assert main(["mix", str(path), str(arpa), "--dev", "text", "--arpa", "x"]) == 1
    assert "Give the ARPA file" in capsys.readouterr().err
    path.unlink()
    assert_normalised(model)
    for name, found in result.metrics["conditions"].items():
        tolerance = 0.05 if "-q" in options else 1e-4
        assert found["perplexity"] == pytest.approx(wanted[name]["perplexity"], tolerance)
    assert model.lms.backgrounds["en"].lm.normalise == ("-q" in options)
    assert main(["export", "out/model", "--arpa", "x"]) == 1
    assert "with the ARPA file" in capsys.readouterr().err
    assert main(["export", "out/model", "--arpa", "x", "--cluster", "0"]) == 0


def test_files_that_cannot_serve(train, tmp_path):
    with pytest.raises(DragomanError, match="another letter case"):
        train(f"background={general(tmp_path, str.upper)}")
    with pytest.raises(DragomanError, match="no word list"):
        train(f"background={binary(general(tmp_path), '-v')}")
    path = binary(general(tmp_path))
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(DragomanError, match="cut short"):
        train(f"background={path}")


@pytest.mark.usefixtures("kenlm")
def test_a_binary_without_unk_gives_every_word_a_chance(train, tmp_path):
    lines = (path := general(tmp_path)).read_text().splitlines(keepends=True)
    lines[1] = f"ngram 1={int(lines[1].split('=')[1]) - 1}\n"
    path.write_text("".join(line for line in lines if "<unk>" not in line))
    _, model = train("policy=posterior", f"background={binary(path)}")
    assert_normalised(model)
