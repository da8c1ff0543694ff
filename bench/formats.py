"""Every reader, writer and metric on the COCO-sized job, and the ALCON pairing on large images."""

import json
import random
from pathlib import Path

from bench import layouts
from bench.process import Word, fastest
from bench.scoring import coco_job
from bench.table import duration, print_header, print_row, verdict
from bench.workbench import Workbench

WRITTEN = {
    "coco": "coco.json",
    "voc": "voc",
    "yolo": "yolo",
    "text": "text",
    "csv": "plain.csv",
    "signate": "signate.tsv",
    "alcon": "alcon",
}


def readers_and_writers(bench: Workbench) -> None:
    """The detections are converted to each format, and each is then scored against the COCO truth."""
    truth, results = coco_job(bench)
    folder = bench.scratch / "formats"
    folder.mkdir()
    document = json.loads(truth.read_text()) | {"annotations": json.loads(results.read_text())}
    whole = folder / "whole.json"
    whole.write_text(json.dumps(document))
    sides = {name: (folder / name, write) for name, write in layouts.WRITERS.items()}
    pictures = layouts.by_picture(document)
    for path, write in sides.values():
        write(pictures, path)
    del document, pictures

    print_header("format", "convert from COCO", "read and score", "peak memory of that", "metric", "value")
    for name in [*WRITTEN, *sides]:
        path, written = folder / WRITTEN.get(name, name), ""
        if name in WRITTEN:
            written = duration(fastest(bench.runs, bench.alcon, "convert", whole, "--to", name, "-o", path).seconds)
        # These two hold no classes to compare, and ALCON's no confidences either.
        metric = {"signate": "signate", "alcon": "pixel", "alcon-results": "alcon", "detect.jsonl": "alcon"}.get(
            name, "voc"
        )
        done = fastest(bench.runs, bench.alcon, "score", truth, path, "--metric", metric)
        value = done.output.splitlines()[-1].split(": ")[1].split()[0]
        print_row(name, written, duration(done.seconds), f"{done.peak_mib:.0f} MiB", metric, value)


def alcon_pairing(bench: Workbench) -> None:
    rng = random.Random(bench.seed)

    def write(path: Path, count: int, spacing: int, jitter: int, flag: bool) -> Word:
        lines = [str(count)]
        for n in range(count):
            x, y = 20 + spacing * (n % 100), 20 + spacing * (n // 100)
            corners = [corner + rng.randint(-jitter, jitter) for corner in (x, y, x + 100, y + 100)]
            lines.append(" ".join(map(str, [*corners, n % 5, *([int(n < 5)] if flag else [])])))
        path.write_text("\n".join(lines))
        return path

    print_header("boxes a side, in one image", "files to score", "peak memory", "")
    cases = [
        ("5,000 apart", 5000, 110, 5),
        ("5,000 overlapping", 5000, 10, 5),
        ("10,000 identical", 10000, 0, 0),
        ("10,000 within 5 px of one spot", 10000, 0, 5),
    ]
    for name, count, spacing, jitter in cases:
        files = [
            write(bench.scratch / f"{side}.txt", count, spacing, jitter, side == "results")
            for side in ["truth", "results"]
        ]
        done = fastest(bench.runs, bench.alcon, "score", *files)
        outcome = verdict("target 1 s", done.seconds < 1) if count == 5000 else ""
        print_row(name, duration(done.seconds), f"{done.peak_mib:.0f} MiB", outcome)
