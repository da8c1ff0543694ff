"""Grades alcon on outside data with independent graders, and fails if a figure passes its limit in floors.toml.

DATA holds contest/, scenes/, photos/, templates/ and scoring/. The graders are grade.py, grade_find.py and
check_scores.py, in a folder named tools beside it.
"""

import argparse
import importlib
import shlex
import sys
import tomllib
from pathlib import Path


def meets(got: dict[str, float], limits: dict[str, float]) -> bool:
    is_clean = got["junk"] <= limits["junk"] and got["count"] >= limits["count"]
    return round(got["score"], 1) >= limits["score"] and is_clean


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.floors", description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--alcon", type=Path, default=Path("target/release/alcon"), help="the program to grade")
    args = parser.parse_args()
    tools = args.data.resolve().parent / "tools"
    if not (tools / "grade.py").exists():
        parser.error(f"there is no {tools / 'grade.py'}; to score any labelled folder, use `make level3 DATA=folder`")
    sys.path.insert(0, str(tools))
    grade, grade_find, check_scores = map(importlib.import_module, ["grade", "grade_find", "check_scores"])
    floors = tomllib.loads(Path(__file__).with_name("floors.toml").read_text())
    alcon, outcomes = shlex.quote(str(args.alcon)), []

    def hold(holds: bool, figures: str, limits: object) -> None:
        print(f"ok     {figures}" if holds else f"FAILED {figures}; the limits are {limits}", flush=True)
        outcomes.append(holds)

    for folder, floor in floors["detect"].items():
        got = grade.grade_folder(f"{alcon} detect --format json", str(args.data / folder))
        hold(meets(got, floor), f"{folder}: {grade.describe(got)}", floor)

    clean, cases, *_ = grade_find.grade_folders(f"{alcon} find --threads 1 --format json", [args.data / "templates"])
    hold(clean >= floors["find"]["clean"], f"templates: {clean} of {cases} cases without an error", floors["find"])

    passed, checks = check_scores.check_folders(args.alcon, [args.data / "scoring"])
    hold(0 < passed == checks, f"scoring: {passed} of {checks} checks pass", "all")

    print(f"{outcomes.count(True)} passed, {outcomes.count(False)} failed")
    return int(not all(outcomes))


if __name__ == "__main__":
    sys.exit(main())
