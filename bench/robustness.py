"""Grades turned, mirrored, rescaled, re-exposed and recompressed copies of a labelled folder.

The exit status is 1 if a change costs more than --max-loss points.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from bench.grading import detect_command, grade
from bench.samples import Change, expose, labelled, mirror, recompress, rescale, turn
from bench.table import duration, print_header, print_row

CHANGES: dict[str, Change] = {
    "turned by 90°": turn,
    "mirrored": mirror,
    "rescaled by 0.6": rescale(0.6),
    "rescaled by 3": rescale(3),
    "one stop darker": expose(-1),
    "half a stop brighter": expose(0.5),
    "JPEG quality 60": recompress(60),
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.robustness", description=__doc__)
    parser.add_argument("folder", type=Path, help="pictures, each with its STEM_groundtruth.txt")
    parser.add_argument("--alcon", type=Path, default=Path("target/release/alcon"), help="the program to grade")
    parser.add_argument("--max-loss", type=float, default=3, metavar="POINTS", help="default: %(default)s")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the changed copies here")
    args = parser.parse_args()

    samples, command = labelled(args.folder), detect_command(args.alcon)
    grades = {"unchanged": grade(args.alcon, command, samples)}
    for name, change in CHANGES.items():
        with tempfile.TemporaryDirectory() as scratch:
            folder = (args.keep or Path(scratch)) / change_folder(name)
            copies = [sample.changed(change, folder / f"{sample.image.stem}.ppm") for sample in samples]
            grades[name] = grade(args.alcon, command, copies)

    print_header("copies", "score", "change", "junk", "count", "median time")
    gains = [result.score - grades["unchanged"].score for result in grades.values()]
    for (name, result), gain in zip(grades.items(), gains, strict=True):
        shares = f"{result.junk:.1%}", f"{result.count:.0%}"
        print_row(name, f"{result.score:.1f}", f"{gain:+.1f}", *shares, duration(result.median_seconds))
    return int(min(gains) < -args.max_loss)


def change_folder(name: str) -> str:
    return name.replace(" ", "-").rstrip("°")


if __name__ == "__main__":
    sys.exit(main())
