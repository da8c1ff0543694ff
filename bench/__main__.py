"""Times alcon beside its peers, and prints Markdown tables with the scores next to the ratios.

Every input is generated, unless an option gives a folder in its place.
"""

import argparse
import os
import platform
import shlex
import sys
import tempfile
from pathlib import Path

from bench import commands, counting, detection, formats, libraries, pose, scoring, search
from bench.workbench import Workbench

TABLES = {
    "detect": detection.against_peer,
    "growth": detection.growth,
    "find": search.against_yardstick,
    "threads": search.on_two_threads,
    "pose": pose.errors,
    "kinds": counting.same_kinds,
    "crops": counting.crops_then_find,
    "score": scoring.against_peers,
    "formats": formats.readers_and_writers,
    "pairing": formats.alcon_pairing,
    "commands": commands.start_to_exit,
    "libraries": libraries.overhead,
}
FOLDERS = {
    "level1": "labelled level 1 pictures, with masks",
    "level2": "labelled level 2 pictures",
    "level3": "labelled level 3 pictures",
    "photos": "labelled photographs",
    "scale": "two labelled pictures: 1 megapixel with 30 objects, and 10 with 300",
    "templates": "search cases: NAME.*, NAME_template.* and NAME_poses.txt",
    "coco": "truth.json and results.json",
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=TABLES, default=list(TABLES), help="the tables to print")
    parser.add_argument("--alcon", type=Path, default=Path("target/release/alcon"), help="the program to time")
    parser.add_argument(
        "--peer",
        type=shlex.split,
        default=[sys.executable, str(Path(__file__).with_name("opencv_peer.py"))],
        metavar="COMMAND",
        help="called as COMMAND [--level N] [--mask MASK] IMAGE; prints detect's JSON (default: bench/opencv_peer.py)",
    )
    parser.add_argument("--seed", type=int, default=2009, help="of the generated inputs (default: %(default)s)")
    parser.add_argument("--scenes", type=int, default=10, help="generated scenes a level (default: %(default)s)")
    parser.add_argument("--runs", type=int, default=3, help="a time is the least of so many (default: %(default)s)")
    for name, contents in FOLDERS.items():
        parser.add_argument(f"--{name}", type=Path, metavar="DIR", help=contents)
    args = parser.parse_args()
    folders = {name: folder for name in FOLDERS if (folder := getattr(args, name))}
    for folder in folders.values():
        if not folder.is_dir():
            parser.error(f"there is no folder {folder}")
    if min(args.runs, args.scenes) < 1:
        parser.error("--runs and --scenes must be at least 1")

    print(f"{processor()}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f} at the start")
    with tempfile.TemporaryDirectory(prefix="alcon-bench-") as scratch:
        bench = Workbench(args.alcon.resolve(), args.peer, Path(scratch), args.seed, args.scenes, args.runs, folders)
        for name in dict.fromkeys(args.only):
            TABLES[name](bench)


def processor() -> str:
    details = Path("/proc/cpuinfo")
    lines = details.read_text().splitlines() if details.exists() else []
    return next((line.partition(": ")[2] for line in lines if line.startswith("model name")), platform.machine())


if __name__ == "__main__":
    main()
