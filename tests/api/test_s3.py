"""Against a real S3-compatible server on loopback. It needs s3fs, and SeaweedFS's `weed` on the path."""

import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack

import pytest

import factsift as fs

s3fs = pytest.importorskip("s3fs")
pytestmark = pytest.mark.skipif(not shutil.which("weed"), reason="SeaweedFS is not installed")

KEYS = {"AWS_ACCESS_KEY_ID": "tester", "AWS_SECRET_ACCESS_KEY": "secret"}
FACTS = [("Ada Quill", "born_in", "Lowmere"), ("Bo Rusk", "born_in", "Ashby")]


def free_ports(names):
    with ExitStack() as stack:
        return {
            name: stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
            for name in names
        }


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("s3")
    keys = dict(zip(("accessKey", "secretKey"), KEYS.values(), strict=True))
    user = {"name": "tester", "credentials": [keys], "actions": ["Admin", "Read", "Write", "List"]}
    (folder / "users.json").write_text(json.dumps({"identities": [user]}))
    ports = free_ports(
        f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")
    )
    options = {"dir": folder, "ip": "127.0.0.1", "ip.bind": "127.0.0.1", "master.telemetry": "false", **ports}
    options |= {"s3": "true", "s3.config": "users.json", "s3.port.iceberg": 0, "master.volumeSizeLimitMB": 16}
    command = ["weed", "server", "-volume.max=50", *(f"-{name}={value}" for name, value in options.items())]
    with subprocess.Popen(
        command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        try:
            while process.poll() is None:
                with socket.socket() as probe:
                    if not probe.connect_ex(("127.0.0.1", ports["s3.port"])):
                        break
                time.sleep(0.2)
            yield f"http://127.0.0.1:{ports['s3.port']}"
        finally:
            process.kill()


@pytest.fixture
def store(server, monkeypatch, tmp_path):
    """Another client than factsift's. Neither may look for credentials beyond these variables."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    files = dict.fromkeys(("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"), os.devnull)
    own = {"AWS_EC2_METADATA_DISABLED": "true", "AWS_ENDPOINT_URL": server, "XDG_CACHE_HOME": str(tmp_path)}
    for name, value in (KEYS | files | own).items():
        monkeypatch.setenv(name, value)
    s3fs.S3FileSystem.clear_instance_cache()
    store = s3fs.S3FileSystem(skip_instance_cache=True, use_listings_cache=False)
    store.makedirs("texts", exist_ok=True)
    return store


def test_a_later_call_sees_new_and_changed_files(store, pdf):
    def n_facts():
        return len(fs.align("s3://texts/weekly", FACTS, out="s3://texts/data").labels)

    store.pipe("texts/weekly/a.txt", b"Ada Quill was born in Lowmere.")
    assert n_facts() == 1
    store.pipe("texts/weekly/later/b.pdf", pdf([(72, 700, 12, "Bo Rusk was born in Ashby.")]))
    assert n_facts() == 2
    store.pipe("texts/weekly/a.txt", b"Ada Quill was never seen anywhere at all.")
    assert n_facts() == 1


def test_a_run_goes_there_and_back(store, toy_text):
    for name in "corpus", "kb":
        store.put_file(toy_text[name], f"texts/{name}")
    for _ in range(2):
        result = fs.run("s3://texts/corpus", "s3://texts/kb", out="s3://texts/run", system="mintz", top=5)
    assert len(store.cat("texts/run/facts.jsonl").splitlines()) == len(result.facts) == 5
    fs.extract("s3://texts/run", "s3://texts/corpus", top=3, out="s3://texts/new.jsonl")
    assert len(store.cat("texts/new.jsonl").splitlines()) == 3


def test_a_mistyped_bucket_is_not_made(store):
    with pytest.raises(fs.InputError, match="no bucket txets"):
        fs.align(["Ada Quill was born in Lowmere."], FACTS, out="s3://txets/data")
    assert store.ls("") == ["texts"]


@pytest.mark.parametrize("secret", [None, "wrong"])
def test_credentials_are_named_as_the_cause(store, monkeypatch, secret):
    for name in KEYS:
        monkeypatch.setenv(name, secret) if secret else monkeypatch.delenv(name)
    with pytest.raises(fs.InputError, match=r"s3://texts/weekly: the store cannot be used.*credentials"):
        fs.align("s3://texts/weekly", FACTS)
