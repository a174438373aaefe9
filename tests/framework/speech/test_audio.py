import io
import wave

import numpy as np
import pytest
import scipy

from dragoman.data import Audio, Clip
from dragoman.errors import DragomanError
from dragoman.speech.audio import (
    MAX_BYTES,
    MAX_SECONDS,
    RATE,
    as_wav,
    is_silent,
    read_audio,
    resampled,
)

av = pytest.importorskip("av")

KINDS = {
    "wav": ("wav", "pcm_s16le", {}),
    "wav, 8 bits": ("wav", "pcm_u8", {}),
    "wav, 24 bits": ("wav", "pcm_s24le", {}),
    "wav, floats": ("wav", "pcm_f32le", {}),
    "flac": ("flac", "flac", {}),
    "mp3": ("mp3", "libmp3lame", {}),
    "mp3, untagged": ("mp3", "libmp3lame", {"id3v2_version": "0", "write_xing": "0"}),
    "m4a": ("ipod", "aac", {}),
    "safari": ("mp4", "aac", {"movflags": "frag_keyframe+empty_moov"}),
    "ogg": ("ogg", "libopus", {}),
    "webm": ("webm", "libopus", {}),
    "chrome": ("webm", "libopus", {"live": "1"}),  # which has no duration
}


def tone(rate, seconds=1.0, level=0.4):
    return (level * np.sin(2 * np.pi * 440 * np.arange(int(rate * seconds)) / rate)).astype("f4")


def encode(kind, channels, rate):
    container, codec, options = KINDS[kind]
    layout = ["mono", "stereo"][len(channels) - 1]
    frame = av.AudioFrame.from_ndarray(np.array(channels), "fltp", layout)
    frame.rate, frame.pts = rate, 0
    with av.open(file := io.BytesIO(), "w", container, options=options) as out:
        stream = out.add_stream(codec, 48_000 if codec == "libopus" else rate, layout=layout)
        out.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()


def pitch(samples, rate):
    return np.abs(np.fft.rfft(samples)).argmax() * rate / len(samples)


@pytest.mark.parametrize(("rate", "channels"), [(8000, 1), (16000, 2), (22050, 1), (44100, 2)])
@pytest.mark.parametrize("kind", KINDS)
def test_every_format_keeps_its_length_pitch_and_level(kind, rate, channels):
    audio = read_audio(encode(kind, [tone(rate)] * channels, rate))
    assert (audio.rate, audio.samples.ndim, audio.samples.dtype) == (RATE, 1, np.float32)
    assert 0.99 <= len(audio.samples) / RATE <= 1.2  # AAC pads
    assert pitch(audio.samples, RATE) == pytest.approx(440, abs=2)
    assert audio.samples[4000:12000].std() == pytest.approx(0.4 / 2**0.5, rel=0.1)


def test_a_side_of_a_call_is_cut_from_a_sphere_file(tmp_path):
    fields = "channel_count -i 2", "sample_rate -i 8000", "sample_n_bytes -i 2"
    header = "\n".join(["NIST_1A", "   1024", *fields, "sample_byte_format -s2 10", "end_head\n"])
    late = np.concatenate([tone(8000, 2, level=0), tone(8000)])
    sides = np.column_stack([tone(8000, 3, level=0), late]) * 32767
    path = tmp_path / "call.sph"
    path.write_bytes(header.encode().ljust(1024) + sides.astype(">i2").tobytes())
    samples = read_audio(Clip(str(path), 2, 2.5, channel=1)).samples
    assert (len(samples), pitch(samples, RATE)) == (RATE / 2, pytest.approx(440, abs=2))
    assert samples.std() == pytest.approx(0.4 / 2**0.5, rel=0.05)


def test_a_voice_in_one_channel_is_heard():
    audio = read_audio(encode("wav", [tone(96_000, level=0), tone(96_000)], 96_000))
    assert np.abs(audio.samples).max() == pytest.approx(0.2, rel=0.05)


def test_a_stream_may_change_its_rate_and_channels():
    kind = "mp3, untagged"
    content = encode(kind, [tone(44100)] * 2, 44100) + encode(kind, [tone(22050)], 22050)
    samples = read_audio(content).samples
    assert len(samples) / RATE == pytest.approx(2, abs=0.2)
    assert pitch(samples[-8000:], RATE) == pytest.approx(440, abs=3)


@pytest.mark.parametrize("kind", ["wav", "flac", "mp3", "chrome"])
def test_long_audio_is_refused_with_or_without_a_duration(kind):
    content = encode(kind, [tone(8000, MAX_SECONDS + 1)], 8000)
    with av.open(io.BytesIO(content)) as container:
        assert (container.duration is None) == (kind == "chrome")
    with pytest.raises(DragomanError, match="over 180 seconds"):
        read_audio(content)


def test_the_limits_themselves(tmp_path):
    longest = as_wav(Audio(tone(44100, MAX_SECONDS), 44100))
    assert len(read_audio(longest).samples) == MAX_SECONDS * RATE
    (tmp_path / "big.wav").write_bytes(longest.ljust(MAX_BYTES + 1))
    with pytest.raises(DragomanError, match=r"big\.wav: The audio is over 25 MiB"):
        read_audio(tmp_path / "big.wav")


@pytest.mark.parametrize("content", [b"", as_wav(Audio(tone(RATE, 0), RATE))], ids=len)
def test_no_audio_is_refused(content):
    with pytest.raises(DragomanError, match="empty"):
        read_audio(content)


