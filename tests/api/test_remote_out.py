import json

from factsift.cli import main
from factsift.core.paths import as_path


def test_an_address_as_out_makes_no_local_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    at = f"memory://{tmp_path.name}/demo"
    assert main(["demo", "--system", "pcnn+att", "--epochs", "2", "--out", at]) == 0
    assert (as_path(at) / "facts.csv").read_text().startswith("head,")

    data, grid = f"{at}/dataset", tmp_path / "grid.json"
    fact = json.loads((as_path(at) / "facts.jsonl").read_text().splitlines()[0])
    pair = ["--head", fact["head"], "--tail", fact["tail"]]
    assert main(["attention", f"{at}/model", data, *pair, "--out", f"{at}/pair.html"]) == 0
    grid.write_text('{"epochs": [5]}')
    assert main(["tune", data, "--system", "mintz", "--grid", str(grid), "--out", f"{at}/tuned"]) == 0
    assert (as_path(at) / "pair.html").is_file()
    assert json.loads((as_path(at) / "tuned/best.json").read_text())["system"] == "mintz"
    assert not list(tmp_path.glob("memory*"))
