"""Counting across pictures: the labels of `detect --same-kinds`, and the counts that `find` gives from its crops."""

import json
import tomllib
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from bench.grading import detect_command
from bench.process import Word, run
from bench.samples import Boxes, Sample, labelled
from bench.table import print_header, print_row, verdict
from bench.workbench import Workbench

LEAST_IOU = 0.5
# Within a pool, one picture may be 1.5 times as large as another.
POOL_SCALES = "0.65:1.55"


def records(*command: Word) -> list[Any]:
    return [json.loads(line) for line in run(*command).output.splitlines()]


def ious(some: Boxes, others: Boxes) -> Boxes:
    """Of boxes given by their first and last pixel."""
    sides = np.minimum(some[:, None, 2:], others[:, 2:]) - np.maximum(some[:, None, :2], others[:, :2]) + 1
    shared = sides.clip(0).prod(axis=2)
    areas = [(boxes[:, 2:] - boxes[:, :2] + 1).prod(axis=1) for boxes in (some, others)]
    return np.asarray(shared / (areas[0][:, None] + areas[1] - shared))


def label_pairs(sample: Sample, record: Any) -> list[tuple[int, int]]:
    """The true and the reported label of each object that was found."""
    truth, objects = sample.rows(), record["objects"]
    overlaps = ious(truth[:, :4], np.array([found["box"] for found in objects], float).reshape(-1, 4))
    pairs = zip(*linear_sum_assignment(-overlaps), strict=True)
    return [(int(truth[row, 4]), objects[at]["label"]) for row, at in pairs if overlaps[row, at] >= LEAST_IOU]


def agreeing(pairs: list[tuple[str, int]]) -> int:
    """How many have the right label, once each kind is given a label of its own."""
    tally = Counter(pairs)
    kinds, labels = {kind for kind, _ in tally}, {label for _, label in tally}
    table = np.array([[tally[kind, label] for label in labels] for kind in kinds], ndmin=2)
    return int(table[linear_sum_assignment(-table)].sum())


def print_labels(bench: Workbench, name: str, samples: list[Sample], kinds: dict[str, list[str]], least: float) -> None:
    """`kinds` names the labels of each picture. Without it, the labels are the same in all."""
    found = records(*detect_command(bench.alcon), "--same-kinds", *(sample.image for sample in samples))
    pairs = [
        (kinds[sample.image.stem][true] if kinds else str(true), label)
        for sample, record in zip(samples, found, strict=True)
        for true, label in label_pairs(sample, record)
    ]
    right, junk = agreeing(pairs), sum(len(record["objects"]) for record in found) - len(pairs)
    outcome = verdict(f"{least:.0%}", right >= least * len(pairs))
    print_row(name, f"{right} of {len(pairs)}, {right / max(len(pairs), 1):.1%}", outcome, str(junk))


def pools(bench: Workbench, kinds: int, pictures: int) -> dict[int, Path]:
    """A folder for each seed."""
    options: list[Word] = ["--level", 2, "--pool", kinds, "--count", pictures]
    seeds = range(bench.seed, bench.seed + max(bench.scenes // 2, 1))
    return {seed: bench.generate(f"pool{kinds}-{seed}", *options, seed=seed) for seed in seeds}


def same_kinds(bench: Workbench) -> None:
    print_header("`--same-kinds` on", "right labels", "target", "boxes on no object")
    for seed, folder in pools(bench, kinds=8, pictures=20).items():
        print_labels(bench, f"20 pictures from a pool of 8, seed {seed}", labelled(folder), {}, 0.97)
    photos = labelled(bench.folders["photos"]) if "photos" in bench.folders else []
    for name, kinds in tomllib.loads(Path(__file__).with_name("kinds.toml").read_text(encoding="utf-8")).items():
        if samples := [sample for sample in photos if sample.image.stem in kinds]:
            print_labels(bench, f"{len(samples)} photographs of {name}", samples, kinds, 0.9)


def reproduced(bench: Workbench, pictures: Path, *find_options: Word) -> list[bool]:
    """For each picture, whether `find` counts as many of each kind as the `detect` that cut the templates."""
    crops = bench.scratch / "crops" / pictures.name
    detected = records(*detect_command(bench.alcon), "--same-kinds", "--crops", crops, pictures)
    found = records(bench.alcon, "find", "--format", "json", *find_options, crops, pictures)
    return [
        Counter(f"kind-{it['label']}" for it in first["objects"]) == Counter(it["name"] for it in second["objects"])
        for first, second in zip(detected, found, strict=True)
    ]


def crops_then_find(bench: Workbench) -> None:
    print_header("`detect --crops`, then `find`, on", "pictures with the same counts", "target")
    routes = {
        "each level 2 scene": [reproduced(bench, sample.image) for sample in bench.level(2)],
        f"stocks of 5 pictures from a pool of 4, with `--scale {POOL_SCALES}`": [
            reproduced(bench, folder, "--scale", POOL_SCALES) for folder in pools(bench, kinds=4, pictures=5).values()
        ],
    }
    for name, runs in routes.items():
        outcomes = [outcome for pictures in runs for outcome in pictures]
        print_row(name, f"{sum(outcomes)} of {len(outcomes)}", verdict("all", *outcomes))
