import shutil

import pytest

from tests.framework.concepts.reviewers import Book, train


@pytest.fixture(scope="session")
def trained_folder(tmp_path_factory):
    train(folder := tmp_path_factory.mktemp("trained"))
    return folder


@pytest.fixture
def out(trained_folder, tmp_path):
    return shutil.copytree(trained_folder, tmp_path / "out")


@pytest.fixture
def book(out):
    return Book(out / "phrasebook.xlsx")
