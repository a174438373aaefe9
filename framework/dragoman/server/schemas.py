"""The bodies of requests and replies, as the OpenAPI page shows them."""

from base64 import b64encode
from dataclasses import asdict
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from dragoman import translation
from dragoman.data import Audio
from dragoman.model import Model
from dragoman.server.limits import MOST_CHARACTERS, MOST_TRANSLATED, Limits
from dragoman.speech.audio import MOST_BYTES, MOST_SECONDS, as_wav
from dragoman.watch import Serving

Name = Annotated[str, Field(max_length=100)]
Text = Annotated[str, Field(max_length=MOST_CHARACTERS)]
Translated = Annotated[str, Field(max_length=MOST_TRANSLATED)]


class Asked(BaseModel):
    model_config = ConfigDict(extra="forbid")

    lang: Name | None = Field(None, description="The model's first language, if left out.")


class Who(Asked):
    speaker: Name | None = Field(None, description="One of the model's roles, or any name.")


class Said(Who):
    text: Text


class ToTranslate(Said):
    concepts: bool = Field(True, description="False asks MT alone, as when no concept was right.")


class ToObserve(Said):
    translation: Translated | None = None


class ToContinue(Who):
    prefix: Text = ""
    top: int | None = Field(20, ge=1, description="How many words to give. Null gives them all.")


class ToSpeak(Asked):
    text: Translated


class Refusal(BaseModel):
    detail: str


class Created(BaseModel):
    id: str = Field(description="Whoever has it can use the session.")
    model: str = Field(description="The id of the model that it runs on.")


class Observed(BaseModel):
    turns: int


class Token(BaseModel):
    token: str
    log10_prob: float
    oov: bool


class Subdomain(BaseModel):
    cluster: int
    weight: float
    terms: list[str]


class Choice(BaseModel):
    concept: int
    source: str = Field(description="Its wording, for the speaker to confirm.")
    text: str = Field(description="Its canonical.")
    approved: bool


class Translation(BaseModel):
    text: str | None
    route: Literal["concept", "mt", "none"]
    concept: int | None
    source: str | None
    approved: bool
    in_scope: bool
    confidence: float
    alternatives: list[int]
    problem: str | None = Field(description="Why MT could not be asked.")
    choices: list[Choice] = Field(
        description="The concept used, if any, and then the alternatives that serve. "
        "Those may mean something else: only the speaker can tell."
    )

    @classmethod
    def of(cls, found: translation.Translation, model: Model) -> Self:
        concepts = model.concepts.matcher.inventory.concepts if model.concepts else []
        near = {n: concepts[n] for n in [found.concept, *found.alternatives] if n is not None}
        choices = [
            Choice(concept=number, source=c.wording, text=c.canonical or "", approved=c.approved)
            for number, c in near.items()
            if c.serves
        ]
        return cls(**asdict(found), choices=choices)


class Spoken(BaseModel):
    speech: str | None = Field(description="A WAV file, in base64.")
    problem: str | None = Field(description="Why the text was not spoken.")


class Interpretation(Spoken):
    transcript: str
    translation: Translation


def encoded(speech: Audio | None) -> str | None:
    return b64encode(as_wav(speech)).decode() if speech else None


class About(BaseModel):
    id: str = Field(description="It changes whenever the stored model does.")
    clusterers: dict[str, str] = Field(description="What made the `dialog_lm` and the `concepts`.")
    problem: str | None = Field(description="Why a newer model in the folder does not serve.")
    sessions: dict[str, int] = Field(description="How many are open, by their model's id.")
    languages: dict[str, str] = Field(description="Each, with the one it is translated into.")
    roles: list[str] = Field(description="The speakers' names that training knows.")
    dialog_lms: bool = Field(description="Whether scores, next words and weights can be had.")
    concepts: bool
    limits: dict[str, int]

    @classmethod
    def of(cls, serving: Serving, sessions: dict[str, int], limits: Limits) -> Self:
        model = serving.model
        used = {task: config.get("clusterer") for task, config in model.configs.items()}
        keys = model.lms.lexicon.roles.keys if model.dialog_lms else []
        sizes = {
            "characters": MOST_CHARACTERS,
            "audio_seconds": MOST_SECONDS,
            "audio_bytes": MOST_BYTES,
        }
        return cls(
            id=serving.id,
            clusterers={task: plugin["name"] for task, plugin in used.items() if plugin},
            problem=serving.problem,
            sessions=sessions,
            languages={lang: model.other(lang) for lang in model.languages if lang != "und"},
            roles=[key.removeprefix("name ") for key in keys if key.startswith("name ")],
            dialog_lms=bool(model.dialog_lms),
            concepts=bool(model.concepts),
            limits=asdict(limits) | sizes,
        )
