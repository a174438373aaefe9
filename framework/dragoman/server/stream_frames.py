"""The text frames of a session's stream, in both directions, and its query."""

from dataclasses import fields
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from dragoman.runtime.stream.events import Event, SettledEvent, SpeechEvent, TranslationEvent
from dragoman.runtime.stream.stream import StreamOptions
from dragoman.server import schemas
from dragoman.server.limits import SEND_SECONDS


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class StreamQuery(_Strict):
    rate: int = 16_000
    lang: schemas.Name | None = None
    pause: float = Field(StreamOptions.pause, ge=0.1, le=10)
    speakers: schemas.Name | None = None  # as "en:staff,de:visitor"
    back: bool = False  # whether a turn that waits comes with its back-translation
    observe: bool = True  # False leaves it to the client to observe the turns

    def options(self, confirm_weak: bool) -> StreamOptions:
        pairs = (each.partition(":") for each in (self.speakers or "").split(",") if each)
        speakers = {lang: name for lang, _, name in pairs}
        return StreamOptions(
            pause=self.pause,
            lang=self.lang,
            speakers=speakers,
            confirm_weak=confirm_weak,
            grace=SEND_SECONDS,
        )


class Confirm(_Strict):
    type: Literal["confirm"]
    turn: int
    text: schemas.Text | None = None


class Discard(_Strict):
    type: Literal["discard"]
    turn: int


class Say(_Strict):
    type: Literal["say"]
    text: schemas.TranslatedText
    lang: schemas.Name
    turn: int | None = None


class Hush(_Strict):
    type: Literal["hush"]


class End(_Strict):
    type: Literal["end"]


COMMAND: TypeAdapter[Confirm | Discard | Say | Hush | End] = TypeAdapter(
    Annotated[Confirm | Discard | Say | Hush | End, Field(discriminator="type")]
)


def as_frame(event: Event, back: str | None = None) -> dict[str, Any]:
    """Give an event as JSON. Its audio goes in a frame of its own."""
    frame = {"type": event.type} | {f.name: getattr(event, f.name) for f in fields(event)}
    if isinstance(event, TranslationEvent):
        result = schemas.Translation.of(event.result, back).model_dump(mode="json")
        frame["result"] = result | {"draft": result["draft"] if result["confirmable"] else None}
    elif isinstance(event, SettledEvent):
        said = frame.pop("said")
        frame |= {key: getattr(said, key) for key in ("lang", "text", "speaker", "translation")}
    elif isinstance(event, SpeechEvent):
        audio = event.audio
        del frame["audio"]
        frame["seconds"] = len(audio.samples) / audio.rate if audio else 0
    return frame
