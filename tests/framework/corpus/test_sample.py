from dragoman.corpus.utterances import sample
from dragoman.data import Utterance

PARTS = {part: [Utterance(str(n), f"{part} {n}") for n in range(200)] for part in ("train", "test")}


def test_the_test_sample_is_the_same_whatever_the_training_size():
    whole, few, many = (sample(PARTS, 0, None, train=size, test=20) for size in (None, 10, 150))
    assert [len(each["train"]) for each in (whole, few, many)] == [200, 10, 150]
    assert len(whole["test"]) == 20 and whole["test"] == few["test"] == many["test"]
