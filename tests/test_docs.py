import re
from dataclasses import fields
from pathlib import Path

from factsift.linear.settings import LinearSettings
from factsift.settings import Settings
from factsift.training.config import shipped_configs

DOCS = Path(__file__).parents[1] / "docs"


def test_the_python_example_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (example,) = re.findall(r"```python\n(.*?)```", (DOCS / "commands.md").read_text(), re.DOTALL)
    exec(example, {})
    assert "born_in" in capsys.readouterr().out.rpartition("shape:")[2]


def test_every_setting_and_shipped_config_is_documented():
    text = (DOCS / "settings.md").read_text() + (DOCS / "linear-systems.md").read_text()
    names = [
        *(field.name for kind in (Settings, LinearSettings) for field in fields(kind)),
        *shipped_configs(),
    ]
    assert [name for name in names if f"`{name}`" not in text] == []
