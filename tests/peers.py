"""KenLM's estimator, as an oracle for tests and a peer for benchmarks."""

import shutil
import subprocess

import pytest

needs_lmplz = pytest.mark.skipif(
    not (shutil.which("lmplz") and shutil.which("build_binary")),
    reason="KenLM's lmplz and build_binary are not on PATH; .ci/build-kenlm builds them",
)


def write_sentences(path, sentences):
    path.write_text("".join(" ".join(words) + "\n" for words in sentences))
    return path


def lmplz(text, order, arpa):
    options = ["-o", str(order), "-S", "400M", "-T", arpa.parent, "--discount_fallback"]
    command = ["lmplz", *options, "--text", text, "--arpa", arpa]
    subprocess.run(command, check=True, capture_output=True)
    return arpa
