"""An error's body, in the format that each API's clients expect."""

from collections.abc import Mapping

from starlette.responses import JSONResponse

OPENAI_PREFIX = "/v1"
LIBRETRANSLATE_PATHS = "/translate", "/languages", "/detect"


def error_response(
    path: str, status: int, problem: str, headers: Mapping[str, str] | None = None
) -> JSONResponse:
    """Refuse a request for this path. The other APIs give 400 where ours gives 422."""
    if path.startswith(f"{OPENAI_PREFIX}/"):
        kind = "invalid_request_error" if status < 500 else "server_error"
        error: object = {"message": problem, "type": kind, "param": None, "code": None}
    elif path in LIBRETRANSLATE_PATHS:
        error = problem
    else:
        return JSONResponse({"detail": problem}, status, headers)
    return JSONResponse({"error": error}, 400 if status == 422 else status, headers)
