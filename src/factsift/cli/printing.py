"""What the commands print: results on standard output, counts and remarks on standard error."""

import re
import shlex
import sys
import textwrap
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

lazy import polars as pl

from factsift.core.devices import is_leader
lazy from factsift.api.model import Model
lazy from factsift.api.saved_run import Run
lazy from factsift.formats.passages import as_passages
lazy from factsift.reviewing.metrics import RelationFigures
lazy from factsift.systems.attention import AttentionView

SHOWN_FACTS, SHOWN_ALIKE, SHOWN_WORDS, EXCERPT, SHOWN_RELATIONS = 8, 3, 5, 170, 30

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")  # in users' text, these would command the terminal
_LABELS = {"max_f1": "max_f1 (best over all thresholds)"}


def show(text: str) -> None:
    print(_CONTROL.sub(" ", text))


def say(text: str) -> None:
    sys.stdout.flush()
    print(_CONTROL.sub(" ", text), file=sys.stderr)


def print_run(result: Run, out: Path | None) -> None:
    metrics = result.metrics
    if "notice" in metrics:
        show(metrics["notice"])
    print_counts(metrics)
    if dev := metrics["dev"]:
        show(f"Dev, the known facts ranked by models that did not train on them: {_headline(dev)}")
        show("A true new fact counts as an error there, so these figures understate the precision.")
    if metrics["checker"]:
        _print_labels(metrics["relations"])
    print_facts(result.facts)
    print_advice(result.advice)
    if "hidden_facts" in metrics:
        show(
            f"The list has {metrics['hidden_facts_found']} of the {metrics['hidden_facts']} held-back facts."
        )
    if out and is_leader():
        sheet = metrics["review"]["file"]
        lists = ", ".join(name for name in ("facts.csv", "facts.jsonl", "facts.nt") if (out / name).exists())
        say(f"Wrote {out}: {lists}, report.html, doubts.csv, schema.csv, {sheet}, model/ and more")
        if (number := metrics["run_number"]) > 1:
            n_new = (result.facts["first_run"] == number).sum()
            say(f"This is run {number} into the folder, and the first to list {n_new:,} of these facts.")
        if result.learned:
            say("The facts that you accepted count as known, and are not listed. accepted.csv has them.")
        if len(result.facts):
            say(f"To judge them, and learn how far down to trust: factsift review {shlex.quote(str(out))}")


def _print_labels(relations: list[RelationFigures]) -> None:
    """Where each relation's labels came from."""
    titles = {"matched": "known in text", "taught": "taught", "verdicts": "verdicts", "new": "new"}
    table = pl.DataFrame(relations).select("relation", *titles, pl.col("would_help").replace("", None))
    print_table(table.rename(titles | {"would_help": "would help"}).head(SHOWN_RELATIONS))
    if len(table) > SHOWN_RELATIONS:
        show(f"metrics.json has {len(table) - SHOWN_RELATIONS:,} more relations.")


def print_training(model: Model) -> None:
    training = model.training
    print_counts(training)
    for number, epoch in enumerate(training["epochs"], 1):
        auc = "" if epoch["dev_auc"] is None else f", dev AUC {epoch['dev_auc']:.3f}"
        say(
            f"Epoch {number}: {epoch['n_rows']:,} rows in {epoch['seconds']:.1f} s, "
            f"loss {epoch['loss']:.4f}{auc}"
        )
    if training["dev"]:
        show(f"{model.system} on dev: {_headline(training['dev'])}")


def print_counts(tally: Mapping[str, Any], write: Callable[[str], None] = say) -> None:
    if tally["counts"]:
        write("Counts: " + ", ".join(f"{what} {n:,}" for what, n in tally["counts"].items()))
    for reason, n in tally["dropped"].items():
        examples = "; ".join(_shortened(example, 40) for example in tally.get("examples", {}).get(reason, []))
        write(f"Dropped {n:,}: {reason}" + (f" ({examples})" if examples else ""))


def print_advice(advice: list[str]) -> None:
    for line in advice:
        say(line)


def print_facts(facts: pl.DataFrame) -> None:
    if facts.is_empty():
        show("No new facts.")
        return
    show(f"\n{len(facts):,} new facts. The best, with at most {SHOWN_ALIKE} of a relation:\n")
    facts = as_passages(facts)
    first_of_sentence = facts["evidence"].list.first().struct["text"].is_first_distinct()
    varied = (
        facts.filter(first_of_sentence).with_row_index().group_by("relation").head(SHOWN_ALIKE).sort("index")
    )
    for fact in varied.head(SHOWN_FACTS).iter_rows(named=True):
        evidence = fact["evidence"][0]
        end = max(evidence["head_end"], evidence["tail_end"])
        start = max(0, min(evidence["head_start"], evidence["tail_start"], end + 20 - EXCERPT))
        excerpt = ("... " if start else "") + _shortened(
            evidence["text"][start:], max(EXCERPT, end + 20 - start)
        )
        mark = "  (unchecked)" if fact["stated"] is None else ""
        mark += f"  (conflicts with {fact['conflict']})" if fact["conflict"] else ""
        show(f"  {fact['score']:.3f}  {fact['head_name']}  --{fact['relation']}->  {fact['tail_name']}{mark}")
        show(textwrap.fill(excerpt, 100, initial_indent=" " * 9, subsequent_indent=" " * 9))
    show("")


def print_check(facts: pl.DataFrame) -> None:
    stated = facts["stated"].drop_nulls()
    n_stated, n_open = (stated > 0.5).sum(), len(facts) - len(stated)
    show(f"Stated: {n_stated:,}. Not stated: {len(stated) - n_stated:,}. Unchecked: {n_open:,}.")


def print_figures(figures: Mapping[str, Any]) -> None:
    shown = {_LABELS.get(name, name): value for name, value in figures.items() if value not in (None, [])}
    for name, value in shown.items():
        show(f"{name:<{max(map(len, shown))}}  {_cell(value)}")


def print_table(table: pl.DataFrame) -> None:
    columns = [[column.name, *map(_cell, column)] for column in table if column.null_count() < len(column)]
    widths = [max(map(len, column)) for column in columns]
    show("")
    for row in zip(*columns, strict=True):
        show("  ".join(map(str.ljust, row, widths, strict=False)).rstrip())
    show("")


def print_attention(view: AttentionView) -> None:
    show(f"{view.head_name}  --{view.relation}->  {view.tail_name}")
    for sentence in view.sentences:
        weight = "" if sentence.weight is None else f"weight {sentence.weight:.3f}, "
        show(f"\n  {weight}score {sentence.score:.3f}: {' '.join(sentence.tokens)}")
        if sentence.word_weights:
            heaviest = sorted(zip(sentence.word_weights, sentence.tokens, strict=True), reverse=True)
            show("    words: " + ", ".join(f"{word} {share:.2f}" for share, word in heaviest[:SHOWN_WORDS]))
    if view.superbag:
        show("\nSuperbag:")
        for bag in view.superbag:
            show(
                f"  weight {bag.weight:.3f}: {bag.head_name}, {bag.tail_name}: "
                + _shortened(bag.sentence, EXCERPT)
            )


def _headline(figures: Mapping[str, Any]) -> str:
    return ", ".join(
        f"{name.upper()} {figures[name]:.3f}" for name in ("auc", "p@100", "f1") if name in figures
    )


def _shortened(text: str, length: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= length else f"{text[:length].rstrip()} ..."


def _cell(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(value)
    return "" if value is None else f"{value:.4g}" if isinstance(value, float) else str(value)
