"""The web server of the served pages. It answers only its own page, on this machine."""

import secrets
import socket
import threading
import warnings
import webbrowser
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, NamedTuple

import msgspec
import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from whytree._pages.templates import as_json, asset, quoting_code
from whytree._wording.findings import WhytreeError
from whytree._wording.phrases import Translator

HOST = "127.0.0.1"
_MAX_BODY_BYTES = 100_000
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_SHARED_SCRIPTS = "page.js", "tree.js", "served.js"

Handler = Callable[[Request], Awaitable[Response]]


class Action(NamedTuple):
    """What a page may post. A `WhytreeError` from `answer` is shown to the user."""

    question: type[msgspec.Struct]
    answer: Callable[[Any], Any]


class Site(NamedTuple):
    page: str
    scripts: tuple[str, ...]
    actions: Mapping[str, Action]  # by path
    say: Translator


def create_app(site: Site, port: int) -> Starlette:
    hosts = {f"{name}:{port}".removesuffix(":80") for name in (HOST, "localhost")}
    run = secrets.token_hex(8)  # by which a page that outlived an earlier server is known

    async def guard(request: Request, proceed: Handler) -> Response:
        # Another site can aim the user's browser here, directly or by rebinding its own name.
        host = request.headers.get("host")
        if host not in hosts or request.headers.get("origin", f"http://{host}") != f"http://{host}":
            return _error("This server answers only its own page.", 403)
        if request.headers.get("x-whytree-run", run) != run:
            return _error("The page is from an earlier server.", 409)
        response = await proceed(request)
        response.headers.update(_HEADERS)
        return response

    async def page(_: Request) -> Response:
        return HTMLResponse(site.page)

    async def script(request: Request) -> Response:
        return Response(asset(request.url.path[1:]), media_type="text/javascript")

    async def run_script(_: Request) -> Response:
        return Response(f'const RUN = "{run}";', media_type="text/javascript")

    routes = [Route("/", page), Route("/run.js", run_script)]
    routes += [Route(f"/{name}", script) for name in (*_SHARED_SCRIPTS, *site.scripts)]
    for path, action in site.actions.items():
        routes.append(Route(path, _handler(action, site.say), methods=["POST"]))
    return Starlette(routes=routes, middleware=[Middleware(BaseHTTPMiddleware, dispatch=guard)])


def _handler(action: Action, say: Translator) -> Handler:
    async def handle(request: Request) -> Response:
        body = b""
        async for chunk in request.stream():
            if len(body := body + chunk) > _MAX_BODY_BYTES:
                return _error(say("The request is too large."), 413)
        try:
            question = msgspec.json.decode(body, type=action.question)
        except msgspec.DecodeError as error:
            where = str(error).partition("`$.")[2].strip("`") or "?"
            return _error(say("The page's setting {name} is not valid.", name=where), 400)
        try:
            with warnings.catch_warnings(action="ignore"):
                result = action.answer(question)
        except WhytreeError as error:  # any other is logged, and the page calls it a fault
            return _error(quoting_code(error.text(say.lang)), 400)
        return Response(as_json(result), media_type="application/json")

    return handle


def _error(message: str, status: int) -> Response:
    return JSONResponse({"error": message}, status)


def listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise WhytreeError(
            "port_unavailable",
            "Cannot use port {port} ({why}). Pass another --port.",
            port=port,
            why=error.strerror,
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer waits 40 ms
    return listener


def address_of(listener: socket.socket) -> str:
    return f"http://{HOST}:{listener.getsockname()[1]}/"


def serve(site: Site, listener: socket.socket, opens_browser: bool) -> None:
    if opens_browser:  # on a thread, as a browser in the terminal would block
        threading.Thread(target=webbrowser.open, args=[address_of(listener)], daemon=True).start()
    app = create_app(site, listener.getsockname()[1])
    config = uvicorn.Config(app, log_level="warning", limit_concurrency=64, lifespan="off")
    uvicorn.Server(config).run([listener])
