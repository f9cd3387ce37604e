"""An inspection for the terminal: the top of each table. `--json` has them whole."""

import textwrap
from typing import Any

lazy import polars as pl

from factsift.cli.printing import print_counts, print_figures, print_table, show
lazy from factsift.api.inspect import Inspection

_SHOWN_NAMES, _SHOWN_RELATIONS, _NAME_WIDTH = 10, 30, 40
_MARGIN, _BETWEEN = 50, 120  # characters of a sample, outside its two mentions and between them
_BAR = 30


def print_inspection(found: Inspection) -> None:
    for split in (found, *found.others):
        if found.others:
            show(f"== {split.name} ==\n")
        print_figures(split.summary)
        if split.dataset is None:
            print_table(split.relations)
            return
        print_counts(vars(split.tally), show)
        _print_relations(split.relations)
        if split is found:  # further splits are there to be compared with it
            _print_samples(split)
        _print_names(split)
        _print_bag_sizes(split.bag_sizes)
    _print_overlap(found.overlap)


def _print_relations(relations: pl.DataFrame) -> None:
    show("\nRelations: known facts, those whose pair is in the text, and their sentences")
    notes = relations["too_few"].replace_strict({True: "too few to learn well", False: None}, default=None)
    print_table(
        relations.with_columns(note=notes)
        .drop("too_few")
        .sort("matched", descending=True, maintain_order=True)
    )


def _print_samples(found: Inspection) -> None:
    commonest = {"NA", *found.relations.top_k(_SHOWN_RELATIONS, by="matched")["relation"]}
    show("Sample sentences, drawn at random: [head] and {tail}\n")
    for sample in found.samples.unique("relation", keep="first", maintain_order=True).iter_rows(named=True):
        if sample["relation"] in commonest:
            show(f"  {sample['relation']}")
            show(textwrap.fill(_marked(sample), 100, initial_indent=" " * 4, subsequent_indent=" " * 4))
    show("")


def _marked(sample: dict[str, Any]) -> str:
    text = sample["text"]
    (start, end, marks), (next_start, next_end, next_marks) = sorted(
        (sample[f"{side}_start"], sample[f"{side}_end"], marks)
        for side, marks in (("head", "[]"), ("tail", "{}"))
    )
    before, between, after = text[:start], text[end:next_start], text[max(end, next_end) :]
    parts = (
        before if len(before) <= _MARGIN else f"... {_ending(before)}",
        text[start:end].join(marks),
        between if len(between) <= _BETWEEN else f"{_beginning(between)} ... {_ending(between)}",
        text[next_start:next_end].join(next_marks),
        after if len(after) <= _MARGIN else f"{_beginning(after)} ...",
    )
    return " ".join("".join(parts).split())


def _beginning(text: str) -> str:
    return text[:_MARGIN].rsplit(" ", 1)[0]


def _ending(text: str) -> str:
    return text[-_MARGIN:].split(" ", 1)[-1]


def _print_names(found: Inspection) -> None:
    for names, heading in (
        (found.unmatched_names, "Names never found in a pair: {}. Check their spelling, or add aliases"),
        (found.frequent_names, "Suspiciously frequent names: {}. Check that each means its entity"),
    ):
        if len(names):
            count = f"{len(names):,}" + (
                f", of which {_SHOWN_NAMES} are shown" if len(names) > _SHOWN_NAMES else ""
            )
            show(heading.format(count))
            top = names.head(_SHOWN_NAMES)
            texts = [column for column in top if not column.dtype.is_numeric()]
            top = top.with_columns(text.str.replace_all(r"\s+", " ").str.head(_NAME_WIDTH) for text in texts)
            print_table(top.drop("id") if (top["id"] == top["name"]).all() else top)


def _print_bag_sizes(sizes: pl.DataFrame) -> None:
    show("Bag sizes\n")
    show(f"{'sentences':>11}  {'pairs':>9}  {'with a fact':>11}")
    most = max(sizes["pairs"], default=1)
    for smallest, largest, n_pairs, n_labelled, _ in sizes.iter_rows():
        size = f"{smallest}-{largest}" if smallest < largest else smallest
        show(f"{size:>11}  {n_pairs:>9,}  {n_labelled:>11,}  {'#' * round(_BAR * n_pairs / most)}".rstrip())
    show("")


def _print_overlap(overlap: pl.DataFrame) -> None:
    for (split, other), rows in overlap.group_by("split", "also_in", maintain_order=True):
        show(f"Overlap: what {split} shares with {other}\n")
        for what, n_shared, total in rows.select("what", "shared", "of").iter_rows():
            show(f"  {what:<9}  {n_shared:>9,} of {total:<9,}  {n_shared / max(total, 1):>6.1%}")
        show("")
