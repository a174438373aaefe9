"""The FastAPI application: the APIs, the pages, and a JSON reply for every error."""

import asyncio
import mimetypes
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException

from dragoman.errors import DragomanError
from dragoman.server import api, libretranslate_api, openai_api
from dragoman.server.caller import Jobs
from dragoman.server.errors import error_response
from dragoman.server.guard import Guard
from dragoman.server.limits import Limits
from dragoman.server.messages import Messages
from dragoman.server.models import Models
from dragoman.server.sessions import SessionPool
from dragoman.server.stateless import Stateless
from dragoman.server.turn_log import TurnLog

STATIC = Path(__file__).parent / "static"
# Python takes these from Windows's registry, where .js may be text/plain, which does not run.
MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


def create_app(
    models: Models,
    limits: Limits,
    hosts: Collection[str] | None,
    log: TurnLog | None = None,
    proposals: TurnLog | None = None,
    messages: Messages | None = None,
    confirms: bool = True,
) -> FastAPI:
    last = max((file.last_session for file in (log, proposals) if file), default=0)
    sessions, texts = SessionPool(limits, last), messages or Messages()
    for suffix, media_type in MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        sweeping = asyncio.create_task(sessions.sweep())
        yield
        sweeping.cancel()

    app = FastAPIOffline(
        title="Dragoman",
        version=version("dragoman"),
        description="Create a session, and give its id to the other calls.",
        redoc_url=None,
        lifespan=lifespan,
        # FastAPI would hand paths and invalid input to any OpenTelemetry that is set up.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.add_middleware(Guard, hosts=hosts)
    jobs = Jobs(limits)
    app.include_router(api.routes(models, sessions, jobs, log, proposals, confirms))
    for other in openai_api, libretranslate_api:
        app.include_router(other.routes(Stateless(models, sessions, jobs)))
    app.mount("/static", StaticFiles(directory=STATIC))

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        # It holds nothing private, and with no-store a browser would not keep it open for Back.
        return FileResponse(STATIC / "index.html", headers={"Cache-Control": "no-cache"})

    @app.get("/api/messages/{lang}", include_in_schema=False)
    async def messages_in(lang: str) -> dict[str, object]:
        return texts.of(lang)

    @app.exception_handler(DragomanError)
    async def refused(request: Request, error: DragomanError) -> Response:
        return error_response(request.url.path, 400, str(error))

    @app.exception_handler(HTTPException)
    async def failed(request: Request, error: HTTPException) -> Response:
        return error_response(request.url.path, error.status_code, error.detail, error.headers)

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> Response:
        problem = error.errors()[0]
        if problem["type"] == "json_invalid" or len(problem["loc"]) == 1:
            why = "Send a JSON object, with Content-Type: application/json."
        else:
            why = f"{problem['loc'][1]!r}: {problem['msg']}."
        return error_response(request.url.path, 422, why)

    return app
