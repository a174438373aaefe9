import pytest

from dragoman.corpus.formats import read_items
from dragoman.data import Clip
from dragoman.errors import DragomanError

STM = """;; LABEL "O" "Overall" "Model-written"
one B jo 2.5 4 <o,f0,male> (%hesitation) { okay / ok / @ } (uh) [noise] the(2) 5 mg
one A ines 0 2 Hello.
one A inter_segment_gap 4 5 <o,,unknown> ignore_time_segment_in_scoring
one A ines 5 6
two 1 jo 0 1 {BREATH} Bye. <sil>
two 1 ines 1 2 Bye.
"""


def test_each_recording_is_a_dialog_of_its_words(write, said, tmp_path):
    assert said(path := write(STM, "a.stm")) == [
        [("ines", "Hello."), ("jo", "okay uh the 5 mg")],
        [("jo", "Bye."), ("ines", "Bye.")],
    ]
    for name in "one.sph", "two.wav":
        (tmp_path / name).touch()
    assert [dialog.turns[1].audio for dialog in read_items(path, "dialogs")] == [
        Clip(str(tmp_path / "one.sph"), 2.5, 4, 1),
        Clip(str(tmp_path / "two.wav"), 1, 2, None),
    ]


def test_a_malformed_line_is_named(write, said):
    with pytest.raises(DragomanError, match="line 3: this is not RECORDING CHANNEL"):
        said(write(STM.replace("ines 0 2", "ines soon"), "a.stm"))
