import pytest

from dragoman.data import Utterance
from dragoman.errors import DragomanError
from dragoman_plugins.readers.clinc150 import FILE, SOURCE, Clinc150


def test_a_file_gives_all_of_its_lists(write):
    path = write('{"val": [["hi", "greeting"]], "oos_val": [["why", "oos"]]}')
    expected = [Utterance("val-1", "hi", "greeting"), Utterance("oos_val-1", "why", "oos")]
    assert Clinc150().utterances(path) == expected


@pytest.mark.parametrize("text", ["3", "{}{}", '{"a": 3}', '{"a": ["Hi"]}', '{"a": [["Hi"]]}'])
def test_other_formats_are_refused(write, text):
    with pytest.raises(DragomanError, match="CLINC150's format"):
        Clinc150().utterances(write(text))


def test_the_download_is_the_corpus(shared_data, upstream):
    (upstream(SOURCE) / "data").mkdir()
    (upstream(SOURCE) / FILE).symlink_to(shared_data.resolve() / "clinc150" / "data_full.json")
    parts = Clinc150().parts(shared_data)
    sizes = {part: (len(items), len({u.label for u in items})) for part, items in parts.items()}
    assert sizes == {
        "train": (15_000, 150),
        "dev": (3_000, 150),
        "test": (4_500, 150),
        "out_of_scope": (1_000, 1),
    }
    assert len({u.id for items in parts.values() for u in items}) == 23_500
    assert Clinc150().parts(None) == parts == Clinc150().parts(upstream(SOURCE))
