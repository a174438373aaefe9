"""Reads a request's fields from a form or from JSON, and never writes an upload to disk."""

from typing import Any, TypeVar

from fastapi import HTTPException, Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ValidationError
from starlette.formparsers import MultiPartException, MultiPartParser

Fields = TypeVar("Fields", bound=BaseModel)

JSON, FORM, MULTIPART = (
    "application/json",
    "application/x-www-form-urlencoded",
    "multipart/form-data",
)


class _InMemory(MultiPartParser):
    spool_max_size = 0  # no size moves a file to disk; the guard has bounded the body


async def read_fields(request: Request, schema: type[Fields]) -> Fields:
    """Validate the fields of a request whose body has been read. A file is given as its bytes."""
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    try:
        if media_type == JSON:
            return schema.model_validate_json(await request.body())
        fields: dict[str, Any] = dict(request.query_params)
        if media_type == MULTIPART:
            form = await _InMemory(request.headers, request.stream(), max_files=1).parse()
        else:
            form = await request.form()
        for name, value in form.items():
            fields[name] = value if isinstance(value, str) else await value.read()
        await form.close()
        return schema.model_validate(fields)
    except ValidationError as error:
        problems = [each | {"loc": ("body", *each["loc"])} for each in error.errors()]
        raise RequestValidationError(problems) from None
    except (MultiPartException, ValueError):
        raise HTTPException(400, "The form is damaged, or has more than one file.") from None


def described(schema: type[BaseModel], *media_types: str) -> dict[str, Any]:
    """Describe for the OpenAPI page a body that `read_fields` reads."""
    content = {each: {"schema": schema.model_json_schema()} for each in media_types}
    return {"requestBody": {"required": True, "content": content}}
