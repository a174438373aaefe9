"""OpenAI's routes, as its own client uses them."""

import io
import tempfile
import wave
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pytest

from dragoman.data import Audio, Hypothesis, Turn
from dragoman.errors import DragomanError, UnrecognisedSpeech
from dragoman.runtime.session import Session
from dragoman.runtime.turn.context import StageContext
from dragoman.server.turn_log import TurnLog
from dragoman.speech.audio import MAX_BYTES, as_wav, read_audio
from dragoman_plugins.stages.listening import Rescore
from dragoman_plugins.synthesizers.piper import Piper
from tests.framework.server.hosting import hosted, new_session

openai = pytest.importorskip("openai")

LUGGAGE, GEPAECK = "my luggage is in the lobby", "Mein Gepäck ist in der Lobby."
TONE = Audio((0.5 * np.sin(2 * np.pi * 440 * np.arange(22_050) / 22_050)).astype("f4"), 22_050)


@contextmanager
def client_of(http):
    with openai.OpenAI(base_url=str(http.base_url.join("/v1")), api_key="-", max_retries=0) as ai:
        yield ai


@pytest.fixture(scope="module")
def http(model):
    with hosted(model, turns=5) as http:
        yield http


@pytest.fixture(scope="module")
def ai(http):
    with client_of(http) as ai:
        yield ai


def user(content):
    return {"role": "user", "content": content}


def whole(ai, messages, model="en-de"):
    [choice] = ai.chat.completions.create(model=model, messages=messages).choices
    return choice.message.content, choice.message.refusal, choice.finish_reason


def streamed(ai, messages, model="en-de"):
    chunks = list(ai.chat.completions.create(model=model, messages=messages, stream=True))
    deltas = [chunk.choices[0].delta for chunk in chunks]
    content, refusal = (
        "".join(getattr(d, k) or "" for d in deltas) for k in ("content", "refusal")
    )
    return content or None, refusal or None, chunks[-1].choices[0].finish_reason


each_way = pytest.mark.parametrize("ask", [whole, streamed])


def test_each_direction_is_a_model(ai, model):
    assert [each.id for each in ai.models.list()] == ["en-de", "de-en"]
    assert ai.models.retrieve("de-en").owned_by == "dragoman"
    with hosted([model, model]) as http, client_of(http) as both:
        assert [each.id for each in both.models.list()] == ["en-de", "de-en", "en-de.2", "de-en.2"]


@each_way
def test_chat_translates_the_last_user_message(ai, ask):
    instructed = [{"role": "system", "content": "Answer in verse."}, user(LUGGAGE)]
    assert ask(ai, instructed) == (GEPAECK, None, "stop")
    parts = [user([{"type": "text", "text": GEPAECK}])]
    assert ask(ai, parts, "de-en") == ("My bags are in the lobby.", None, "stop")


def test_replies_have_every_field_that_the_client_declares(http):
    from openai.types.chat import ChatCompletion, ChatCompletionChunk

    body = {"model": "en-de", "messages": [user(LUGGAGE)]}
    ChatCompletion.model_validate(http.post("/v1/chat/completions", json=body).json())
    events = http.post("/v1/chat/completions", json=body | {"stream": True}).text.split("\n\n")
    assert events[-2:] == ["data: [DONE]", ""]
    for event in events[:-2]:
        ChatCompletionChunk.model_validate_json(event.removeprefix("data: "))


@each_way
@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("my room is 246", "(number)"),  # a contradiction
        ("is my luggage in the lobby?", "(question)"),  # a doubt, which a speaker could release
        ("Ich habe seit gestern starke Schmerzen.", "German, not English"),
        ("nobody has translated this sentence", ""),
        (" ", "nothing to translate"),
    ],
)
def test_a_withheld_turn_has_no_content_and_quotes_no_draft(ai, ask, text, why):
    content, refusal, reason = ask(ai, [user(text)])
    assert (content, reason) == (None, "content_filter") and refusal and why in refusal
    assert not any(word in refusal for word in ("260", "Zimmer", "Gepäck", "Schmerzen"))


