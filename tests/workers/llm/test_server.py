"""The HTTP back end against a scripted server, for the answers that a real one seldom gives."""

import json
import math
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from guisweep_workers.llm import server as module
from guisweep_workers.llm.backend import ModelError
from guisweep_workers.llm.model import LanguageModel, backend_of
from guisweep_workers.llm.settings import ServerSettings

CONTEXT = [{"role": "system", "content": "Repeat."}]
KEY = "sk-very-secret"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers["Authorization"], request))
        echo = {
            "choices": [{"message": {"content": request["messages"][-1]["content"].upper()}}],
            "usage": {"prompt_tokens": 7, "completion_tokens": 2},
        }
        status, headers, body = (self.server.script or [(200, {}, json.dumps(echo))]).pop(0)
        if status is None:
            self.server.ended.wait()
            return
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *args):
        pass


@pytest.fixture
def server(monkeypatch, tmp_path):
    monkeypatch.setenv("GUISWEEP_CACHE", str(tmp_path))
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.script, server.pauses = [], [], []
        server.ended = threading.Event()
        monkeypatch.setattr(module, "sleep", server.pauses.append)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.ended.set()
        server.shutdown()


def model_on(server, **keys):
    url = f"http://127.0.0.1:{server.server_port}/v1/"
    settings = ServerSettings(**{"backend": "server", "url": url, "model": "m"} | keys)
    return LanguageModel(settings, backend_of(settings))


def test_answers_keep_their_order_and_are_counted(server):
    model = model_on(server, api_key=KEY, batch_size=2, extra={"temperature": None, "seed": 1})
    assert model.ask(CONTEXT, ["ccc", "a", "bb", "a"], 4) == ["CCC", "A", "BB", "A"]
    path, key, request = server.requests[0]
    assert (path, key) == ("/v1/chat/completions", f"Bearer {KEY}")
    assert request.keys() == {"model", "max_tokens", "seed", "messages"}
    counts = model.metrics()
    assert counts.pop("llm_seconds") > 0
    assert counts == {
        "llm_calls": 3,
        "llm_cached": 0,
        "llm_prompt_tokens": 21,
        "llm_completion_tokens": 6,
    }


def test_answers_are_cached_by_model_and_prompt(server, tmp_path):
    model_on(server).ask(CONTEXT, ["private"], 4)
    again = model_on(server)
    assert again.ask(CONTEXT, ["private"], 4) == ["PRIVATE"]
    assert (len(server.requests), again.metrics()["llm_cached"]) == (1, 1)
    model_on(server, model="other").ask(CONTEXT, ["private"], 4)
    model_on(server, cache=False).ask(CONTEXT, ["private"], 4)
    again.ask([], ["private"], 4)
    again.ask(CONTEXT, ["private"], 5)
    assert len(server.requests) == 5
    assert not any("private" in p.read_text() for p in tmp_path.rglob("*") if p.is_file())


def test_nothing_is_asked_once_time_is_up(server):
    model = model_on(server, batch_size=1)
    assert model.ask(CONTEXT, ["a", "bb"], 4, lambda: not server.requests) == ["A", None]


def test_retries_wait_as_long_as_the_server_asks(server):
    server.script += [(429, {"Retry-After": "7"}, ""), (503, {}, ""), (429, {}, "")]
    assert model_on(server).ask(CONTEXT, ["a"], 4) == ["A"]
    assert server.pauses == [7, 1, 2]


@pytest.mark.parametrize(
    ("answer", "requests", "message"),
    [
        ((500, {}, "broken"), 3, "answered 500: broken"),
        ((None, {}, ""), 3, "gave no answer in 0.2 s"),
        ((429, {"Retry-After": "3600"}, ""), 1, "asks to wait 3600 s"),
        ((401, {}, f"bad key {KEY}"), 1, r"bad key \*\*\* Check llm.api_key"),
        ((307, {"Location": "/elsewhere"}, ""), 1, "answered 307"),
        ((200, {}, "<html>"), 1, "did not answer with a chat completion"),
    ],
)
def test_failures_are_bounded_and_explained(server, answer, requests, message):
    server.script += [answer] * 5
    model = model_on(server, api_key=KEY, retries=2, timeout_seconds=0.2)
    with pytest.raises(ModelError, match=message):
        model.ask(CONTEXT, ["a"], 4)
    assert len(server.requests) == requests


def test_proposals_take_the_servers_probabilities_or_else_their_own_counts(server):
    def said(text, **more):
        return 200, {}, json.dumps({"choices": [{"message": {"content": text}, **more}]})

    model = model_on(server, batch_size=1)
    server.script = [said("go\nsince"), said("stay"), said("go"), said("go")]
    assert model.propose(CONTEXT, "a", 4, 9) == {"go": math.log(0.75), "stay": math.log(0.25)}
    assert [request["temperature"] for _, _, request in server.requests] == [0, 1, 1, 1]
    server.script = [said("go", logprobs={"content": [{"logprob": -0.5}, {"logprob": -1}]})]
    assert model.propose(CONTEXT, "b", 1, 9) == model.propose(CONTEXT, "b", 1, 9) == {"go": -1.5}
    assert (model.metrics()["llm_calls"], model.metrics()["llm_cached"]) == (2, 1)
