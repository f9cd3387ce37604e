"""The commands that take verdicts, and turn them into precision."""

from collections.abc import Mapping
from typing import Annotated, Any

from cyclopts import Parameter

import factsift as fs
from factsift.cli.printing import say, show
from factsift.core.paths import as_path

RunFolder = Annotated[str, Parameter(help="The folder that `run` wrote.")]


def review(
    run: RunFolder,
    /,
    *,
    port: Annotated[int | None, Parameter(help="Default: any free one.")] = None,
    no_browser: Annotated[bool, Parameter(help="Only print the page's address.")] = False,
) -> None:
    """Judge a run's facts on a page that only this machine can open."""
    fs.review(run, port=port, no_browser=no_browser)


def calibrate(
    run: RunFolder,
    /,
    *,
    verdicts: Annotated[
        str | None,
        Parameter(help="A table of verdicts to add to those of the page and of review.csv."),
    ] = None,
    precision: Annotated[
        float | None, Parameter(help="Export the longest list with this precision, such as 0.9.")
    ] = None,
    out: Annotated[
        str | None, Parameter(help="The file for that list. Default: facts-0.9.csv in the run's folder.")
    ] = None,
    encoding: Annotated[str, Parameter(alias="--table-encoding", help="That of the review file.")] = "utf-8",
) -> None:
    """Estimate from your verdicts how far down the list you can trust."""
    result = fs.calibrate(run, verdicts, precision=precision, out=out, encoding=encoding)
    metrics = result.metrics
    for kind, subject in ("facts", "new facts"), ("doubts", "known facts"):
        _print_counts(metrics["reviewed"][kind], subject)
    if "reviewed_precision" in metrics:
        show("Precision, with a 90% interval:")
        for n, share in metrics["reviewed_precision"].items():
            show(f"  top {int(n):>7,}  {_share(share)}")
    if "unstated" in metrics:
        show(f"Known facts that none of their sentences states: {_share(metrics['unstated'])}")
    if export := metrics.get("export"):
        _print_export(export, out or str(as_path(run) / export["file"]))
    say(f"Updated {run}: facts.csv, facts.jsonl, metrics.json, report.html, accepted.csv")
    if result.filled_sheet:
        say(f"Wrote {result.filled_sheet}: your sheet, with the accepted facts filled in")


def _print_counts(counts: dict[str, int], subject: str) -> None:
    if reached := [f"{counts[kind]} {kind}" for kind in ("yes", "no", "unsure", "skipped") if counts[kind]]:
        say(f"Verdicts on drawn {subject}: {', '.join(reached)}")
    if n_open := counts["unsure"] + counts["skipped"]:
        say(f"The intervals allow for either answer to the {n_open} that have no yes or no.")
    if reached and counts["not_reached"]:
        say(f"Answer the other {counts['not_reached']} for narrower intervals.")
    if counts["picked"]:
        say(f"Left out, so as not to bias the estimate: {counts['picked']:,} {subject} that you picked")


def _print_export(export: Mapping[str, Any], file: str) -> None:
    if export["top"]:
        show(f"The top {export['top']:,} meet a precision of {export['precision']:g}: {_share(export)}")
        say(f"Wrote {file}: the {export['facts']:,} of them that you did not reject")
    else:
        show(f"No list meets a precision of {export['precision']:g}, so {file} has no facts.")


def _share(share: Mapping[str, float]) -> str:
    return f"{share['estimate']:.0%} ({share['low']:.0%} to {share['high']:.0%})"