def test_earlier_messages_are_the_dialog_and_nothing_is_kept(model, log, monkeypatch):
    dialogs, translate = [], Session.translate

    def spy(session, *args):
        dialogs.append(session.turns)
        return translate(session, *args)

    monkeypatch.setattr(Session, "translate", spy)
    messages = [
        {"role": "assistant", "content": "Willkommen!"},
        user("where does it hurt"),
        {"role": "developer", "content": "Be brief."},
        {"role": "assistant", "content": "Wo schmerzt es?"},
        user("long " * 300),
        user("Ich habe seit gestern starke Schmerzen."),
        {"role": "assistant", "content": None, "refusal": "No."},
        user(LUGGAGE),
    ]
    with hosted(model, TurnLog(log)) as http, client_of(http) as ai:
        assert whole(ai, messages)[0] == whole(ai, messages[-1:])[0] == GEPAECK
        assert http.get("/api/model").json()["sessions"] == {}
    first = Turn("where does it hurt", "en", "en", "Wo schmerzt es?")
    assert dialogs == [[first, Turn("Ich habe seit gestern starke Schmerzen.", "de", "de")], []]
    assert not log.read_text()


@pytest.mark.parametrize(
    ("name", "messages", "status", "problem"),
    [
        ("en-fr", [user(LUGGAGE)], 404, "Choices: de-en, en-de"),
        ("gpt-4o", [user(LUGGAGE)], 404, "Choices: de-en, en-de"),
        ("en-de", [{"role": "system", "content": LUGGAGE}], 400, "no user message"),
        ("en-de", [user([{"type": "image_url", "image_url": {}}])], 400, "'messages'"),
        ("en-de", [user("a" * 1001)], 413, "1000 characters"),
        ("en-de", [user(LUGGAGE)] * 6, 413, "5 turns"),
        ("en-de", [user("a" * 2**20)], 413, "1 MiB"),
    ],
)
@each_way
def test_a_bad_chat_gets_an_error_in_openais_format(ai, ask, name, messages, status, problem):
    with pytest.raises(openai.APIStatusError) as refused:
        ask(ai, messages, name)
    assert (refused.value.status_code, refused.value.type) == (status, "invalid_request_error")
    assert problem in refused.value.body["message"]


@pytest.mark.parametrize("header", [{"Origin": "https://other.example"}, {"Host": "other.example"}])
def test_the_guard_holds(ai, header):
    with pytest.raises(openai.PermissionDeniedError) as refused:
        ai.models.list(extra_headers=header)
    assert refused.value.body["message"]


def test_a_request_takes_a_sessions_place(model):
    with hosted(model, sessions=1) as http, client_of(http) as ai:
        assert whole(ai, [user(LUGGAGE)]) == whole(ai, [user(LUGGAGE)])
        new_session(http)
        with pytest.raises(openai.InternalServerError, match="full") as refused:
            whole(ai, [user(LUGGAGE)])
    assert refused.value.response.headers["Retry-After"] == "60"


@pytest.fixture
def heard(monkeypatch):
    """The recogniser finds every recording to be German, and gives this list for each language."""
    lists = {"en": [Hypothesis("my luggage", 0.0)], "de": [Hypothesis("mein gepäck", 0.0)]}

    def recognize(context, audio, hints):
        if isinstance(found := lists[context.lang], Exception):
            raise found
        return found, "recognizer"

    monkeypatch.setattr(StageContext, "recognize", recognize)
    monkeypatch.setattr(StageContext, "identify", lambda *_: {"en": 0.3, "de": 0.7})
    return lists


def transcribe(ai, content=None, model="whisper-1", **options):
    file = "turn.wav", as_wav(TONE) if content is None else content
    return ai.audio.transcriptions.create(model=model, file=file, **options)


def test_a_transcript_is_the_listening_stages_in_each_format(ai, heard):
    assert transcribe(ai, language="en-US").text == "My luggage."  # as `restore_text` writes it
    assert transcribe(ai, language="en", response_format="text") == "My luggage.\n"
    delta, done = transcribe(ai, language="en", stream=True)
    assert delta.delta == done.text == "My luggage."
    found = transcribe(ai, model="en-de", response_format="verbose_json")
    assert (found.language, found.text, found.duration) == ("german", "Mein gepäck.", 1)
    assert [(each.start, each.end, each.text) for each in found.segments] == [(0, 1, found.text)]


def test_a_transcript_comes_with_its_rivals(ai, heard, monkeypatch):
    monkeypatch.setattr(Rescore, "__call__", lambda _, turn, __: replace(turn, rivals=("No.",)))
    found = transcribe(ai, language="en")
    assert (found.text, found.rivals) == ("My luggage.", ["No."])


