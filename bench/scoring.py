"""`alcon score` on a job the size of COCO's validation set, beside the fastest scorers on PyPI."""

import json
import sys
from pathlib import Path

import numpy as np

from bench.process import Word, fastest, run
from bench.table import duration, print_header, print_row, verdict
from bench.workbench import Workbench

PEERS = ["ultrafast_pycocotools", "hotcoco"]
PEER_PROGRAM = """
import importlib, sys
peer = importlib.import_module(sys.argv[1])
truth = peer.COCO(sys.argv[2])
job = peer.COCOeval(truth, truth.loadRes(sys.argv[3]), "bbox")
job.evaluate(), job.accumulate(), job.summarize()
print(float(job.stats[0]))
"""
METRICS = ["coco", "voc", "voc07", "signate", "pr-auc", "pixel"]
IMAGES, CLASSES, TRUTHS_AN_IMAGE, RESULTS_AN_IMAGE = 5000, 80, 7, 100


def coco_job(bench: Workbench) -> tuple[Path, Path]:
    """The truth and the results. A fifth of the results are truths moved a little, and rank higher the less."""
    folder = bench.folders.get("coco") or bench.scratch / "coco"
    truth_path, results_path = folder / "truth.json", folder / "results.json"
    if "coco" in bench.folders or folder.exists():
        return truth_path, results_path
    rng, truths, results = np.random.default_rng(bench.seed), IMAGES * TRUTHS_AN_IMAGE, IMAGES * RESULTS_AN_IMAGE
    sides = np.exp(rng.uniform(2, 5.9, (truths + results, 1)) + rng.uniform(-0.25, 0.25, (truths + results, 2)))
    boxes = np.hstack([rng.random(sides.shape) * ([640, 480] - sides), sides])
    classes = (CLASSES * rng.random(truths + results) ** 3).astype(int) + 1
    images = np.r_[np.arange(truths) // TRUTHS_AN_IMAGE, np.arange(results) // RESULTS_AN_IMAGE] + 1
    scores = 0.4 * rng.random(truths + results) ** 4
    near = truths + np.flatnonzero(rng.random(results) < 0.2)
    source = (images[near] - 1) * TRUTHS_AN_IMAGE + rng.integers(0, TRUTHS_AN_IMAGE, len(near))
    error = rng.uniform(0, 0.3, (len(near), 1))
    boxes[near] = np.abs(boxes[source] + error * rng.uniform(-1, 1, (len(near), 4)) * np.tile(sides[source], 2))
    classes[near], scores[near] = classes[source], (1 - 3 * error[:, 0]) * rng.uniform(0.6, 1, len(near))

    columns = zip(images.tolist(), classes.tolist(), boxes.round(2).tolist(), strict=True)
    rows = [{"image_id": image, "category_id": label, "bbox": box} for image, label, box in columns]
    for number, row in enumerate(rows[:truths], 1):
        row.update(id=number, area=row["bbox"][2] * row["bbox"][3], iscrowd=0)
    for row, score in zip(rows[truths:], scores[truths:].round(5).tolist(), strict=True):
        row["score"] = score
    pictures = [{"id": n, "file_name": f"{n}.jpg", "width": 640, "height": 480} for n in range(1, IMAGES + 1)]
    categories = [{"id": n, "name": f"class{n}"} for n in range(1, CLASSES + 1)]
    folder.mkdir()
    truth_path.write_text(json.dumps({"images": pictures, "categories": categories, "annotations": rows[:truths]}))
    results_path.write_text(json.dumps(rows[truths:]))
    return truth_path, results_path


def against_peers(bench: Workbench) -> None:
    job = coco_job(bench)
    print_header("scorer", "files to numbers", "peak memory", "value", "alcon is this many times as fast")
    command: list[Word] = [bench.alcon, "score", *job, "--format", "json", "--metric"]
    ours = {metric: fastest(bench.runs, *command, metric) for metric in METRICS}
    for metric, done in ours.items():
        value = json.loads(done.output)["value"]
        print_row(f"alcon, {metric}", duration(done.seconds), f"{done.peak_mib:.0f} MiB", f"{value:.9f}", "")
    for name in PEERS:
        version = run(sys.executable, "-c", f"from importlib.metadata import version; print(version({name!r}))").output
        peer, coco = fastest(bench.runs, sys.executable, "-c", PEER_PROGRAM, name, *job), ours["coco"]
        ratio = peer.seconds / coco.seconds
        outcome = verdict(f"{ratio:.2f}, target 2 in less memory", ratio >= 2, coco.peak_mib < peer.peak_mib)
        figures = duration(peer.seconds), f"{peer.peak_mib:.0f} MiB", f"{peer.json():.9f}"
        print_row(f"{name} {version.strip()}, coco", *figures, outcome)
