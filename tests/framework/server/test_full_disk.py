"""A full disk tears neither the log nor the proposals, and the caller is told."""

import json
from contextlib import contextmanager

import pytest

from dragoman.review.proposals import read_proposals
from dragoman.server.turn_log import TurnLog
from tests.framework.server.hosting import hosted, new_session

resource = pytest.importorskip("resource")


def turn(n):
    said = {"text": f"turn number {n}", "translation": f"Satz {n}", "id": str(n) * 16}
    return said | {"feedback": {"kind": "confirmed"}}


def texts(path):
    return [json.loads(line)["text"][-1] for line in path.read_text().splitlines()]


@contextmanager
def room_for(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.fixture
def desk(model, tmp_path, capsys):
    """Two turns are observed. `capsys` keeps what the server says out of any file."""
    files = tmp_path / "log", tmp_path / "proposals"
    with hosted(model, *map(TurnLog, files)) as http:
        path = new_session(http)
        for n in 1, 2:
            http.post(f"{path}/observe", json=turn(n)).raise_for_status()
        yield http, path, files


@pytest.mark.parametrize("full", [0, 1])
def test_a_turn_that_does_not_fit_is_in_neither_file_nor_the_session(desk, full):
    http, path, files = desk
    with room_for(files[full].stat().st_size + 100):
        reply = http.post(f"{path}/observe", json=turn(3))
    assert reply.status_code == 507 and str(files[0].parent) not in reply.text
    assert [texts(file) for file in files] == [["1", "2"]] * 2
    assert http.post(f"{path}/observe", json=turn(3)).json() == {"turns": 3}
    assert [texts(file) for file in files] == [["1", "2", "3"]] * 2


def test_a_withdrawal_that_cannot_be_written_is_an_error_and_can_be_repeated(desk):
    http, path, files = desk
    with room_for(50):
        reply = http.delete(f"{path}/turns/{turn(1)['id']}")
    assert reply.status_code == 507 and [texts(file) for file in files] == [["1", "2"]] * 2
    assert http.delete(f"{path}/turns/{turn(1)['id']}").json() == {"turns": 1}
    assert [texts(file) for file in files] == [["2"]] * 2


@pytest.mark.parametrize("end", [b"", b"\xc3"])
def test_a_file_that_was_torn_is_read_and_goes_on(desk, end):
    http, path, (_, proposals) = desk
    first, second = proposals.read_bytes().splitlines(keepends=True)
    proposals.write_bytes(first + first[:70] + end + second + second[:4])
    http.post(f"{path}/observe", json=turn(3)).raise_for_status()
    assert [p.text[-1] for p in read_proposals(proposals)] == ["1", "2", "3"]


def test_sessions_numbers_go_on_after_a_restart(desk, model):
    log = desk[2][0]
    with hosted(model, TurnLog(log)) as http:
        http.post(f"{new_session(http)}/observe", json=turn(3)).raise_for_status()
    assert [json.loads(line)["session"] for line in log.read_text().splitlines()] == [1, 1, 2]
