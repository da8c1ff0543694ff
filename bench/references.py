"""Checks alcon against what the original programs wrote.

DATA holds alcon-scores/cases.jsonl, with the contest evaluator's scores, and in scoring/padilla and
scoring/epoch-sweep the inputs and outputs of pascalvoc.py.
"""

import argparse
import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from bench.process import run

Check = tuple[str, bool]


def alcon_cases(alcon: Path, data: Path, scratch: Path) -> Iterator[Check]:
    cases = [json.loads(line) for line in (data / "alcon-scores/cases.jsonl").read_text().splitlines()]
    for side in ["truth", "results"]:
        (scratch / side).mkdir()
        for number, case in enumerate(cases):
            lines = [str(len(case[side])), *(" ".join(map(str, row)) for row in case[side])]
            (scratch / side / f"{number}.txt").write_text("\n".join(lines))
    for metric in ["alcon", "alcon-kit"]:
        score = run(alcon, "score", scratch / "truth", scratch / "results", "--metric", metric, "--format", "json")
        values = {image["image"]: image["value"] for image in score.json()["images"]}
        for number, case in enumerate(cases):
            # The cases have six decimals.
            yield f"{metric}, case {number}", abs(values[str(number)] - case[metric]) < 1e-6


def same_results(expected: Path, got: Path) -> Check:
    """The second line names the program."""
    first, second = (path.read_bytes().split(b"\n") for path in [expected, got])
    return expected.name, first[:1] + first[2:] == second[:1] + second[2:]


def pascalvoc(alcon: Path, data: Path, scratch: Path) -> Iterator[Check]:
    case = data / "scoring/padilla"
    for suffix, unit in [("", "abs"), ("_rel", "rel")]:
        folders = ["-gt", str(case / f"groundtruths{suffix}"), "-det", str(case / f"detections{suffix}")]
        units = ["-gtcoords", unit, "-detcoords", unit, "-imgsize", "200,200"]
        done = run(alcon, "pascalvoc", *folders, *units, "-t", "0.3", "-sp", scratch / unit, "-np")
        yield f"pascalvoc's lines, {unit}", done.output == "AP: 24.57% (person)\nmAP: 24.57%\n"
        yield same_results(case / "expected-results-iou0.3.txt", scratch / unit / "results.txt")


def sweep(alcon: Path, data: Path, scratch: Path) -> Iterator[Check]:
    case = data / "scoring/epoch-sweep"
    run(alcon, "sweep", case / "map", "-o", scratch)
    yield "map.csv", (scratch / "map.csv").read_bytes() == (case / "expected-output/map.csv").read_bytes()
    for weight in sorted((case / "map").iterdir()):
        yield same_results(
            case / f"expected-output/{weight.name}-results.txt", scratch / weight.name / "result/results.txt"
        )


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.references", description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--alcon", type=Path, default=Path("target/release/alcon"), help="the program to check")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        checks = [
            check for part in [alcon_cases, pascalvoc, sweep] for check in part(args.alcon, args.data, Path(scratch))
        ]
    failed = [name for name, holds in checks if not holds]
    print(
        *(f"FAILED {name}" for name in failed),
        f"{len(checks) - len(failed)} of {len(checks)} references are reproduced",
        sep="\n",
    )
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
