"""`python -m factsift`."""

from factsift.cli import run_as_program

raise SystemExit(run_as_program())
