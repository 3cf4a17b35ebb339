"""The playground's web server. It answers only its own page, on this machine."""

import socket
import warnings
from collections.abc import Awaitable, Callable

import msgspec
import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from whytree._pages.templates import asset, render_page
from whytree._playground.answer import MAX_DEPTH, Question, answer
from whytree._playground.scenes import Maker
from whytree._words import Translator

HOST = "127.0.0.1"
_MAX_BODY_BYTES = 100_000
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def create_app(scenes: dict[str, tuple[str, Maker]], port: int, say: Translator) -> Starlette:
    hosts = {f"{name}:{port}".removesuffix(":80") for name in (HOST, "localhost")}

    async def guard(
        request: Request, proceed: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        # Another site can aim the user's browser here, directly or by rebinding its own name.
        host = request.headers.get("host")
        if host not in hosts or request.headers.get("origin", f"http://{host}") != f"http://{host}":
            return _error("This server answers only its own page.", 403)
        response = await proceed(request)
        response.headers.update(_HEADERS)
        return response

    async def page(_: Request) -> Response:
        titles = [(key, title) for key, (title, _) in scenes.items()]
        return HTMLResponse(render_page("playground.html", say, scenes=titles, max_depth=MAX_DEPTH))

    async def script(request: Request) -> Response:
        return Response(asset(request.url.path[1:]), media_type="text/javascript")

    async def tree(request: Request) -> Response:
        body = b""
        async for chunk in request.stream():
            if len(body := body + chunk) > _MAX_BODY_BYTES:
                return _error("The request is too large.", 413)
        try:
            question = msgspec.json.decode(body, type=Question)
            if question.scene not in scenes:
                raise ValueError(f"There is no data set {question.scene!r}.")
            with warnings.catch_warnings(action="ignore"):
                result = answer(question, scenes[question.scene][1](question.noise), say)
        except (msgspec.DecodeError, ValueError) as error:
            return _error(str(error), 400)
        return Response(msgspec.json.encode(result), media_type="application/json")

    routes = [Route("/", page), Route("/tree", tree, methods=["POST"])]
    routes += [Route(f"/{name}", script) for name in ("tree.js", "playground.js")]
    return Starlette(routes=routes, middleware=[Middleware(BaseHTTPMiddleware, dispatch=guard)])


def _error(message: str, status: int) -> Response:
    return JSONResponse({"error": message}, status)


def listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise ValueError(
            f"Cannot use port {port} ({error.strerror}). Pass another --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer waits 40 ms
    return listener


def serve(app: Starlette, listener: socket.socket) -> None:
    config = uvicorn.Config(app, log_level="warning", limit_concurrency=64, lifespan="off")
    uvicorn.Server(config).run([listener])
