"""Checks that `alcon score --metric coco` agrees with pycocotools to 1e-9 on seeded random jobs.

The jobs are small and awkward: tied confidences and overlaps, crowds, areas on the ends of the size bands, boxes
without area, images and classes that one side lacks, and more detections than the cap.
"""

import argparse
import contextlib
import importlib
import io
import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

NAMES = ["AP", "AP50", "AP75", "APs", "APm", "APl", "AR1", "AR10", "AR100", "ARs", "ARm", "ARl"]
TOLERANCE = 1e-9

Json = dict[str, Any]


def random_job(rng: random.Random) -> tuple[Json, list[Json]]:
    images, classes = rng.sample(range(500), rng.randint(1, 5)), rng.sample(range(50), rng.randint(1, 3))
    # A coarse grid makes overlaps tie and fall on thresholds; a step of 0.1 does so up to rounding.
    step, levels = rng.choice([8, 8, 1, 0.1, 0.01]), rng.choice([1, 4, 10**6])

    def snapped(numbers: list[float]) -> list[float]:
        return [round(round(max(number, 0) / step) * step, 2) for number in numbers]

    def anywhere() -> Json:
        sides = [rng.choice([32, 96, rng.uniform(0, 40), rng.uniform(20, 140)]) for _ in "wh"]
        box = snapped([rng.uniform(0, 60), rng.uniform(0, 60), *sides])
        return {"image_id": rng.choice(images), "category_id": rng.choice(classes), "bbox": box}

    def near(truth: Json) -> Json:
        blur = rng.choice([0, 0.03, 0.15]) * max(truth["bbox"][2:])
        box = snapped([number + rng.gauss(0, blur) for number in truth["bbox"]])
        return {"image_id": truth["image_id"], "category_id": truth["category_id"], "bbox": box}

    truths = [anywhere() for _ in range(rng.choice([1, 5, 30, 150]))]
    for number, truth in enumerate(truths, 1):
        whole = truth["bbox"][2] * truth["bbox"][3]
        area = rng.choice([whole, whole, whole * rng.random(), 32**2, 96**2])
        truth.update(id=number, area=area, iscrowd=int(number > 1 and rng.random() < 0.15))
    results = [near(rng.choice(truths)) if rng.random() < 0.7 else anywhere() for _ in range(rng.choice([1, 20, 300]))]
    for result in results:
        result["score"] = rng.randint(1, levels) / levels
    document = {
        "info": {},
        "images": [{"id": image, "file_name": f"{rng.random()}.jpg"} for image in images],
        "categories": [{"id": number, "name": f"class{number}"} for number in classes],
        "annotations": truths,
    }
    return document, results


def by_pycocotools(truth_path: Path, results_path: Path, cap: int) -> dict[str, float]:
    """The 12 numbers and each class's AP."""
    with contextlib.redirect_stdout(io.StringIO()):
        truth = importlib.import_module("pycocotools.coco").COCO(truth_path)
        job = importlib.import_module("pycocotools.cocoeval").COCOeval(truth, truth.loadRes(str(results_path)), "bbox")
        job.params.maxDets = [1, 10, cap]
        job.evaluate()
        job.accumulate()
        job.summarize()
    figures = dict(zip(NAMES, map(float, job.stats), strict=True))
    by_class = job.eval["precision"][:, :, :, 0, 2].mean(axis=(0, 1))
    classes = {f"class{number}": float(ap) for number, ap in zip(job.params.catIds, by_class, strict=True) if ap >= 0}
    if cap != 100:
        # pycocotools looks for its first number at a cap of 100 only, and gives -1 at any other.
        figures["AP"] = sum(classes.values()) / len(classes)
    return figures | classes


def by_alcon(alcon: Path, truth_path: Path, results_path: Path, cap: int) -> dict[str, float]:
    options = ["--format", "json", *([] if cap == 100 else ["--max-detections", str(cap)])]
    score = json.loads(
        subprocess.run([alcon, "score", truth_path, results_path, *options], capture_output=True, check=True).stdout
    )
    return {**score["summary"], **score["classes"]}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.agreement", description=__doc__)
    parser.add_argument("--alcon", type=Path, default=Path("target/release/alcon"), help="the program to check")
    parser.add_argument("--jobs", type=int, default=400)
    parser.add_argument("--seed", type=int, default=0, help="that of the first job")
    args = parser.parse_args()
    failed, worst = 0, 0.0
    with tempfile.TemporaryDirectory() as scratch:
        truth_path, results_path = Path(scratch, "truth.json"), Path(scratch, "results.json")
        for seed in range(args.seed, args.seed + args.jobs):
            rng = random.Random(seed)
            for path, content in zip([truth_path, results_path], random_job(rng), strict=True):
                path.write_text(json.dumps(content))
            cap = rng.choice([100, 100, 100, 15, 300])
            expected, got = (
                by_pycocotools(truth_path, results_path, cap),
                by_alcon(args.alcon, truth_path, results_path, cap),
            )
            gap = max(abs(expected.get(name, -9) - got.get(name, -9)) for name in expected | got)
            worst, failed = max(worst, gap), failed + (gap > TOLERANCE)
            if gap > TOLERANCE:
                print(f"seed {seed}: pycocotools gives {expected}, alcon {got}")
    print(f"{args.jobs - failed} of {args.jobs} jobs agree with pycocotools; the largest difference is {worst:.1e}")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
