"""A small system for a live track. Put your own in place of `answer`.

python team_server.py --port 8080               JSON over HTTP POST
python team_server.py --port 8080 --websocket   a WebSocket, with DSTC4's protocol for its pilot tasks
goldboard live CHALLENGE TRACK team_server:answer --url URL
"""

import argparse
import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import unquote

Json = dict[str, Any]


def answer(request: Json) -> Json:
    """It reads earlier turns from the request's history, so a restart costs it nothing."""
    turns = [turn["inputs"] for turn in [*request["history"], request]]
    said = [turn.get("transcript") or turn.get("text") or "" for turn in turns]
    asks_price = any("how much" in text.lower() for text in said[-3:])
    if request["task"] == "dst-segments":
        return {"frame_label": {"INFO": ["Fee"]} if asks_price else {}}
    if request["task"] == "dst-turns":
        return {"state": {}}
    if request["task"] == "dst-frames":
        state = {"active_intent": "NONE", "requested_slots": [], "slot_values": {}}
        return {"frames": [{"service": frame["service"], "state": state} for frame in turns[-1]["frames"]]}
    if request["task"] in ("intent", "intent-slots"):
        return {"intent": "OTHERS", "slots": said[-1]}
    if request["task"] in ("slu", "sap", "slg", "ees"):
        return pilot_answer(said[-1])
    return {"tags": []} if request["task"] == "tagging" else {"label": "0"}


def pilot_answer(transcript: str) -> Json:
    """Each of DSTC4's pilot tasks takes the keys that it needs."""
    act = (
        {"act": "QST", "attributes": ["INFO"]} if "?" in transcript else {"act": "FOL", "attributes": ["ACK"]}
    )
    return {"speech_act": [act], "semantic_tagged": transcript, "transcript": "okay, I see."}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"  # Keeps the connection open between turns.

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        body = json.dumps(answer(request)).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_request(self, *_: Any, **__: Any) -> None:
        """A line per turn would bury the errors."""


def converse(connection: Any) -> None:
    for message in connection:
        if message.startswith("{"):
            reply = answer(json.loads(message))
        else:
            reply = pilot_answer(json.loads(unquote(message))["transcript"] or "")
        connection.send(json.dumps(reply))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 lets other machines connect")
    parser.add_argument("--port", type=int, default=8080)
    parser.add_argument("--websocket", action="store_true")
    options = parser.parse_args()
    server: Any
    if options.websocket:
        from websockets.sync.server import serve

        server = serve(converse, options.host, options.port)
    else:
        server = ThreadingHTTPServer((options.host, options.port), Handler)
    scheme = "ws" if options.websocket else "http"
    print(f"Listening at {scheme}://{options.host}:{server.socket.getsockname()[1]}/", flush=True)
    server.serve_forever()


if __name__ == "__main__":
    main()
