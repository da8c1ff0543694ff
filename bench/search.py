"""`alcon find` on one thread, against a yardstick: one call of OpenCV's `matchTemplate` at one angle."""

import math
import statistics
import timeit
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from bench.process import Word, run
from bench.samples import pictures_by_stem, read_picture
from bench.table import duration, print_header, print_row, verdict
from bench.workbench import Workbench

LARGE_PIXELS = 2_000_000


@dataclass(frozen=True)
class Case:
    template: Path
    image: Path
    centers: list[list[float]]


def cases_in(folder: Path) -> list[Case]:
    """Each is NAME.*, NAME_template.* and NAME_poses.txt, whose rows begin with a copy's centre."""
    pictures, poses = pictures_by_stem(folder), sorted(folder.glob("*_poses.txt"))
    centers = {path.name.removesuffix("_poses.txt"): np.loadtxt(path, ndmin=2)[:, :2].tolist() for path in poses}
    return [Case(pictures[f"{name}_template"], pictures[name], centers[name]) for name in centers]


def generated_cases(bench: Workbench, name: str = "search", *size: Word) -> list[Case]:
    templates = bench.scratch / f"{name}-templates"
    options: list[Word] = ["--level", 2, "--family", "card,coin,cutout,plain,thin,part", "--ground", "wood,white"]
    cases = []
    for record in bench.generate_records(name, *options, *size, "--count", 6, "--templates", templates):
        image, centers = Path(record["image"]), [it["center"] for it in record["objects"] if it["label"] == 0]
        cases.append(Case(templates / image.stem / "0.png", image, centers))
    return cases


def time_case(bench: Workbench, case: Case) -> tuple[float, float]:
    """Prints a row, and gives the search and the search with preparation, in yardsticks."""
    template, image = (read_picture(path, cv2.IMREAD_GRAYSCALE) for path in (case.template, case.image))
    cv2.setNumThreads(1)
    yardstick = min(timeit.repeat(lambda: cv2.matchTemplate(image, template, cv2.TM_CCOEFF_NORMED), number=1))
    command: list[Word] = [bench.alcon, "find", "--threads", 1, "--format", "json", case.template, case.image]
    records = [run(*command).json() for _ in range(5)]
    search = min(record["seconds"] for record in records)
    whole = min(record["seconds"] + record["prepare_seconds"] for record in records)

    hits, reach = [hit["center"] for hit in records[0]["objects"]], max(4, 0.1 * min(template.shape))
    found = sum(any(math.dist(center, hit) <= reach for hit in hits) for center in case.centers)
    ratios = search / yardstick, whole / yardstick
    tally = f"{found} of {len(case.centers)}", str(len(hits) - found)
    print_row(case.image.stem, duration(search), duration(yardstick), *(f"{it:.2f}" for it in ratios), *tally)
    return ratios


def large_cases(bench: Workbench) -> list[Case]:
    if "templates" not in bench.folders:
        return generated_cases(bench, "search-large", "--size", "2400x1800", "--copies", 12, "--object-size", 200)
    cases = cases_in(bench.folders["templates"])
    return [case for case in cases if math.prod(read_picture(case.image).shape[:2]) >= LARGE_PIXELS]


def on_two_threads(bench: Workbench) -> None:
    """The two take turns, so that a busy spell of the machine hits both."""
    print_header("large case", "one thread", "two threads", "times as fast")
    for case in large_cases(bench):
        command: list[Word] = [bench.alcon, "find", "--format", "json", case.template, case.image, "--threads"]
        rounds = [[run(*command, threads).json()["seconds"] for threads in (1, 2)] for _ in range(5 * bench.runs)]
        one, two = map(min, zip(*rounds, strict=True))
        outcome = verdict(f"{one / two:.2f}, target 1.6", one >= 1.6 * two)
        print_row(case.image.stem, duration(one), duration(two), outcome)


def against_yardstick(bench: Workbench) -> None:
    cases = cases_in(bench.folders["templates"]) if "templates" in bench.folders else generated_cases(bench)
    print_header("case", "search", "yardstick", "ratio", "with preparation", "found", "other hits")
    means = map(statistics.geometric_mean, zip(*(time_case(bench, case) for case in cases), strict=True))
    outcomes = [
        verdict(f"{mean:.2f}, target {most}", mean <= most) for mean, most in zip(means, (0.7, 1.4), strict=True)
    ]
    print_row("geometric mean", "", "", *outcomes, "", "")
