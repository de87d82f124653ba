"""viser's server, for this machine's own pages alone."""

import contextlib
import io
import time
from collections.abc import Callable
from http import HTTPStatus
from typing import Any
from unittest import mock
from urllib.parse import urlsplit

import viser
from viser._messages import RunJavascriptMessage
from websockets.asyncio import server
from websockets.datastructures import Headers
from websockets.http11 import Request, Response

HOST = "127.0.0.1"
LAST_MESSAGES_S = 0.3
LOCAL_NAMES = (HOST, "localhost", "::1")

Handler = Callable[[server.ServerConnection, Request], Response | None]


class LocalServer(viser.ViserServer):
    def __init__(self, port: int, label: str) -> None:
        """Serves at `port`, or at the next that is free."""
        serve = server.serve

        def guarded_serve(*arguments: Any, process_request: Handler, **options: Any) -> Any:
            return serve(*arguments, process_request=_guarded(process_request), **options)

        # viser has no option for this. It has started to listen, and printed its banner, when it returns.
        with mock.patch.object(server, "serve", guarded_serve), contextlib.redirect_stdout(io.StringIO()):
            super().__init__(HOST, port, label=label, verbose=False)

    def run_in_pages(self, script: str) -> None:
        """In each page that is open, and each that opens later. viser has no public way."""
        self._websock_server.queue_message(RunJavascriptMessage(source=script))

    def stop(self) -> None:
        """The pages get what was last sent to them."""
        self.flush()
        time.sleep(LAST_MESSAGES_S * bool(self.get_clients()))
        super().stop()

    def request_share_url(self, *_: Any, **__: Any) -> None:
        """Any page can ask for this, with or without the button, and it would put the server on the internet."""


def _guarded(handle: Handler) -> Handler:
    def guard(connection: server.ServerConnection, request: Request) -> Response | None:
        if not _is_own_page(request.headers):
            return connection.respond(HTTPStatus.FORBIDDEN, f"Open this viewer as {HOST} or localhost.\n")
        return handle(connection, request)

    return guard


def _is_own_page(headers: Headers) -> bool:
    """Any web page may call on 127.0.0.1, also under a name of its own. A tunnel may give the viewer any port."""
    try:
        (host,) = headers.get_all("Host")
        is_local = urlsplit(f"//{host}").hostname in LOCAL_NAMES
    except ValueError:
        return False
    return is_local and all(origin == f"http://{host}" for origin in headers.get_all("Origin"))
