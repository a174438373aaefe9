"""LibreTranslate's routes. A route's docstring is its entry on the OpenAPI page."""

from functools import partial
from typing import Any, Literal

from fastapi import APIRouter, HTTPException, Request
from pydantic import BaseModel, Field

from dragoman.errors import DragomanError
from dragoman.languages import closest, name_of
from dragoman.languages.identification import language_probabilities
from dragoman.runtime.session import Session
from dragoman.server.forms import FORM, JSON, described, read_fields
from dragoman.server.models import ServedDirection
from dragoman.server.schemas import Name, Text
from dragoman.server.stateless import CallerOf, Stateless, why_withheld

AUTO = "auto"


class DetectFields(BaseModel):
    q: Text = Field(min_length=1)


class TranslateFields(BaseModel):
    q: Text | list[Text] = Field(description="A text, or texts that are translated one by one.")
    source: Name = Field(description="A code from `/languages`, or `auto`.")
    target: Name
    format: Literal["text"] = "text"
    alternatives: int = Field(0, description="None are given.")


def routes(server: Stateless) -> APIRouter:
    api = APIRouter(tags=["As LibreTranslate"])

    @api.get("/languages")
    async def languages() -> list[dict[str, Any]]:
        """List the languages of all models, each with those that it is translated into."""
        directions = server.models.directions().values()
        return [
            {
                "code": lang,
                "name": name_of(lang),
                "targets": sorted({each.into for each in directions if each.lang == lang}),
            }
            for lang in server.models.languages()
        ]

    @api.post("/detect", openapi_extra=described(DetectFields, JSON, FORM))
    async def detect(request: Request, caller: CallerOf) -> list[dict[str, Any]]:
        """Give a text's language: one of the models', unless it is clearly in another."""
        text = (await read_fields(request, DetectFields)).q
        work = partial(_detected, text, server.models.languages())
        return [await caller.run(work, server.jobs.text)]

    @api.post("/translate", openapi_extra=described(TranslateFields, JSON, FORM))
    async def translate(request: Request, caller: CallerOf) -> dict[str, Any]:
        """Translate by the first model that has the direction. A withheld text gets status 400."""
        fields = await read_fields(request, TranslateFields)
        texts = [fields.q] if isinstance(fields.q, str) else fields.q
        if not any(map(str.strip, texts)):
            raise DragomanError("'q' has nothing to translate.")
        if len(texts) > (most := server.sessions.limits.turns):
            raise HTTPException(413, f"'q' may list {most} texts at most.")
        directions = _directions_into(fields.target, list(server.models.directions().values()))
        source, more = fields.source, dict[str, list[Any]]()
        if source == AUTO:
            work = partial(_detected, " ".join(texts), list(directions), fields.target)
            detected = await caller.run(work, server.jobs.text)
            source, more["detectedLanguage"] = detected["language"], [detected] * len(texts)
        if not (lang := closest(source, directions)):
            raise DragomanError(
                f"No model translates '{source}' into '{fields.target}'. See /languages."
            )
        if fields.alternatives > 0:
            more["alternatives"] = [[] for _ in texts]
        translated = await server.run(
            caller, directions[lang].serving, partial(_translated, texts, lang), server.jobs.text
        )
        reply = {"translatedText": translated, **more}
        return {key: each[0] for key, each in reply.items()} if isinstance(fields.q, str) else reply

    return api


def _directions_into(target: str, served: list[ServedDirection]) -> dict[str, ServedDirection]:
    """Give the first direction into a language from each source, by that source."""
    if not (into := closest(target, [each.into for each in served])):
        raise DragomanError(f"No model translates into '{target}'. See /languages.")
    found: dict[str, ServedDirection] = {}
    for direction in served:
        if direction.into == into:
            found.setdefault(direction.lang, direction)
    return found


def _detected(text: str, languages: list[str], target: str | None = None) -> dict[str, Any]:
    """Detect a language. Whether a text is in the `target` already is left to the pipeline."""
    found = language_probabilities(text, [*languages, target] if target else languages)
    lang = max((each for each in found if each != target), key=found.__getitem__)
    return {"language": lang, "confidence": round(100 * found[lang], 1)}


def _translated(texts: list[str], lang: str, session: Session) -> list[str]:
    """Translate every text, or raise. A blank one, as between paragraphs, stays blank."""
    translations = []
    for number, text in enumerate(texts, 1):
        result = session.translate(text, lang=lang)
        if text.strip() and (problem := why_withheld(result, lang)):
            raise DragomanError(f"Text {number}: {problem}" if len(texts) > 1 else problem)
        translations.append(result.text or "")
    return translations
