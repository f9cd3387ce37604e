"""The review page's server. It answers this machine alone, and only a request that has its token."""

import logging
import secrets
import socket
from typing import Literal

import flask
from pydantic import BaseModel, ValidationError
from waitress.server import create_server

from factsift.core.errors import FactsiftError, SettingsError
from factsift.reviewing.session import Cell, Session
from factsift.reviewing.store import Entry

_HOST = "127.0.0.1"
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",  # the page's own policy has the rest
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class _Judging(BaseModel):
    verdicts: list[Entry] = []
    undoes: str = ""
    seen: str = ""


class _Sentence(BaseModel):
    document: str
    start: int
    text: str


class _Download(BaseModel):
    kind: Literal["csv", "xlsx"]
    columns: dict[str, list[Cell]]


class Server:
    """It listens from the start, and answers once `serve` is called."""

    def __init__(self, session: Session, port: int) -> None:
        try:
            listener = socket.create_server((_HOST, port))
        except (OSError, OverflowError) as error:
            raise SettingsError(f"Cannot use port {port} ({error}). Give another --port, or none.") from error
        port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
        self.address = f"http://{_HOST}:{port}/{token}/"
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a request may well wait for another
        self._waitress = create_server(page_app(session, token, port), sockets=[listener])

    def serve(self) -> None:
        try:
            self._waitress.run()
        finally:
            self._waitress.close()


def page_app(session: Session, token: str, port: int) -> flask.Flask:
    app, pages, request = (
        flask.Flask(__name__, static_folder=None),
        flask.Blueprint("pages", __name__),
        flask.request,
    )
    hosts = {f"{name}:{port}".removesuffix(":80") for name in (_HOST, "localhost")}

    @app.before_request
    def turn_strangers_away() -> tuple[str, int] | None:
        host, given = request.headers.get("Host"), request.path.removeprefix("/").partition("/")[0]
        is_own = host in hosts and request.headers.get("Origin", f"http://{host}") == f"http://{host}"
        if is_own and secrets.compare_digest(given.encode(errors="replace"), token.encode()):
            return None
        return "Open the address that `factsift review` printed.", 403

    @app.after_request
    def protect(response: flask.Response) -> flask.Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(FactsiftError)
    def explain(error: FactsiftError) -> tuple[dict[str, str], int]:
        return {"problem": str(error)}, 409

    @app.errorhandler(ValidationError)
    def refuse(error: ValidationError) -> tuple[dict[str, str], int]:
        return {"problem": "The request is malformed."}, 400

    @pages.get("/")
    def page() -> str:
        return session.page()

    @pages.get("/facts")
    def facts() -> flask.Response:
        return flask.Response(session.payload(), mimetype="application/json")

    @pages.get("/verdicts")
    def verdicts() -> dict[str, object]:
        return session.changes(request.args.get("seen", ""))

    @pages.post("/verdicts")
    def judge() -> dict[str, object]:
        asked = _Judging.model_validate_json(request.get_data())
        return {"action": session.judge(asked.verdicts, asked.undoes), **session.changes(asked.seen)}

    @pages.get("/estimate")
    def estimate() -> dict[str, object]:
        return session.estimate()

    @pages.get("/known")
    def known() -> dict[str, object]:
        return session.known_about(request.args.get("id", ""))

    @pages.post("/surroundings")
    def surroundings() -> list[str]:
        return list(session.surroundings(**dict(_Sentence.model_validate_json(request.get_data()))))

    @pages.post("/download")
    def download() -> flask.Response:
        content = session.download(**dict(_Download.model_validate_json(request.get_data())))
        return flask.Response(content, mimetype="application/octet-stream")

    @pages.get("/filled")
    def filled() -> flask.Response:
        return flask.Response(session.filled_sheet(), mimetype="application/octet-stream")

    app.register_blueprint(pages, url_prefix=f"/{token}")
    return app
