import random
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from itertools import count

import httpx2
import pytest

import factsift as fs
from factsift.reviewing.server import page_app
from factsift.reviewing.session import Session

HERE = "127.0.0.1:8123"


def judging(head, verdict="yes"):
    return {"verdicts": [{"head": head, "relation": "born_in", "tail": "Osk0", "verdict": verdict}]}


def test_a_stranger_changes_and_learns_nothing(make_run, people, folder, stored):
    make_run(people(3))
    app = page_app(Session(folder), "token", 8123)
    client, paths = app.test_client(), [rule.rule.removeprefix("/token") for rule in app.url_map.iter_rules()]
    for start, headers in [
        *((start, {}) for start in ("", "/toke", "/tokén", "/x/token")),
        ("/token", {"Host": "other.test:8123"}),
        ("/token", {"Host": "other.test:8123", "Origin": "http://other.test:8123"}),
        *(("/token", {"Origin": origin}) for origin in ("null", "http://other.test", "http://127.0.0.1:1")),
    ]:
        for path, method in ((path, method) for path in paths for method in ("GET", "POST", "OPTIONS")):
            reply = client.open(
                start + path, method=method, headers={"Host": HERE} | headers, json=judging("A")
            )
            assert (reply.status_code, reply.text) == (
                403,
                "Open the address that `factsift review` printed.",
            )
    own = {"Host": HERE, "Origin": f"http://{HERE}"}
    assert client.post("/token/verdicts", headers=own, json=judging("A", "maybe")).status_code == 400
    assert stored() == {}
    assert client.post("/token/verdicts", headers=own, json=judging("A")).status_code == 200
    assert stored() == {("A", "born_in", "Osk0"): "yes"}


def test_what_cannot_be_served_is_named(make_run, people, folder):
    with pytest.raises(fs.InputError, match="not the folder of a run"):
        fs.review(folder)
    make_run(people(3))
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for port in taken.getsockname()[1], 70_000:
            with pytest.raises(fs.SettingsError, match=f"Cannot use port {port}"):
                fs.review(folder, port=port)


def test_no_verdict_that_was_confirmed_is_lost_when_two_servers_are_killed(make_run, people, folder, stored):
    make_run(people(3))
    command = [sys.executable, "-m", "factsift", "review", str(folder), "--no-browser"]
    numbers, confirmed, draw = count(), [], random.Random(0)

    def judge_until_killed(patience):
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        ) as server:
            address = server.stdout.readline().strip()
            with httpx2.Client(base_url=address, trust_env=False, timeout=60) as client:
                client.post("verdicts", json=judging(head := f"Ada{next(numbers)}")).raise_for_status()
                threading.Timer(patience, server.kill).start()
                with suppress(httpx2.TransportError):
                    while True:
                        confirmed.append((head, "born_in", "Osk0"))
                        client.post(
                            "verdicts", json=judging(head := f"Ada{next(numbers)}")
                        ).raise_for_status()

    judges = [threading.Thread(target=judge_until_killed, args=[draw.uniform(0.3, 0.6)]) for _ in range(2)]
    for step in "start", "join":
        for judge in judges:
            getattr(judge, step)()
    assert len(confirmed) >= 2
    assert set(confirmed) <= stored().keys()
    assert Session(folder).changes("")["problem"] == ""
    assert len((folder / "accepted.csv").read_text().splitlines()) == len(stored()) + 1
