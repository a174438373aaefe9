"""Whether numbers survive the microphone and the loudspeaker, as the default Whisper hears them.

It needs Debian's asterisk-core-sounds-{en,es,fr,it,ru}-gsm, which are real speakers' recordings.
The sentences for the voice are model-written.
"""

import argparse
import re
from collections import Counter
from pathlib import Path

from dragoman.data import Audio
from dragoman.errors import DragomanError
from dragoman.languages import Language, spoken
from dragoman.languages.numerals import with_digits
from dragoman.registry import build
from dragoman.runtime.model import Model
from dragoman.speech.audio import RATE
from tests.hearing import transcribe

NUMBERS = [*range(21), *range(30, 100, 10)]
# What is written, and a pattern of what a listener should note down, with its numbers in digits.
SENTENCES = [
    ("Take 1/2 tablet at night.", r"(half|1/2).*tablet"),
    ("Take 1½ tablets with water.", r"1\.5|(1|one) and (a |one |1 )?(half|1/2)"),
    ("Use ¼ of the tube.", r"quarter|1/4"),
    ("Add 3/4 cup of water.", r"(3|three).quarter|3/4"),
    ("Give 0.5 mg every morning.", r"0\.5 ?(mg|milligram)"),
    ("Give 25 µg once a day.", r"25 ?(µg|mcg|microgram)"),
    ("Give 2.5 ml of the syrup.", r"2\.5 ?(ml|millilit)"),
    ("The dose is 15 mg/kg.", r"15 ?(mg|milligrams?) ?(/|per) ?(kg|kilo)"),
    ("Inject 12 IU before lunch.", r"12 (iu|international unit)"),
    ("Your sugar is 7.8 mmol/l.", r"7\.8 ?(mmol|milli.?mole?s?) ?(/|per) ?l"),
    ("Take 2-3 tablets a day.", r"(2|two) ?(to|-) ?(3|three) tablet"),
    ("Wait 10–15 minutes.", r"10 ?(to|-) ?15 minute"),
    ("Take it 3x a day.", r"(3|three) times"),
    ("Your blood pressure is 140/90.", r"140 ?(over|/) ?90"),
    ("Store it at -18 °C.", r"(minus |negative |-)18 ?(°|degree)"),
    ("Come back if it is > 39 °C.", r"(more than|greater than|over|above) 39"),
    ("Take ≤ 4 tablets a day.", r"(at most|up to|no more than|or equal to) (4|four)"),
    ("Your oxygen is < 90%.", r"(less than|under|below) 90 ?(%|per ?cent)"),
    ("The room has 20 m².", r"20 (square met|m²|m2)"),
    ("It costs $12.50.", r"\$12\.50|12 dollars( and)? 50"),
    ("The fee is €40.", r"€40|40 euro"),
    ("Your appointment is at 8:30 am.", r"8[:. -]?30 ?a\.?m"),
    ("The train leaves at 14:05.", r"14[:. -]?(0|oh )5"),
    ("Come back on 2027-03-15.", r"march( the)? (15|fifteenth)|(15th|fifteenth) of march"),
    ("This is your 3rd dose.", r"(3rd|third) dose"),
    ("Call 555-0142 if it gets worse.", r"5\D*5\D*5\D*0\D*1\D*4\D*2"),
]


def session_in(lang):
    config = {"recognizer": {"name": "whisper"}}  # the interpreter's default
    return Model([lang, "de" if lang == "en" else "en"], {"dialog_lm": config}).session()


def read_gsm(path):
    import av

    with av.open(str(path), format="gsm") as container:
        resampler = av.AudioResampler("flt", "mono", RATE)
        fifo = av.AudioFifo()
        for frame in [*container.decode(audio=0), None]:
            for resampled in resampler.resample(frame):
                fifo.write(resampled)
    return Audio(fifo.read().to_ndarray()[0], RATE)


def outcome(session, audio, lang, number):
    """Say what became of a spoken number. Only `another number` could change a dose unnoticed."""
    try:
        heard = transcribe(session, audio, lang)
    except DragomanError:
        return "no transcript"
    found = re.findall(r"\d+", with_digits(heard.text.lower(), Language.of(lang)))
    if found == [str(number)]:
        return "right"
    if found:
        return "another number, with rivals" if heard.rivals else "another number"
    return "no number" if heard.text else "no transcript"


def number_words(sounds):
    for lang in "en", "es", "fr", "it", "ru":
        files = {n: sounds / lang / "digits" / f"{n}.gsm" for n in NUMBERS}
        session = session_in(lang)
        counts = Counter(
            outcome(session, read_gsm(file), lang, n) for n, file in files.items() if file.exists()
        )
        print(f"{lang}, {counts.total()} words: {dict(counts.most_common())}", flush=True)


def own_voice():
    synthesizer, session = build("synthesizer", {"name": "piper"}), session_in("en")
    for name, form in ("as written", str), ("in spoken form", lambda text: spoken(text, "en")):
        right = 0
        for text, pattern in SENTENCES:
            try:
                heard = transcribe(session, synthesizer.speak(form(text), "en"), "en").text
            except DragomanError as error:
                heard = f"[{error}]"
            readings = heard.lower(), with_digits(heard.lower(), Language.of("en"))
            if any(re.search(pattern, each) for each in readings):
                right += 1
            else:
                print(f"    {text} -> {heard}")
        print(f"the voice, given the text {name}: {right} of {len(SENTENCES)} right", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sounds", type=Path, help="Asterisk's folder of sounds")
    number_words(parser.parse_args().sounds)
    own_voice()
