"""The bodies of requests and responses. Their descriptions appear on the OpenAPI page."""

from base64 import b64encode
from dataclasses import asdict
from typing import Annotated, Any, Literal, Self

from fastapi import Query
from pydantic import BaseModel, ConfigDict, Field, field_validator
from pydantic_core import PydanticCustomError

from dragoman.corpus.nbest import checked_nbest
from dragoman.data import Audio
from dragoman.errors import DragomanError
from dragoman.glossary.reader import MAX_TERM_CHARACTERS
from dragoman.languages.tags import own_name_of
from dragoman.review.proposals import Kind
from dragoman.runtime.turn import results
from dragoman.runtime.turn.live_turn import Unheard
from dragoman.server.limits import MAX_CHARACTERS, MAX_TRANSLATED_CHARACTERS, Limits
from dragoman.server.models import pair_of
from dragoman.server.privacy_filter import common_roles
from dragoman.speech.audio import MAX_BYTES, MAX_SECONDS, as_wav
from dragoman.watch import Serving

Name = Annotated[str, Field(max_length=100)]
Text = Annotated[str, Field(max_length=MAX_CHARACTERS)]
TermText = Annotated[str, Field(max_length=MAX_TERM_CHARACTERS)]
TranslatedText = Annotated[str, Field(max_length=MAX_TRANSLATED_CHARACTERS)]
Rivals = Annotated[
    list[str],
    Field(description="Nearly as likely as the best, but for a critical word. Ask the speaker."),
]
Checked = Annotated[
    list[str], Field(description="The kinds of difference that the check can find.")
]
Weak = Annotated[
    bool, Field(description="A weak translator's. Have the speaker confirm the back-translation.")
]
ModelId = Annotated[
    Name | None, Query(description="An id from `GET /api/models`. By default, the first.")
]
TURN_ID = r"^[A-Za-z0-9_-]{16,64}$"


def _example(**body: Any) -> ConfigDict:
    """Give the OpenAPI page a body that any model takes. Its own has "string" as the language."""
    return ConfigDict(json_schema_extra={"examples": [body]})


class RequestBody(BaseModel):
    model_config = ConfigDict(extra="forbid")

    lang: Name | None = Field(
        None, description="A tag, such as en or en-US. By default, the model's first."
    )


class TurnOptions(RequestBody):
    model_config = _example(speaker="visitor")

    speaker: Name | None = Field(None, description="One of the model's roles, or any name.")


class TurnRequest(TurnOptions):
    model_config = _example(text="May I see your ticket?")

    text: Text


class InterpretOptions(TurnOptions):
    back: bool = Field(False, description="Whether to translate the translation back.")


class TranslateRequest(TurnRequest, InterpretOptions):
    model_config = _example(text="May I see your ticket?", back=True)

    concepts: bool = Field(True, description="False asks MT alone, as when no concept was right.")


class PhrasesRequest(TurnOptions):
    model_config = _example(text="ticket")

    text: Text = Field("", description="As far as it is typed. With none, the answers are listed.")


class Feedback(BaseModel):
    model_config = ConfigDict(extra="forbid")

    kind: Kind = Field(description="What the speaker did: `chose` is a suggestion.")
    original: TranslatedText | None = Field(None, description="What they had said or typed first.")


class ObserveRequest(TurnRequest):
    translation: TranslatedText | None = None
    id: str | None = Field(
        None,
        pattern=TURN_ID,
        description="A random name for the turn, such as a UUID. With one, the call can be "
        "repeated and the turn withdrawn.",
    )
    restored: bool = Field(False, description="An earlier session had it, so it is not logged.")
    feedback: Feedback | None = Field(None, description="For the reviewer, under `--proposals`.")


class TermRequest(RequestBody):
    model_config = _example(text="Dragoman")

    text: TermText
    translation: TermText | None = Field(None, description="Null leaves the term alone.")


