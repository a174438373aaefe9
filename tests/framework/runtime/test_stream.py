"""A stream's turns, with engines that need no model."""

import gc
import weakref
from itertools import chain, repeat

import numpy as np
import pytest

from dragoman.data import Turn
from dragoman.errors import DragomanError
from dragoman.runtime.stream import stream as module
from dragoman.turn_memo import once_per_turn, using_memo
from tests.tones import HEARD, PAIRS, frames, silence, tone_model, tones, wait_for

DOSE, FRIDAY, DROPS, HURT = PAIRS
GAP = silence(1)


@pytest.fixture(scope="module")
def model():
    with tone_model() as model:
        yield model


def of(events, kind):
    return [event for event in events if event.type == kind]


def texts(events, kind):
    return [event.text for event in of(events, kind)]


def converse(session, microphone, **options):
    """`microphone` is given the events so far, and yields frames."""
    events = []
    for event in session.stream(microphone(events), **options):
        events.append(event)
    return events


@pytest.mark.parametrize("rate", [16_000, 44_100])
def test_it_finds_the_turns_their_languages_and_their_speakers(model, rate):
    session, gap = model.session(), silence(1, rate)
    audio = frames(gap, tones(HURT, "en", rate), gap, tones(PAIRS[DOSE], "de", rate), size=882)
    events = list(session.stream(audio, rate, speakers={"en-GB": "staff"}))
    heard = [(e.turn, e.lang, e.speaker, e.text) for e in of(events, "transcript")]
    assert heard == [(1, "en", "staff", HURT), (2, "de", "de", PAIRS[DOSE])]
    assert [(e.lang, e.text) for e in of(events, "translation")] == [
        ("de", PAIRS[HURT]),
        ("en", DOSE),
    ]
    assert session.turns == [
        Turn(HURT, "staff", "en", PAIRS[HURT]),
        Turn(PAIRS[DOSE], "de", "de", DOSE),
    ]
    last = of(events, "speech")[-1]
    assert (last.text, last.audio.rate, len(last.audio.samples)) == (DOSE, rate, 3 * rate)


def test_work_on_a_turn_that_goes_on_is_thrown_away(model):
    def microphone(events):
        yield from frames(tones("Take 2 tablets"), silence(0.3))
        wait_for(lambda: events)
        yield from frames(tones("every day."), GAP)

    events = converse(model.session(), microphone)
    assert texts(events, "partial")[0] == "Take 2 tablets."
    assert texts(events, "transcript") == [DOSE] and texts(events, "speech") == [PAIRS[DOSE]]


def test_a_long_turn_is_spoken_by_sentence_and_its_start_is_not_heard_again(model):
    said = [DOSE, FRIDAY, HURT, DOSE, FRIDAY]

    def microphone(events):
        for count, sentence in enumerate(said, 1):
            yield from frames(tones(sentence), silence(0.3))
            wait_for(lambda count=count: " ".join(said[:count]) in texts(events, "partial"))
        yield from frames(GAP)

    events = converse(model.session(), microphone)
    assert texts(events, "transcript") == [" ".join(said)]
    assert texts(events, "speech") == [PAIRS[each] for each in said]
    assert HEARD[-1] < 5  # two sentences at most, of 11 seconds


def test_no_part_of_a_withheld_turn_is_spoken(model):
    session = model.session()
    events = list(session.stream(frames(tones(DOSE), silence(0.3), tones(DROPS))))
    [translation] = of(events, "translation")
    assert translation.text is None and not translation.waits and not of(events, "speech")
    assert session.turns[0].translation is None


@pytest.mark.parametrize("answer", ["confirm", "discard", None])
def test_a_weak_translation_waits_for_its_speaker(model, answer):
    session, events = model.using(["translator.weak=true"]).session(), []
    stream = session.stream(frames(tones(DOSE)))
    for event in stream:
        events.append(event)
        if event.type == "translation":
            assert (event.waits, event.result.back) == (True, DOSE) and not of(events, "speech")
            if answer:
                getattr(stream, answer)(event.turn)
                with pytest.raises(DragomanError, match="does not wait"):
                    stream.confirm(event.turn)
    assert texts(events, "speech") == [PAIRS[DOSE]] * len(session.turns)
    assert len(session.turns) == (answer == "confirm")


def test_the_speaker_chooses_between_rival_doses(model):
    stream, events = model.using(["recognizer.rival='5'"]).session().stream(frames(tones(DOSE))), []
    for event in stream:
        events.append(event)
        if event.type == "translation" and event.waits:
            stream.confirm(event.turn, of(events, "transcript")[0].rivals[0])
    assert texts(events, "speech") == [PAIRS[DOSE].replace("2", "5")]


