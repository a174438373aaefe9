"""Transcribes one turn again and again as it grows, and finds its language."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from rapidfuzz import fuzz

from dragoman.arrays import Floats
from dragoman.data import Audio
from dragoman.errors import DragomanError
from dragoman.languages import sentences, words
from dragoman.runtime.dialog import DialogState
from dragoman.runtime.turn.live_turn import LiveTurn
from dragoman.runtime.turn.pipeline import TurnRun
from dragoman.speech.audio import RATE

MIN_PIECE = 1.5  # seconds; less is recognised badly on its own, so it stays with what follows
MIN_AGREEMENT = 90  # percent, between two transcripts of the same sentences


@dataclass(frozen=True)
class Piece:
    """The transcript of a turn's audio up to a pause, from the end of the piece before."""

    end: int  # a sample of the turn
    text: str
    rivals: tuple[str, ...]


@dataclass
class Transcriber:
    """Keeps the sentences that are finished, so that a long turn's end costs what a short one does.

    A recogniser ends any audio with a full stop. So a pause counts as a sentence's end only once a
    later transcript, which goes on past it, ends a sentence there too (Macháček et al., 2023).
    """

    speakers: dict[str, str]  # by language, for those that may be spoken; the likelier first
    lang: str | None = None
    _finished: list[Piece] = field(default_factory=list)
    _paused: list[Piece] = field(default_factory=list)  # those that might follow `_finished`

    def transcribe(self, dialog: DialogState, samples: Floats, is_pause: bool) -> LiveTurn:
        """Give the turn that the listening stages make of all its audio so far."""
        start = self._finished[-1].end if self._finished else 0
        turn = self._listen(dialog, Audio(samples[start:], RATE))
        piece = Piece(len(samples), turn.text, turn.rivals)
        whole = _joined([*self._finished, piece])
        piece = self._after_finished_sentences(piece, turn.lang)
        start = self._finished[-1].end if self._finished else 0
        if is_pause and piece.text and piece.end - start > MIN_PIECE * RATE:
            self._paused.append(piece)
        if turn.unheard:  # a turn that lacks its end must not pass for whole
            return turn
        return replace(turn, text=whole.text, rivals=whole.rivals)

    def _listen(self, dialog: DialogState, audio: Audio) -> LiveTurn:
        """Transcribe in the likelier language, and again in the other if that shows it wrong."""
        is_open = len(self.speakers) > 1 and not self._finished
        if not self.lang:
            first = next(iter(self.speakers))
            self.lang = self._likelier(dialog, audio, first) if is_open else first
        turn = self._listen_in(dialog, audio, self.lang)
        if is_open and (likelier := self._likelier(dialog, audio, self.lang)) != self.lang:
            self.lang, self._paused = likelier, []
            return self._listen_in(dialog, audio, likelier)
        return turn

    def _listen_in(self, dialog: DialogState, audio: Audio, lang: str) -> LiveTurn:
        run = TurnRun(dialog, self.speakers[lang], lang, audio=audio)
        stages = run.stages_until_transcript()
        if len(self.speakers) > 1 or self._finished:  # the language is found here, or is settled
            stages = [stage for stage in stages if stage.name != "spoken_language"]
        return run.run(stages).turn

    def _likelier(self, dialog: DialogState, audio: Audio, lang: str) -> str:
        try:
            found = TurnRun(dialog, None, lang).context.identify(audio)
        except DragomanError:  # the recogniser cannot be built, as its stage will say
            return lang
        return max(self.speakers, key=lambda each: (found.get(each, 0), each == lang))

    def _after_finished_sentences(self, piece: Piece, lang: str) -> Piece:
        """Keep the latest pause at which a piece ends a sentence, and give the rest of it."""
        said = sentences(piece.text, lang)
        for paused in reversed(self._paused):
            for count in range(1, len(said)):
                if _agree(paused.text, " ".join(said[:count])):
                    self._finished.append(paused)
                    self._paused = []
                    rest = " ".join(said[count:])
                    others = (" ".join(sentences(rival, lang)[count:]) for rival in piece.rivals)
                    return Piece(piece.end, rest, tuple(o for o in others if o and o != rest))
        return piece


def _agree(text: str, other: str) -> bool:
    """Tell whether two transcripts are nearly the same, and end in the same word."""
    ours, theirs = words(text.lower()), words(other.lower())
    is_close = fuzz.ratio(" ".join(ours), " ".join(theirs)) >= MIN_AGREEMENT
    return is_close and ours[-1:] == theirs[-1:]


def _joined(pieces: list[Piece]) -> Piece:
    """Join pieces. Each of a piece's rivals gives one, with the other pieces as they are."""
    texts = [piece.text for piece in pieces]
    rivals = (
        " ".join([*texts[:n], rival, *texts[n + 1 :]]).strip()
        for n, piece in enumerate(pieces)
        for rival in piece.rivals
    )
    return Piece(pieces[-1].end, " ".join(texts).strip(), tuple(rivals))
