import json
import os
import re
import signal
import subprocess
import sys

import httpx
import pytest

from dragoman.cli import main
from dragoman.server import launch
from dragoman.speech.audio import is_silent, read_audio
from tests.framework.server.hosting import converse


def flags(overrides):
    return [f"--set={override}" for override in overrides]


def test_serve_answers_and_keeps_nothing(stored, machine, tmp_path):
    command = [sys.executable, "-m", "dragoman", "serve", stored, "--port=0", *flags(machine)]
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, cwd=tmp_path, **output) as server:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline())[0]
            with httpx.Client(base_url=url, timeout=60, trust_env=False) as http:
                replies = converse(http, [{"text": "my luggage is in the lobby"}])
                assert http.post("/api/sessions/none/score", json={"text": 1}).is_client_error
        finally:
            server.send_signal(signal.SIGINT)
        assert server.stdout.read() == ""
    assert replies[1]["text"] == "Mein Gepäck ist in der Lobby."
    assert not list(tmp_path.iterdir())


def test_a_port_in_use_is_one_clear_error(stored, capsys):
    with launch.listen("127.0.0.1", 0) as taken:
        assert main(["serve", str(stored), f"--port={taken.getsockname()[1]}"]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert "in use" in line and "--port" in line


@pytest.mark.parametrize(
    ("flag", "problem"),
    [("--set=clusterer=vmf", "Unknown setting"), ("--log=no/such/folder", "cannot be written")],
)
def test_serve_refuses_bad_options(stored, flag, problem, capsys):
    assert main(["serve", str(stored), "--port=0", flag]) == 1
    assert problem in capsys.readouterr().err


def test_translate_takes_audio_and_gives_speech(stored, voice, recording, tmp_path, capsys):
    command = ["translate", str(stored), f"--audio={recording}", "--speaker=clerk"]
    assert main([*command, f"--speech={tmp_path / 'out.wav'}", *flags([voice])]) == 0
    out, err = capsys.readouterr()
    assert out == "Haben Sie Fieber?\n"
    assert "[heard: do you have a fever" in err.lower() and "[concept" in err
    assert not is_silent(read_audio(tmp_path / "out.wav"))
    assert main([*command, "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert "fever" in found["transcript"].lower() and found["route"] == "concept"


def test_translate_keeps_the_text_when_there_is_no_voice(stored, machine, tmp_path, capsys):
    speech = f"--speech={tmp_path / 'out.wav'}"
    assert main(["translate", str(stored), "where does it hurt", speech, *flags(machine)]) == 1
    out, err = capsys.readouterr()
    assert out == "Wo tut es weh?\n" and "no voice for 'de'" in err
    assert not list(tmp_path.iterdir())


def test_translate_reads_and_writes_utf8_whatever_the_locale(stored, machine):
    command = [sys.executable, "-m", "dragoman", "translate", stored, *flags(machine)]
    lines = "my luggage is in the lobby\r\n".encode("utf-8-sig") + b"caf\xe9\n"
    windows = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run(command, input=lines, env=windows, capture_output=True)
    assert done.stdout.decode().splitlines() == ["Mein Gepäck ist in der Lobby."]
    assert done.returncode == 1 and b"standard input, line 2: it is not UTF-8" in done.stderr


def test_translate_refuses_a_damaged_recording(stored, tmp_path, capsys):
    (path := tmp_path / "bad.wav").write_bytes(b"RIFF")
    assert main(["translate", str(stored), f"--audio={path}"]) == 1
    assert "bad.wav: This is not audio" in capsys.readouterr().err
    with pytest.raises(SystemExit):
        main(["translate", str(stored), f"--audio={path}", f"--speech={path}"])
    assert path.read_bytes() == b"RIFF"