class NextWordsRequest(TurnOptions):
    model_config = _example(prefix="may i", top=5)

    prefix: Text = ""
    top: int | None = Field(20, ge=1, description="How many words to give. Null gives them all.")


class Hypothesis(BaseModel):
    text: str
    score: float = Field(allow_inf_nan=False, description="On any scale. Higher is better.")


class RescoreRequest(TurnOptions):
    model_config = _example(
        hypotheses=[{"text": "hear it is", "score": -1}, {"text": "here it is", "score": -1.1}]
    )

    hypotheses: list[Hypothesis] = Field(description="The n-best list.")

    @field_validator("hypotheses", mode="before")
    @classmethod
    def _as_in_python(cls, given: object) -> list[dict[str, object]]:
        try:
            return [asdict(each) for each in checked_nbest(given, "the list")]
        except DragomanError as error:
            raise PydanticCustomError("nbest", "{why}", {"why": str(error).rstrip(".")}) from None


class RescoreResponse(BaseModel):
    hypotheses: list[Hypothesis] = Field(description="The best first, with any corrections.")
    lm_used: bool = Field(description="Whether the adapted LM had a part in their order.")
    rivals: Rivals


class HintsResponse(BaseModel):
    words: list[str] = Field(description="Hot words and phrases, the best first.")
    prompt: str = Field(description="For a recogniser that takes the text before the audio.")


class TranslatedRequest(RequestBody):
    model_config = _example(text="May I see your ticket?")

    text: TranslatedText


class BackResponse(BaseModel):
    back: str | None = Field(description="Null if no translator can make it. It is not checked.")


class ErrorResponse(BaseModel):
    detail: str


class CreateResponse(BaseModel):
    id: str = Field(description="Whoever has it can use the session.")
    model: str = Field(description="The id of the model that it runs on.")


class ObserveResponse(BaseModel):
    turns: int


class TermResponse(BaseModel):
    terms: int = Field(description="How many this session has added.")


class TokenScore(BaseModel):
    token: str
    log10_prob: float
    oov: bool = Field(description="Whether training never saw it, or in under three dialogs.")


class Subdomain(BaseModel):
    cluster: int
    weight: float
    terms: list[str]


class Difference(BaseModel):
    kind: str = Field(description="Such as `negation`, `number`, `name` or `wording`.")
    words: list[str] = Field(description="The words concerned, from both texts.")


class Suggestion(BaseModel):
    concept: int
    source: str = Field(description="Its sentence, for the speaker to confirm.")
    text: str = Field(description="Its canonical translation.")
    approved: bool
    differences: list[Difference] = Field(description="Between what was said and `source`.")
    weak: Weak


class Mismatch(BaseModel):
    kind: str = Field(description="Such as `number`, `name`, `negation` or `cut`.")
    source: str = Field(description="The words concerned in what was said, if any.")
    translation: str = Field(description="Those in the draft.")


class Translation(BaseModel):
    text: str | None = Field(description="Null unless it passed the check.")
    draft: str | None = Field(description="What was refused. Never say it, unless it is released.")
    problem: str | None = Field(description="Why there is no text.")
    mismatches: list[Mismatch] = Field(description="Why the check refused the draft.")
    back: str | None = Field(description="The text or a confirmable draft, translated back.")
    checked: Checked
    confirmable: bool = Field(
        description="The speaker may release the draft, after reading `back`."
    )
    weak: Weak
    other_language: str | None = Field(description="The text's language, if not the stated one.")
    route: Literal["concept", "mt", "none"]
    concept: int | None
    source: str | None
    approved: bool
    in_scope: bool
    confidence: float
    alternatives: list[int]
    suggestions: list[Suggestion] = Field(
        description="The concept used, if any, and then the nearest others that may be offered. "
        "Those may mean something else: only the speaker can tell."
    )
    stage: str | None = Field(description="The stage of the pipeline that gave the text.")
    overruled: list[str] = Field(description="The stages whose change failed the check.")
    timings: dict[str, float] = Field(description="The seconds that each stage took.")

    @classmethod
    def of(cls, result: results.Translation, back: str | None) -> Self:
        return cls(**asdict(result), back=back)


