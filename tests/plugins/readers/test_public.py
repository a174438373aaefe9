import hashlib
import subprocess
import sys

import pytest

from dragoman.errors import DragomanError
from dragoman_plugins.readers.common.public import GitHubCorpus

SOURCE = GitHubCorpus("toy", "example/toy-corpus", "0" * 40)
SHA256 = hashlib.sha256(b"hello").hexdigest()


def test_root_is_the_folder_or_its_parent(tmp_path):
    with pytest.raises(DragomanError, match=r"corpus\.root .* train\.json"):
        SOURCE.folder(tmp_path, "train.json")
    folder = tmp_path / "toy"
    folder.mkdir()
    (folder / "train.json").touch()
    assert SOURCE.folder(tmp_path, "train.json") == SOURCE.folder(folder, "train.json") == folder


def test_downloads_are_cached(upstream):
    file = upstream(SOURCE) / "train.json"
    file.write_text("hello")
    SOURCE.download("train.json", SHA256)
    file.unlink()
    assert SOURCE.download("train.json", SHA256).read_text() == "hello"


def test_failed_downloads_point_to_the_root_option(upstream):
    with pytest.raises(DragomanError, match=r"could not be fetched.*corpus\.root"):
        SOURCE.download("train.json", SHA256)
    (upstream(SOURCE) / "train.json").write_text("changed")
    with pytest.raises(DragomanError, match=r"checksum.*corpus\.root"):
        SOURCE.download("train.json", SHA256)


def test_importing_readers_is_light():
    code = "import sys, dragoman_plugins.readers; assert not {'pooch', 'numpy'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
