"""The models that one server holds, and the names by which callers choose among them."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from fastapi import HTTPException

from dragoman.errors import unknown
from dragoman.languages.tags import UNDETERMINED
from dragoman.watch import Serving


@dataclass(frozen=True)
class ServedDirection:
    """A model, with the language that it is to translate from and the one it translates into."""

    serving: Serving
    lang: str
    into: str


@dataclass(frozen=True)
class Models:
    """Names models by their languages, as "en-de". A second one of that pair is "en-de.2".

    So a name lasts through a reload, and never comes to stand for other languages.
    """

    current: Callable[[], Sequence[Serving]]  # the default comes first

    def by_id(self) -> dict[str, Serving]:
        return {
            "-".join(pair_of(serving) or [UNDETERMINED]) + suffix: serving
            for serving, suffix in self._with_suffixes()
        }

    def find(self, model_id: str | None) -> Serving:
        """Give the model with this id, or for None the first."""
        if model_id is None:
            return self.current()[0]
        if model_id not in (models := self.by_id()):
            raise HTTPException(404, str(unknown("model", model_id, models)))
        return models[model_id]

    def directions(self) -> dict[str, ServedDirection]:
        """Give every model's directions by name, as "de-en". Its first language's comes first."""
        found: dict[str, ServedDirection] = {}
        for serving, suffix in self._with_suffixes():
            for lang in serving.model.languages:
                direction = ServedDirection(serving, lang, serving.model.other(lang))
                if UNDETERMINED not in (lang, direction.into):
                    found.setdefault(f"{lang}-{direction.into}{suffix}", direction)
        return found

    def languages(self) -> list[str]:
        """List the languages of all models, the first model's first."""
        tags = (lang for serving in self.current() for lang in serving.model.pair)
        return [lang for lang in dict.fromkeys(tags) if lang != UNDETERMINED]

    def _with_suffixes(self) -> Iterator[tuple[Serving, str]]:
        seen = Counter[frozenset[str]]()
        for serving in self.current():
            seen[pair := frozenset(pair_of(serving))] += 1
            yield serving, f".{seen[pair]}" if seen[pair] > 1 else ""


def pair_of(serving: Serving) -> list[str]:
    """List a model's first language and the one that it is translated into, if they are known."""
    model = serving.model
    return [lang for lang in (model.lang, model.other(model.lang)) if lang != UNDETERMINED]