def interrupted(model, after, sound):
    """Give the events of a turn of two sentences, whose voice meets a sound after some seconds."""

    def microphone(events):
        yield from frames(tones(f"{DOSE} {FRIDAY}"), GAP)
        wait_for(lambda: len(of(events, "speech")) == 2)
        yield from frames(silence(after), sound, GAP)

    events = converse(model.session(), microphone)
    assert len(of(events, "interrupted")) == 1
    return texts(events, "speech")[2:]


def test_a_listener_can_interrupt_the_voice(model):
    assert interrupted(model, 0.5, tones(PAIRS[HURT], "de")) == [HURT]
    assert interrupted(model, 2, tones(HURT)) == [PAIRS[HURT]]


def test_a_speaker_who_only_went_on_loses_nothing(model):
    assert interrupted(model, 0.2, tones(HURT)) == [PAIRS[each] for each in (DOSE, FRIDAY, HURT)]


def test_after_a_noise_the_voice_goes_on_where_it_was(model):
    cough = np.random.default_rng(0).normal(size=8000) / 10
    assert interrupted(model, 4, cough) == [PAIRS[FRIDAY]]


def test_the_voice_is_not_heard_as_a_turn(model):
    def microphone(events):
        yield from frames(tones(DOSE), GAP)
        wait_for(lambda: of(events, "speech"))
        yield from frames(silence(0.4), of(events, "speech")[0].audio.samples, GAP)

    events = converse(model.session(), microphone)
    assert texts(events, "transcript") == [DOSE] and not of(events, "interrupted")


def test_endless_noise_is_cut_into_turns_that_are_then_forgotten(model, monkeypatch):
    turns, start = [], module.Stream._start

    def watched(stream):
        turns.append(weakref.ref(turn := start(stream)))
        return turn

    monkeypatch.setattr(module.Stream, "_start", watched)
    HEARD.clear()
    second = frames(np.random.default_rng(0).normal(size=16_000) / 10, size=32_000)
    stream = model.session().stream(chain.from_iterable(repeat(second, 400)))
    assert list(stream) == [] and max(HEARD) < 61
    gc.collect()
    assert len(turns) == 7 and sum(bool(turn()) for turn in turns) <= 1


def test_frames_wait_for_a_reader_who_does_not_take_the_events(model, monkeypatch):
    monkeypatch.setattr(module, "MAX_EVENTS", 4)
    taken, turn = [], b"".join(frames(tones(HURT), GAP))
    with model.session().stream(taken.append(n) or turn for n in range(50)) as stream:
        wait_for(stream._events.full)
        assert len(taken) < 10
        assert len(of(list(stream), "translation")) == 50


@pytest.mark.parametrize(
    ("audio", "options", "problem"),
    [
        ([], {"rate": 1234}, "one of 8000"),
        ([b"abc"], {}, "half a sample"),
        (["text"], {}, "must be bytes"),
        ([], {"lang": "fr"}, "fr"),
        ([], {"pause": 0}, "pause must be"),
    ],
)
def test_bad_input_gets_a_clear_error(model, audio, options, problem):
    with pytest.raises(DragomanError, match=problem):
        list(model.session().stream(audio, **options))


def test_an_engine_repeats_no_work_within_a_turn():
    asked = []

    def double(numbers):
        asked.extend(numbers)
        return [2 * n for n in numbers]

    with using_memo({}):
        assert once_per_turn("job", [1, 2], double) == [2, 4]
        assert once_per_turn("job", [2, 3, 3], double) == [4, 6, 6]
    assert once_per_turn("job", [1], double) == [2] and asked == [1, 2, 3, 1]


@pytest.mark.parametrize("is_hushed", [False, True])
def test_a_hushed_voice_is_not_interrupted_and_says_nothing_again(model, is_hushed):
    events, streams = [], []

    def microphone():
        wait_for(lambda: streams)
        streams[0].say(PAIRS[FRIDAY], "de", turn=-1)
        if is_hushed:
            streams[0].hush()
        streams[0].say("Ja.", "de", turn=-2)
        wait_for(lambda: len(of(events, "speech")) == 2)
        last = of(events, "speech")[-1].audio
        yield from frames(silence(len(last.samples) / last.rate + 0.1), tones(HURT), GAP)

    streams.append(model.session().stream(microphone()))
    for event in streams[0]:
        events.append(event)
    assert bool(of(events, "interrupted")) != is_hushed
    turns = [event.turn for event in of(events, "speech")]
    assert turns == [-1, -2, 1] if is_hushed else turns[:2] == [-1, -2]