@pytest.mark.parametrize(
    "content",
    [b"hello\n" * 99, b"RIFF", bytes(5000), np.random.default_rng(0).bytes(9000)],
    ids=len,
)
def test_what_is_not_audio_is_refused(content, capfd):
    with pytest.raises(DragomanError, match="not audio"):
        read_audio(content)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("kind", KINDS)
def test_damage_gives_a_refusal_or_sound_samples(kind):
    whole, rng = (
        np.frombuffer(encode(kind, [tone(RATE, 0.3)], RATE), "u1"),
        np.random.default_rng(0),
    )
    refused = 0
    for trial in range(40):
        damaged = whole[: rng.integers(1, len(whole))].copy() if trial % 2 else whole.copy()
        reach = min(len(damaged), [100, 1000, len(whole)][trial % 3])
        damaged[rng.integers(reach, size=5)] = rng.integers(256, size=5)
        try:
            assert np.abs(read_audio(damaged.tobytes()).samples).max() <= 1
        except DragomanError:
            refused += 1
    assert refused or "mp3" in kind  # whose decoder skips to the next frame


def test_samples_are_finite_and_in_range():
    samples = np.tile(np.array([np.nan, np.inf, -np.inf, 7, 0.5], "f4"), 100)
    found = read_audio(encode("wav, floats", [samples], RATE)).samples
    assert found[:5].tolist() == [0, 1, -1, 1, 0.5]


@pytest.mark.parametrize(("rate", "problem"), [(1, "over 180 seconds"), (2**30 - 1, "damaged")])
def test_an_absurd_rate_is_refused(rate, problem):
    with pytest.raises(DragomanError, match=problem):
        read_audio(as_wav(Audio(tone(RATE), rate)))


@pytest.mark.parametrize("channels", [3, 6, 16])
def test_many_channels(channels):
    scipy.io.wavfile.write(file := io.BytesIO(), 48_000, np.tile(tone(48_000), (channels, 1)).T)
    assert read_audio(file.getvalue()).samples[99:-99] == pytest.approx(
        tone(RATE)[99:-99], abs=0.01
    )


def test_tags_need_not_be_utf8():
    content = encode("wav", [tone(RATE)], RATE)
    assert b"Lavf" in content
    assert len(read_audio(content.replace(b"Lavf", b"Caf\xe9")).samples) == RATE


@pytest.mark.parametrize(
    "playlist",
    [
        "ffconcat version 1.0\nfile tone.mp3\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\ntone.mp3\n#EXT-X-ENDLIST\n",
    ],
)
def test_a_playlist_is_refused(playlist, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tone.mp3").write_bytes(encode("mp3", [tone(RATE)], RATE))
    (tmp_path / "list.m3u8").write_text(playlist)
    with av.open("list.m3u8") as container:  # FFmpeg alone would play it
        assert next(container.decode(audio=0)).samples
    with pytest.raises(DragomanError, match=r"list\.m3u8: This is not audio"):
        read_audio("list.m3u8")


def test_a_missing_file_or_a_folder_is_named(tmp_path):
    for path in tmp_path / "none.wav", tmp_path:
        with pytest.raises(DragomanError, match=f"{path.name}: it cannot be read"):
            read_audio(path)


def test_silence():
    assert not is_silent(Audio(tone(RATE, level=0.01), RATE))
    for samples in tone(RATE, level=0.001), tone(RATE, 0.05), tone(RATE, 0), np.full(RATE, 0.5):
        assert is_silent(Audio(samples, RATE))


def test_resampling_and_writing():
    audio = Audio(tone(22050), 22050)
    assert resampled(audio, RATE)[99:-99] == pytest.approx(tone(RATE)[99:-99], abs=0.002)
    with wave.open(io.BytesIO(as_wav(audio))) as file:
        assert file.getparams()[:4] == (1, 2, 22050, 22050)
        samples = np.frombuffer(file.readframes(22050), "<i2") / 32767
    assert samples == pytest.approx(audio.samples, abs=1e-4)


@pytest.mark.parametrize("kind", ["wav", "flac", "mp3", "m4a", "ogg", "webm"])
@pytest.mark.parametrize("start", [0.25, 33.3])
def test_a_clip_is_its_own_span_of_a_long_recording(tmp_path, kind, start):
    rate = 22_050
    recording = np.zeros(36 * rate, np.float32)
    recording[round((start + 0.5) * rate) :][:rate] = tone(rate)
    (path := tmp_path / "call").write_bytes(encode(kind, [recording], rate))
    samples = read_audio(Clip(str(path), start, start + 2)).samples
    loud = np.flatnonzero(np.abs(samples) > 0.2) / RATE
    assert (len(samples) / RATE, loud[0], loud[-1]) == pytest.approx((2, 0.5, 1.5), abs=0.03)


@pytest.mark.parametrize(
    ("span", "message"),
    [((200, 201), "over by then"), ((1, None), "over 180 seconds"), ((1, 2, 1), "no channel 1")],
)
def test_a_clip_that_cannot_be_heard_is_named(tmp_path, span, message):
    (path := tmp_path / "call").write_bytes(as_wav(Audio(tone(8000, 190), 8000)))
    with pytest.raises(DragomanError, match=f"call, from {span[0]} s: .*{message}"):
        read_audio(Clip(str(path), *span))


def test_channels_in_opposite_phase_do_not_cancel():
    tone = (np.sin(np.arange(RATE) / 5) * 10_000).astype("<i2")
    with wave.open(file := io.BytesIO(), "wb") as stereo:
        stereo.setparams((2, 2, RATE, 0, "NONE", ""))
        stereo.writeframes(np.column_stack([tone, -tone]).tobytes())
    assert read_audio(file.getvalue()).samples.max() == pytest.approx(10_000 / 2**15, rel=0.05)
