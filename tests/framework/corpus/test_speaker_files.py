import json

import pytest

from dragoman.corpus.formats import CorpusFiles, read_items
from dragoman.errors import DragomanError

CLERK, GUEST = [(0, 3.2, "Hello."), (7, 9, "Thanks.")], [(3, 7, "A room."), (9, 12, "Bye.")]
TURNS = [("clerk", "Hello."), ("guest", "A room."), ("clerk", "Thanks."), ("guest", "Bye.")]
LECTURE = [(0, 5, "One."), (6, 12, "Two.")]


@pytest.fixture
def fill(tmp_path):
    def fill(files):
        for name, spans in files.items():
            segments = [{"start": a, "end": b, "text": text} for a, b, text in spans]
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / f"{name}.json").write_text(json.dumps({"segments": segments}))
        return tmp_path

    return fill


@pytest.mark.parametrize("visits", [["visit1"], ["visit1", "visit2"]])
@pytest.mark.parametrize("form", ["{v}_{s}", "{s}-{v}", "{v}/{s}", "{s}/{v}", "{v}.{s}.en"])
def test_sides_are_merged_by_time(fill, form, visits):
    sides = {"clerk": CLERK, "guest": GUEST}
    folder = fill({form.format(v=v, s=s): spans for v in visits for s, spans in sides.items()})
    dialogs = read_items(folder, "dialogs")
    assert [d.id.removesuffix(".en") for d in dialogs] == visits
    assert all([(t.speaker, t.text) for t in d.turns] == TURNS for d in dialogs)
    assert [(u.speaker, u.text) for u in read_items(folder, "utterances")] == TURNS * len(visits)


@pytest.mark.parametrize(
    "files",
    [
        {"talk_monday": LECTURE, "talk_tuesday": LECTURE},
        {f"s{s}_0{n}": LECTURE for s in (1, 2) for n in (1, 2)},
        {"talk_start": LECTURE, "talk_end": [(20, 22, "Three."), (23, 25, "Four.")]},
    ],
    ids=["two talks", "numbered", "one after the other"],
)
def test_other_monologues_stay_apart(fill, files):
    assert {d.id for d in read_items(fill(files), "dialogs")} == files.keys()


def test_sides_that_overlap_are_settled_by_the_option(fill):
    folder = fill({f"visit{n}_{who}": LECTURE for n in (1, 2) for who in ("clerk", "guest")})
    with pytest.raises(
        DragomanError, match=r"'visit1_clerk' and 'visit1_guest'.*speaker_files=true"
    ):
        read_items(folder, "dialogs")
    merged, apart = (CorpusFiles(None, each).read(folder, "dialogs") for each in (True, False))
    assert ([d.id for d in merged], len(apart)) == (["visit1", "visit2"], 4)