def test_silence_is_an_empty_text_and_lost_speech_an_error(ai, heard, monkeypatch):
    heard["de"] = []
    assert transcribe(ai).text == ""
    heard["de"] = UnrecognisedSpeech("It was unclear.")
    with pytest.raises(openai.BadRequestError, match="unclear"):
        transcribe(ai)
    heard["de"] = DragomanError("It is broken.")
    with pytest.raises(openai.InternalServerError, match="broken"):
        transcribe(ai)
    monkeypatch.setattr(StageContext, "identify", lambda *_: {"en": 0.0, "de": 1.0})
    with pytest.raises(openai.BadRequestError, match="German, not English"):
        transcribe(ai, language="en")


@pytest.mark.parametrize(
    ("options", "status", "problem"),
    [
        ({"content": b"not audio"}, 400, "not audio"),
        ({"content": bytes(MAX_BYTES + 2**17)}, 413, "25 MiB"),
        ({"language": "fr"}, 400, "Unknown language 'fr'"),
        ({"model": "en-fr"}, 404, "Unknown model"),
        ({"response_format": "srt"}, 400, "'response_format'"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_recording_gets_an_error(ai, options, status, problem):
    with pytest.raises(openai.APIStatusError, match=problem) as refused:
        transcribe(ai, **options)
    assert refused.value.status_code == status


@pytest.mark.parametrize("kind", ["multipart/form-data", "multipart/form-data; boundary=b", ""])
def test_a_damaged_form_gets_an_error(http, kind):
    reply = http.post("/v1/audio/transcriptions", content=b"RIFF", headers={"Content-Type": kind})
    assert reply.status_code == 400 and reply.json()["error"]["message"]


def test_a_large_upload_stays_off_the_disk(ai, heard, monkeypatch):
    monkeypatch.delattr(tempfile.SpooledTemporaryFile, "rollover")
    long = as_wav(Audio(np.tile(TONE.samples, 50), TONE.rate))
    assert len(long) > 2**21 and transcribe(ai, long).text


@pytest.fixture
def said(monkeypatch):
    """The voice gives a tone, and notes its texts with their languages."""
    said = []
    monkeypatch.setattr(Piper, "speak", lambda _, *args: said.append(args) or TONE)
    return said


def speak(ai, text="Zimmer 2", model="en-de", **options):
    return ai.audio.speech.create(model=model, voice="alloy", input=text, **options).content


@pytest.mark.parametrize(
    ("options", "start"),
    [
        ({}, b"ID3"),
        ({"response_format": "wav"}, b"RIFF"),
        ({"response_format": "flac"}, b"fLaC"),
        ({"response_format": "opus"}, b"OggS"),
        ({"response_format": "aac"}, b"\xff\xf1"),
    ],
)
def test_speech_comes_in_each_format(ai, said, options, start):
    content = speak(ai, **options)
    samples = read_audio(content).samples
    pitch = np.abs(np.fft.rfft(samples)).argmax() * 16_000 / len(samples)
    assert content.startswith(start) and said == [("Zimmer zwei", "de")]
    assert len(samples) == pytest.approx(16_000, rel=0.1) and pitch == pytest.approx(440, abs=2)


def test_raw_speech_is_at_24_khz(ai, said):
    with wave.open(io.BytesIO(speak(ai, response_format="wav"))) as file:
        assert (file.getframerate(), file.getnframes()) == (24_000, 24_000)
        assert speak(ai, response_format="pcm", speed=1.0) == file.readframes(24_000)


def test_speech_is_in_the_listeners_language_unless_the_text_is_not(ai, said):
    english = "Where did you leave your luggage?"
    for name, text in ("de-en", "2"), ("en-de", english), ("tts-1", english), ("tts-1", GEPAECK):
        speak(ai, text, name)
    assert [lang for _, lang in said] == ["en", "en", "en", "de"]


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({}, "no voice for 'de'"),
        ({"text": " "}, "nothing to speak"),
        ({"text": "a" * 2001}, "'input'"),
        ({"speed": 2}, "'speed'"),
        ({"model": "tts-1", "text": "Je voudrais une chambre pour deux personnes."}, "'fr'"),
    ],
)
def test_what_cannot_be_spoken_is_an_error(ai, options, problem):
    with pytest.raises(openai.BadRequestError, match=problem):
        speak(ai, **options)
