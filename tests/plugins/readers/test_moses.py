import gzip

import pytest

import dragoman
from dragoman.corpus.formats import read_items
from dragoman.data import Turn, Utterance
from dragoman.errors import DragomanError
from dragoman_plugins.readers import Moses


@pytest.fixture
def source(write, tmp_path):
    (tmp_path / "train.de.gz").write_bytes(gzip.compress("Hallo\u2028du\n\n\nJa\n\n\n".encode()))
    write("notes", "train.md")
    return write("Hi &amp; bye\nLost\n\nYes", "train.en")


def test_lines_are_paired(source):
    assert read_items(source, "utterances") == [
        Utterance("1", "Hi & bye", None, "Hallo du"),
        Utterance("2", "Lost"),
        Utterance("3", "Yes", None, "Ja"),
    ]
    first, second = read_items(source, "dialogs")
    assert (len(first.turns), second.turns) == (2, (Turn("Yes", None, "en", "Ja"),))


def test_unequal_lengths_are_refused(source, write):
    with pytest.raises(DragomanError, match=r"it has 2 lines, and train\.de\.gz has 6"):
        read_items(write("a\nb\n", "train.en"), "utterances")


def test_the_direction_is_never_guessed(source, write):
    with pytest.raises(DragomanError, match=r"source language: train\.de\.gz or train\.en"):
        read_items(source.with_suffix(""), "utterances")
    german = source.with_name("train.de.gz")
    assert read_items(german, "utterances")[-1].translation == "Yes"
    write("Salut\nPerdu\n\nOui\n", "train.fr")
    with pytest.raises(DragomanError, match=r"reader\.target"):
        read_items(source, "utterances")
    assert read_items(source, "utterances", Moses(target="fr"))[-1].translation == "Oui"


CONCEPTS = ["experiment=concepts", "featurizer=tfidf", "k=2"]


@pytest.fixture
def french(write):
    write("Guten Tag\nEin Zimmer bitte\n\nWo ist der Zug\nAm Gleis zwei\n\n" * 4, "talk.de")
    return write("Bonjour\nUne chambre\n\nOù est le train\nAu quai deux\n\n" * 4, "talk.fr")


@pytest.mark.parametrize("overrides", [CONCEPTS, ["policy=static", "k=2"]])
def test_the_suffixes_give_a_run_its_languages(french, overrides):
    assert dragoman.run(overrides, train=french).model.languages == ["fr", "de"]


def test_dialogs_may_be_reported_in_either_language(french):
    model = dragoman.run(["policy=static", "k=2", "lang=de"], train=french).model
    assert model.languages == ["de", "fr"]


@pytest.mark.parametrize("key", ["lang", "translation_lang"])
def test_a_setting_may_not_contradict_the_suffixes(french, key):
    with pytest.raises(DragomanError, match=rf"talk\.fr: .* the run's {key} is 'es'"):
        dragoman.run([*CONCEPTS, f"{key}=es"], train=french)


def test_held_out_utterances_must_go_the_same_way(french):
    with pytest.raises(DragomanError, match=r"talk\.de: it is in 'de', and the run's lang is 'fr'"):
        dragoman.run(CONCEPTS, train=french, test=french.with_suffix(".de"))
