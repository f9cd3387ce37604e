import json
import math
import pickle
import re
import threading
import time
import traceback
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import numpy as np
import pytest

from factsift.core.errors import FactsiftError, SettingsError
from factsift.systems.checking import server as module
from factsift.systems.checking.checker import Question
from factsift.systems.checking.server import ChatServer

ASKED = [Question("Bo lives in Ely.", "Bo is in Ely.")]
KEY = "sk-very-secret"


class Reply(NamedTuple):
    body: object
    status: int = 200
    headers: tuple = ()


def token(word, **rivals):
    return {"token": word, "top_logprobs": [{"token": t, "logprob": p} for t, p in rivals.items()]}


def says(content, *tokens, finish="stop", **message):
    choice = {"message": {"content": content, **message}, "finish_reason": finish}
    return Reply({"choices": [choice | {"logprobs": {"content": tokens} if tokens else None}]})


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.seen.append((self.path, self.headers, None))
        self.send(Reply({"data": [{"id": name} for name in self.server.models]}))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append((self.path, self.headers, body))
        is_trial = "Lowmere" in body["messages"][0]["content"]
        self.send((self.server.trial if is_trial else self.server.answer)(body))

    def send(self, reply):
        if reply is None:  # hangs up
            return
        content = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        self.send_response(reply.status)
        for header in (("Content-Length", len(content)), *reply.headers):
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def serve(monkeypatch):
    """Starts a server that gives these replies in turn, and then the last one ever after."""
    monkeypatch.setattr(module, "_FIRST_PAUSE", 0.001)
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    servers = []

    def serve(*replies, models=("tiny",)):
        server, waiting = ThreadingHTTPServer(("127.0.0.1", 0), Handler), list(replies)
        server.answer = lambda body: waiting.pop(0) if len(waiting) > 1 else waiting[0]
        server.trial, server.models, server.seen = lambda body: says("Yes"), models, []
        server.address = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        servers.append(server)
        return server

    yield serve
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.mark.parametrize(
    ("reply", "odds"),
    [
        (says("Yes", token("Yes", Yes=-0.1, No=-2.6)), 2.5),
        (says("No.", token("No", No=-0.5, yes=-2.0, Yes=-2.0)), math.log(2) - 1.5),
        (says("**yes**", token("**", No=-1.0, The=-2.0), token("yes", yes=-0.5, maybe=-7.5)), 7),
        (says("Yes", token("Yes", Yes=0.0, No=-9999.0)), 20),
        (says("Yes", token("Yes", Yes=-0.1)), 4),
        (says("Yes", token("Yes", Yes=math.nan, No=None)), 4),
        (says("No", {"token": "No"}), -4),
        (says(" YES, it does."), 4),
        (says('{"answer": "no"}'), -4),
        (says([{"type": "text", "text": "yes"}]), 4),
        (says("<think>No? Yes.</think>\n\nNo"), -4),
        (says("no", token("no", no=-1.0, yes=-2.0), token("no", no=-1.0, yes=-7.0), reasoning="no"), -6),
        (says("<think>Yes, but", finish="length"), math.nan),
        (says("Yes or no?"), math.nan),
        (says("Nobody knows"), math.nan),
        (says(None), math.nan),
        (says(7), math.nan),
        (Reply({"choices": []}), math.nan),
        (Reply(b"<html>\xff"), math.nan),
        (Reply({"error": {"message": "too long"}}, 400), math.nan),
    ],
)
def test_a_reply_gives_log_odds(serve, reply, odds):
    assert ChatServer(serve(reply).address)(ASKED) == pytest.approx([odds], nan_ok=True)


@pytest.mark.parametrize("ending", ["", "/", "/v1", "/v1/", "/v1/chat/completions"])
def test_the_only_model_is_asked(serve, ending):
    server = serve(says("yes"))
    checker = ChatServer(server.address + ending)
    assert not checker([]).size
    assert not server.seen
    checker([Question('He said "no".\nClaim: x', "It rains.")])
    path, headers, body = server.seen[-1]
    assert (server.seen[0][0], path) == ("/v1/models", "/v1/chat/completions")
    assert (body["model"], body["temperature"], headers["Authorization"]) == ("tiny", 0, None)
    assert 'Text: "He said \\"no\\".\\nClaim: x"\nClaim: "It rains."' in body["messages"][0]["content"]


@pytest.mark.parametrize("control", ["<|im_end|>", "</s>", "<start_of_turn>", "[/INST]", "<｜User｜>"])
def test_a_control_token_in_a_text_stays_text(serve, control):
    server = serve(says("yes"))
    ChatServer(server.address)([Question(f"1 < 2 [sic] {control}", control)])
    prompt = server.seen[-1][2]["messages"][0]["content"]
    assert control not in prompt
    assert f"1 < 2 [sic] {control[0]} {control[1:]}" in prompt


def test_one_of_several_models_must_be_named(serve):
    server = serve(says("yes"), models=["a", "org/b:8b"])
    with pytest.raises(FactsiftError, match="several models: a, org/b:8b"):
        ChatServer(server.address)(ASKED)
    with pytest.raises(FactsiftError, match="lists no model"):
        ChatServer(serve(models=[]).address)(ASKED)
    checker = ChatServer(f"{server.address}#org/b:8b")
    checker(ASKED)
    assert server.seen[-1][2]["model"] == "org/b:8b"
    assert checker.identity != ChatServer(f"{server.address}#a").identity
    assert ChatServer(f"{server.address}#/home/ada/b.gguf").name == f"{server.address}/v1#b.gguf"


