import os
import shutil
import subprocess
import sys
from pathlib import Path

import factsift

PACKAGE = Path(factsift.__file__).parent
USE_KERNELS = """
import importlib, pkgutil
import numpy as np
import factsift.systems.kernels, factsift.systems.linear.multir, factsift.systems.linear.bag_classifiers
from factsift.systems.kernels.rows import weighted_sums

for module in pkgutil.iter_modules(factsift.systems.kernels.__path__):
    importlib.import_module(f"factsift.systems.kernels.{module.name}")
print(weighted_sums(np.ones((2, 1), np.float32), np.float32([2, 3]), np.array([0, 2])).item())
"""


def run_read_only(folder, **variables):
    """A file stands where each cache folder would be made, since permissions do not stop root."""
    package = shutil.copytree(PACKAGE, folder / "factsift", ignore=shutil.ignore_patterns("__pycache__"))
    for blocked in (
        package / "systems/kernels/__pycache__",
        package / "systems/linear/__pycache__",
        folder / "home",
    ):
        blocked.touch()
    (folder / "tmp").mkdir()
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("NUMBA", "XDG"))}
    environment |= {"HOME": str(folder / "home"), "TMPDIR": str(folder / "tmp"), "PYTHONPATH": str(folder)}
    return subprocess.run(
        [sys.executable, "-c", USE_KERNELS],
        env=environment | variables,
        capture_output=True,
        text=True,
        check=False,
    )


def test_kernels_run_where_nothing_can_be_written(tmp_path):
    result = run_read_only(tmp_path)
    assert result.stdout == "5.0\n", result.stderr
    assert result.stderr.count("NUMBA_CACHE_DIR") == 1
    assert not list(tmp_path.rglob("*.nbi"))


def test_the_folder_that_the_warning_asks_for_is_used(tmp_path):
    result = run_read_only(tmp_path, NUMBA_CACHE_DIR=str(tmp_path / "cache"))
    assert (result.stdout, result.stderr) == ("5.0\n", "")
    assert list((tmp_path / "cache").rglob("rows.weighted_sums*.nbi"))


def test_only_one_module_asks_numba_for_a_cache():
    assert [path.name for path in PACKAGE.rglob("*.py") if "cache=True" in path.read_text()] == [
        "compiler.py"
    ]