class SpeakResponse(BaseModel):
    speech: str | None = Field(description="A WAV file, in base64.")
    problem: str | None = Field(description="Why the text was not spoken.")


class SpokenResponse(BaseModel):
    text: str = Field(description="With its numbers, units and signs as words.")


class InterpretResponse(SpeakResponse):
    problem: str | None = Field(description="Why there is no transcript, or no speech.")
    transcript: str
    lm_used: bool = Field(description="Whether the adapted LM had a part in the transcript.")
    rivals: Rivals
    translation: Translation
    unheard: Unheard | None = Field(description="The kind of problem, if there is no transcript.")


def as_base64_wav(speech: Audio | None) -> str | None:
    return b64encode(as_wav(speech)).decode() if speech else None


class Direction(BaseModel):
    lang: str
    into: str
    translation: Literal["any", "stored", "none"] = Field(
        description="`stored` if only the phrasebook or the memory translates."
    )
    voice: Literal["ready", "failed", "none"] = Field(description="The server's, for `into`.")
    checked: Checked
    weak: bool = Field(description="Whether MT runs on a weak model, such as a T5.")
    problems: list[str] = Field(description="Why something is missing, for the operator.")


class ListedModel(BaseModel):
    id: str = Field(description="For `?model=`. It lasts while the model's languages do.")
    pair: list[str] = Field(description="Its first language, and the one it is translated into.")
    names: dict[str, str] = Field(description="Each language's name in that language.")

    @classmethod
    def of(cls, model_id: str, serving: Serving) -> Self:
        pair = pair_of(serving)
        return cls(id=model_id, pair=pair, names={lang: own_name_of(lang) for lang in pair})


class ModelInfo(BaseModel):
    id: str = Field(description="It changes whenever the stored model does.")
    clusterers: dict[str, str] = Field(description="What made the `dialog_lm` and the `concepts`.")
    problem: str | None = Field(description="Why a newer model in the folder is not in use.")
    sessions: dict[str, int] = Field(description="How many are open, by their model's id.")
    languages: dict[str, str] = Field(description="Each, with the one it is translated into.")
    roles: list[str] = Field(description="The speakers' names that three dialogs or more have.")
    dialog_lms: bool = Field(description="Whether scores, next words and weights are available.")
    concepts: bool
    phrases: bool = Field(description="Whether it has approved phrases, for speakers to search.")
    limits: dict[str, int]
    keeps: list[str] = Field(description="Which of `log` and `proposals` the server writes.")
    confirms: bool = Field(description="Whether the page has speakers confirm weak translations.")

    @classmethod
    def of(
        cls,
        serving: Serving,
        sessions: dict[str, int],
        limits: Limits,
        keeps: list[str],
        confirms: bool,
    ) -> Self:
        model = serving.model
        chosen = {task: config.get("clusterer") for task, config in model.configs.items()}
        sizes = {
            "characters": MAX_CHARACTERS,
            "translated_characters": MAX_TRANSLATED_CHARACTERS,
            "audio_seconds": MAX_SECONDS,
            "audio_bytes": MAX_BYTES,
        }
        return cls(
            id=serving.id,
            clusterers={task: plugin["name"] for task, plugin in chosen.items() if plugin},
            problem=serving.problem,
            sessions=sessions,
            languages={lang: model.other(lang) for lang in model.languages if lang != "und"},
            roles=common_roles(model),
            dialog_lms=bool(model.dialog_lms),
            concepts=bool(model.concepts),
            phrases=any(book.matcher.approved for book in model.phrasebooks),
            limits=asdict(limits) | sizes,
            keeps=keeps,
            confirms=confirms,
        )
