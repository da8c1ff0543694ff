"""Runs a detector on labelled pictures, and scores it with `alcon score`."""

import json
import shutil
import statistics
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bench.process import Word, run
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
    """Calls `COMMAND [--level N] [--mask MASK] IMAGE`. A picture's time is its least in `runs` runs."""
    lines, peak_mib = [], 0.0
    for sample in samples:
        options: list[Word] = ["--level", level] if level else []
        if level == 1 and sample.mask:
            options += ["--mask", sample.mask]
        done = min((run(*command, *options, sample.image) for _ in range(runs)), key=lambda it: it.json()["seconds"])
        lines.append({**done.json(), "image": sample.image.name})
        peak_mib = max(peak_mib, done.peak_mib)
    with tempfile.TemporaryDirectory() as scratch:
        truth, results = Path(scratch, "truth"), Path(scratch, "results.jsonl")
        truth.mkdir()
        for sample in samples:
            shutil.copy(sample.truth, truth)
        results.write_text("".join(json.dumps(line) + "\n" for line in lines))
        score = json.loads(run(alcon, "score", truth, results, "--metric", "alcon", "--format", "json").output)
    seconds = [line["seconds"] for line in lines]
    return Grade(score["value"], score["summary"]["junk"], score["summary"]["count"], seconds, peak_mib)