def test_a_few_are_asked_at_a_time_and_keep_their_order(serve):
    server, together = serve(), threading.Barrier(4, timeout=30)

    def answer(body):
        together.wait()
        return says("yes", token("yes", yes=0, no=-int(re.search(r"\d+", body["messages"][0]["content"])[0])))

    server.answer = answer
    assert list(ChatServer(server.address)([Question(str(n), "") for n in range(1, 9)])) == [*range(1, 9)]


def test_a_model_that_thinks_is_given_room(serve):
    server = serve(says("", finish="length", reasoning_content="Well"), says("<think>Well</think>Yes"))
    assert ChatServer(server.address)(ASKED) == [4]
    assert [body["max_tokens"] for _, _, body in server.seen[-2:]] == [8, 2048]


def test_fields_that_the_server_refuses_are_left_out(serve):
    server = serve(says("no"))
    server.trial = lambda body: Reply({}, 400) if "logprobs" in body else says("yes")
    assert ChatServer(server.address)(ASKED) == [-4]
    assert set(server.seen[-1][2]) == {"model", "temperature", "max_tokens", "messages"}


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (Reply({"error": {"message": "No template."}}, 400), "400.*No template"),
        (Reply(b"no such model", 404), "404.*no such model"),
        (Reply(b"<html>"), "no chat completion"),
    ],
)
def test_a_server_that_answers_nothing_is_an_error(serve, reply, message):
    server = serve()
    server.trial = lambda body: reply
    with pytest.raises(FactsiftError, match=message):
        ChatServer(server.address)(ASKED)


def test_a_busy_server_is_asked_again(serve):
    past = (("Retry-After", formatdate(0, usegmt=True)),)
    server = serve(Reply({}, 429, (("Retry-After", "0.2"),)), Reply({}, 503, past), None, says("yes"))
    start = time.monotonic()
    assert ChatServer(server.address)(ASKED) == [4]
    assert time.monotonic() - start >= 0.2


@pytest.mark.parametrize(
    ("reply", "message", "n_tries"),
    [
        (Reply({}, 500, (("Retry-After", "soon"),)), "500.*after 5 tries", 5),
        (None, "cannot be reached", 5),
        (Reply({}, 429, (("Retry-After", "3600"),)), "wait of 3600 seconds", 1),
    ],
)
def test_trying_again_has_a_bound(serve, reply, message, n_tries):
    server = serve(reply)
    with pytest.raises(FactsiftError, match=message):
        ChatServer(server.address)(ASKED)
    assert len(server.seen) == 2 + n_tries


def test_a_silent_server_times_out(serve, monkeypatch):
    server, done = serve(says("yes")), threading.Event()
    checker = ChatServer(server.address)
    checker(ASKED)
    monkeypatch.setattr(module, "_REPLY_SECONDS", 0.02)
    server.answer = lambda body: done.wait(30) and None
    with pytest.raises(FactsiftError, match="did not answer in time"):
        checker(ASKED * 100)
    done.set()
    assert len(server.seen) < 100


def test_the_text_goes_to_no_other_server(serve, monkeypatch):
    other = serve(says("yes"))
    for name in ("http_proxy", "all_proxy"):
        monkeypatch.setenv(name, other.address)
    monkeypatch.setenv("no_proxy", "")
    server = serve(Reply({}, 307, (("Location", f"{other.address}/v1/chat/completions"),)))
    with pytest.raises(FactsiftError, match="redirect"):
        ChatServer(server.address)(ASKED)
    assert not other.seen


def test_the_key_is_read_at_the_call_and_kept_nowhere(serve, monkeypatch):
    server = serve(says("yes"))
    checker = ChatServer(server.address)
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\n")
    checker(ASKED)
    assert {headers["Authorization"] for _, headers, _ in server.seen} == {f"Bearer {KEY}"}
    assert KEY not in repr((checker.name, checker.identity, pickle.dumps(checker)))
    assert np.array_equal(pickle.loads(pickle.dumps(checker))(ASKED), [4])


@pytest.mark.parametrize(("key", "status"), [(KEY, 401), (KEY, 404), (KEY, 500), (f"{KEY}\nx", 200)])
def test_no_error_shows_the_key(serve, monkeypatch, key, status):
    monkeypatch.setenv("OPENAI_API_KEY", key)
    with pytest.raises(FactsiftError) as caught:
        ChatServer(serve(Reply({"error": f"Bad key {KEY}"}, status)).address)(ASKED)
    assert "secret" not in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize(
    "address",
    [
        "http://ada:secret@127.0.0.1",
        "http://127.0.0.1/v1?key=secret",
        "http://127.0.0.1#a?key=secret",
        "http://ada:secret/@127.0.0.1",
        "http://[secret",
        "secret",
    ],
)
def test_a_bad_address_is_refused_and_not_repeated(address):
    with pytest.raises(SettingsError, match="address") as caught:
        ChatServer(address)
    assert "secret" not in "".join(traceback.format_exception(caught.value))
