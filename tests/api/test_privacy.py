"""What leaves the user's hands: a model folder, the metrics, and requests to the model hub."""

import csv
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from safetensors.numpy import load_file

import factsift as fs
from factsift.systems.training.recipe import choose_recipe

SMALL = {"hidden_width": 16, "name_width": 8}


def saved_files(folder):
    return {file.name: file.read_bytes() for file in (folder / "model").iterdir() if file.is_file()}


def test_a_model_folder_cannot_tell_who_is_linked_to_whom(toy_text, tmp_path):
    facts = [*csv.reader(toy_text["kb"].read_text().splitlines()[1:])]
    secrets = {
        "one": [("Zed", "born_in", "Ys"), ("Amy", "born_in", "Oz")],
        "other": [("Zed", "born_in", "Oz"), ("Amy", "born_in", "Ys")],
    }
    for name, secret in secrets.items():
        fs.run(
            toy_text["corpus"], facts + secret, out=tmp_path / name, config=SMALL, epochs=2, names="listed"
        )
    assert saved_files(tmp_path / "one") == saved_files(tmp_path / "other")


def test_a_model_of_the_first_format_loses_its_facts_when_it_is_saved(tmp_path):
    stored = Path(__file__).parents[1] / "stored/format-1/sift-deep"
    assert any("known_facts" in name for name in load_file(stored / "weights.safetensors"))
    fs.load(stored).save(tmp_path)
    assert not any("known_facts" in name for name in load_file(tmp_path / "weights.safetensors"))
    assert fs.evaluate(tmp_path, stored.parent / "dataset").predictions["score"].is_between(0, 1).all()


@pytest.mark.parametrize(("system", "setting"), [("mintz", "parser"), ("sift-deep", "backbone")])
def test_settings_are_recorded_without_their_folders(system, setting, tmp_path):
    described = choose_recipe(system, {setting: str(tmp_path)}, "none").describe()
    assert described[setting] == tmp_path.name
    assert str(tmp_path) not in json.dumps(described)


def test_the_hub_gets_a_token_only_for_a_model_that_it_refuses_without(tmp_path):
    seen = set()

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            token, is_private = self.headers["Authorization"], "private" in self.path
            seen.add(("private" if is_private else "public", token))
            refused = is_private and not token
            self.send_response(401 if refused else 400)
            self.send_header("X-Error-Code", "RepoNotFound" if refused else "")
            self.end_headers()

        do_HEAD = do_GET

    script = """
from contextlib import suppress
from factsift.core.model_hub import model_folder
from factsift.systems.training.pretrained import fetch_pretrained
fetch_pretrained()
for name in "owner/public", "owner/private":
    with suppress(Exception):
        model_folder(name)
"""
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HOME": str(tmp_path)}
        environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
        subprocess.run([sys.executable, "-c", script], env=environment | hub | {"HF_TOKEN": "t"}, check=True)
        server.shutdown()
    assert seen == {("public", None), ("private", None), ("private", "Bearer t")}
