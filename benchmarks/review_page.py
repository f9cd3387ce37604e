"""How long the review page takes to open, to show a search and to show a verdict, in Chromium.

python benchmarks/review_page.py RUN

RUN is a copy of a run's folder, since it gets verdicts.
CPU time is that of the browser and the server together.
"""

import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial

import polars as pl
import psutil
from playwright.sync_api import Page, sync_playwright

# Each resolves once the next frame has been drawn.
PAINTED = "await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));"
SEARCH = f"""async (text) => {{
  const box = document.querySelector("[data-view=facts] [name=search]");
  box.value = text;
  box.dispatchEvent(new Event("input", {{ bubbles: true }}));
  {PAINTED}
}}"""
JUDGE = f"""async (row) => {{
  const button = document.querySelectorAll("[data-view=facts] li [aria-pressed=false]")[2 * row];
  await new Promise((done) => {{
    new MutationObserver(done).observe(button, {{ attributes: true }});
    button.click();
  }});
  {PAINTED}
}}"""
OPENED = f"""async () => {{
  while (!document.querySelector("[data-view=facts] li")) await new Promise((done) => setTimeout(done, 20));
  {PAINTED}
}}"""


def measure(page: Page, server: psutil.Process, address: str, names: list[str]) -> None:
    def cpu() -> float:
        browser = [each for each in psutil.Process().children(recursive=True) if "chrom" in each.name()]
        return sum(sum(each.cpu_times()[:2]) for each in [server, *browser])

    def report(label: str, steps: list[Callable[[], object]], pause: int) -> None:
        walls, cpus = [], []
        for step in steps:
            before, start = cpu(), time.perf_counter()
            step()
            walls.append(time.perf_counter() - start)
            cpus.append(cpu() - before)
            page.wait_for_timeout(pause)
        figures = (f"median {statistics.median(own):.3f} s, most {max(own):.3f} s" for own in (walls, cpus))
        print("{}: {}. CPU: {}".format(label, *figures), flush=True)

    page.goto(address)
    page.evaluate(OPENED)
    report("Opening", [lambda: (page.reload(), page.evaluate(OPENED))] * 3, 5000)
    typed = [name[:n] for name in names for n in range(1, min(len(name), 8) + 1)]
    report("A search", [partial(page.evaluate, SEARCH, text) for text in [*typed, ""]], 100)
    report("A verdict", [partial(page.evaluate, JUDGE, row % 5) for row in range(15)], 1000)


def main(run: str) -> None:
    names = pl.read_csv(f"{run}/facts.csv", columns=["head_name"], infer_schema=False)["head_name"]
    print(f"{len(names):,} facts")
    command = [sys.executable, "-m", "factsift", "review", run, "--no-browser"]
    with psutil.Popen(command, stdout=subprocess.PIPE, text=True) as server, sync_playwright() as driver:
        try:
            page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            measure(page, server, server.stdout.readline().strip(), names.sample(3, seed=0).to_list())
        finally:
            server.terminate()


if __name__ == "__main__":
    main(*sys.argv[1:])
