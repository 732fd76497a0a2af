"""A team's system for tests of live runs, and servers on the loopback interface that put it on line."""

import json
import socket
import threading
import zlib
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

ACTS = ["QST", "RES", "FOL", "INI"]
# Over a WebSocket, these tasks ask only about the scored role's turns.
OWN_TURNS_ONLY = ("sap", "slg", "ees")
# And these name the turn before the one that is scored.
REPLIES = ("sap", "ees")


def predict(task, transcripts):
    """From every turn so far, so that one lost, repeated or out of order changes later answers."""
    mark = zlib.crc32(json.dumps(transcripts).encode())
    if task == "dst-segments":
        return {"frame_label": {"INFO": [["Fee", "Spiciness", "Price", "Duration"][mark % 4]]}}
    if task == "dst-turns":
        return {"state": {"hotel": {"stars": mark % 3}}}
    if task == "intent-slots":
        return {"intent": ["OTHERS", "music.play", "navigation.open"][mark % 3], "slots": transcripts[-1]}
    acts = [{"act": ACTS[mark % 4], "attributes": ["INFO"]}]
    return {"speech_act": acts, "semantic_tagged": transcripts[-1] or "", "transcript": f"okay {mark % 4}"}


def said(task, inputs):
    return (
        str(inputs["utter_index"]) if task in OWN_TURNS_ONLY else inputs.get("transcript", inputs.get("text"))
    )


def from_history(request):
    task = request["task"]
    if task == "dst-frames":
        state = {"active_intent": "Find", "slot_values": {}}
        return {"frames": [frame | {"state": state} for frame in request["inputs"]["frames"]]}
    turns = [turn for turn in request["history"] if turn["scored"] or task not in OWN_TURNS_ONLY]
    return predict(task, [said(task, turn["inputs"]) for turn in [*turns, request]])


class Stateful:
    """It knows only the turns that it was given, as a tracker written for DSTC4 does."""

    def __init__(self):
        self.session, self.transcripts = None, []

    def __call__(self, request):
        session = request.get("session_id", request.get("session"))
        if session != self.session:
            self.session, self.transcripts = session, []
        task = request.get("task") or request["task_type"].lower()
        if "task_type" in request and task in REPLIES:
            request = request | {"utter_index": request["utter_index"] + 1}
        self.transcripts.append(said(task, request.get("inputs", request)))
        return predict(task, self.transcripts)


stateful = Stateful()


class Drop(Exception):
    """Raised by a hook, to end the connection without a reply."""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        try:
            self.server.respond(self)
        except (Drop, OSError):
            self.close_connection = True

    do_GET = do_POST

    def reply(self, body, status=200, **headers):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def raw_http(respond, tls=None):
    """Gives the port. `respond(handler)` writes the reply."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.respond = respond
    if tls:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    try:
        yield server.server_port
    finally:
        server.shutdown()
        server.server_close()


@contextmanager
def http(hook=lambda request: None, tls=None):
    """Gives the URL.

    `hook(request)` may stall, raise `Drop`, or return bytes to send in place of the answer.
    """

    def respond(handler):
        request = json.loads(handler.body)
        handler.reply(hook(request) or json.dumps(from_history(request)).encode())

    with raw_http(respond, tls) as port:
        yield f"http{'s' if tls else ''}://127.0.0.1:{port}/answer"


@contextmanager
def websocket(hook=lambda request: None, tls=None):
    """Like `http`, with a tracker for each connection. A hook may also return a list of messages."""

    def converse(connection):
        tracker = Stateful()
        try:
            for message in connection:
                assert isinstance(message, str)
                request = json.loads(message if message.startswith("{") else unquote(message))
                answer = json.dumps(tracker(request))
                replies = hook(request) or answer
                for reply in replies if isinstance(replies, list) else [replies]:
                    connection.send(reply)
        except (Drop, ConnectionClosed):
            with suppress(OSError):
                connection.socket.shutdown(socket.SHUT_RDWR)

    with serve(converse, "127.0.0.1", 0, ssl=tls, close_timeout=0.1) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"ws{'s' if tls else ''}://127.0.0.1:{server.socket.getsockname()[1]}/DSTC4"


SERVERS = {"http": http, "websocket": websocket}
