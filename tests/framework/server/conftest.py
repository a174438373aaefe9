import numpy as np
import pytest

import dragoman
from dragoman import hub
from dragoman.data import Audio
from dragoman.runtime.reuse import with_kept
from dragoman.speech.audio import as_wav
from tests.needs import skip_if_missing
from tests.samples import phrases, planted

pytest.importorskip("fastapi_offline")

MACHINE = {"my luggage is in the lobby": "Mein Gepäck ist in der Lobby."}
MACHINE |= {"where does it hurt": "Wo schmerzt es?", "<b>hello</b>": "<b>hallo</b>"}
MACHINE |= {"where does it not hurt": "Wo schmerzt es nicht?"}
MACHINE |= {"Mein Gepäck ist in der Lobby.": "My bags are in the lobby."}
# The check doubts these two.
MACHINE |= {"is my luggage in the lobby?": "Mein Gepäck ist in der Lobby."}
MACHINE |= {"is the pillow soft?": "Das Kissen ist weich."}
# These two fail the check.
MACHINE |= {"my room is 246": "Mein Zimmer ist 260.", "do you have a fever of 39": "Fieber von 93?"}


@pytest.fixture
def log(tmp_path):
    return tmp_path / "log"


@pytest.fixture(scope="session")
def lms_only():
    dialogs = planted(bilingual=True)
    for turn in (turn for dialog in dialogs for turn in dialog["turns"]):
        turn["lang"] = turn["lang"].replace("xx", "de")
    return dragoman.run(["k=3", "ablation=false"], train=dialogs).model


@pytest.fixture(scope="session")
def concepts_only():
    config = ["experiment=concepts", "featurizer=tfidf", "k=5", "translation_lang=de"]
    model = dragoman.run(config, train=phrases()).model
    for concept in model.concepts.matcher.inventory.concepts:
        concept.approved = concept.wording == "where does it hurt"
        concept.dropped = concept.wording == "take two tablets daily"
    return model


@pytest.fixture(scope="session")
def stored(lms_only, concepts_only, tmp_path_factory):
    folder = tmp_path_factory.mktemp("served") / "model"
    with_kept(concepts_only, lms_only).save(folder)
    return folder


@pytest.fixture(scope="session")
def machine(tmp_path_factory):
    """Overrides for a translator that knows a few sentences, and for no voice but a French one."""
    folder = tmp_path_factory.mktemp("machine")
    (folder / "source").write_text("\n".join(MACHINE), encoding="utf-8")
    lines = (f"{i} ||| {text} ||| f= 0 ||| 0\n" for i, text in enumerate(MACHINE.values()))
    (folder / "lists").write_text("".join(lines), encoding="utf-8")
    return [
        "translator=nbest_file",
        f"translator.path={folder / 'lists'}",
        f"translator.source={folder / 'source'}",
        "synthesizer.models=[fr_FR-siwis-low]",
    ]


@pytest.fixture(scope="session")
def model(stored, machine):
    return dragoman.load(stored).using(machine)


@pytest.fixture(scope="session")
def voice(german_voice):
    return f"synthesizer.models=[{german_voice}]"


@pytest.fixture(scope="session")
def speaking(model, voice):
    """The model with a real voice and the default recogniser."""
    speaking = model.using([voice])
    with skip_if_missing():
        hub.fetch(speaking.engines.of("recognizer")[0].model, ["config.json"], "speech")
    return speaking


@pytest.fixture(scope="session")
def recording(speaking, tmp_path_factory):
    """A synthetic "Do you have a fever?", and then four seconds of silence."""
    said = speaking.engines.of("synthesizer")[0].speak("Do you have a fever?", "de")
    padded = np.pad(said.samples, (said.rate // 2, 4 * said.rate))
    path = tmp_path_factory.mktemp("recording") / "fever.wav"
    path.write_bytes(as_wav(Audio(padded, said.rate)))
    return path
