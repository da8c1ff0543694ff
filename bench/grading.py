"""Runs a detector on labelled pictures, and scores it with `alcon score`."""

import itertools
import json
import shutil
import statistics
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bench.process import Run, Word, run
from bench.samples import Sample


@dataclass(frozen=True)
class Grade:
    score: float
    junk: float
    count: float
    seconds: list[float]
    """The detector's own time for each picture, which leaves out decoding."""
    peak_mib: float

    @property
    def median_seconds(self) -> float:
        return statistics.median(self.seconds)


def detect_command(alcon: Path) -> list[Word]:
    return [alcon, "detect", "--format", "json"]


def grade(
    alcon: Path, command: Sequence[Word], samples: list[Sample], level: int | None = None, runs: int = 1
) -> Grade:
    return race(alcon, [command], samples, level, runs)[0]


def race(
    alcon: Path, commands: Sequence[Sequence[Word]], samples: list[Sample], level: int | None, runs: int
) -> list[Grade]:
    """Calls each `COMMAND [--level N] [--mask MASK] IMAGE`. A picture's time is its least in `runs` rounds.

    The commands take turns on each picture, so that a busy spell of the machine slows them alike.
    """
    done: list[list[list[Run]]] = [[[] for _ in samples] for _ in commands]
    for _, (index, sample) in itertools.product(range(runs), enumerate(samples)):
        options: list[Word] = ["--level", level] if level else []
        if level == 1 and sample.mask:
            options += ["--mask", sample.mask]
        for command, own in zip(commands, done, strict=True):
            own[index].append(run(*command, *options, sample.image))
    return [scored(alcon, samples, [min(tries, key=lambda it: it.json()["seconds"]) for tries in own]) for own in done]


def scored(alcon: Path, samples: list[Sample], runs: list[Run]) -> Grade:
    lines = [{**done.json(), "image": sample.image.name} for done, sample in zip(runs, samples, strict=True)]
    peak_mib = max(done.peak_mib for done in runs)
    with tempfile.TemporaryDirectory() as scratch:
        truth, results = Path(scratch, "truth"), Path(scratch, "results.jsonl")
        truth.mkdir()
        for sample in samples:
            shutil.copy(sample.truth, truth)
        results.write_text("".join(json.dumps(line) + "\n" for line in lines))
        score = json.loads(run(alcon, "score", truth, results, "--metric", "alcon", "--format", "json").output)
    seconds = [line["seconds"] for line in lines]
    return Grade(score["value"], score["summary"]["junk"], score["summary"]["count"], seconds, peak_mib)
