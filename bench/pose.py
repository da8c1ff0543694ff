"""The precision of `alcon find`, on pictures that are moved by known amounts, with noise and a change of gain."""

import math
from pathlib import Path

import cv2
import numpy as np
from cv2.typing import MatLike

from bench.process import run
from bench.samples import read_picture
from bench.search import cases_in
from bench.table import print_header, print_row, verdict
from bench.workbench import Workbench

TEMPLATE_PX, PICTURE_PX = 128, 300
CROPS_A_PICTURE = 2
# A crop whose channels all spread less than this, in grey levels, is bare ground.
LEAST_SPREAD = 15
NOISE_GREY, GAINS = 3, (0.7, 1.1)
# A hit that is farther off than this, in pixels or degrees, is another copy.
LOST = 3


def choose_crop(pixels: MatLike, rng: np.random.Generator) -> tuple[int, int] | None:
    """The corner of a crop that shows something."""
    for _ in range(100):
        y, x = (int(rng.integers(side - TEMPLATE_PX + 1)) for side in pixels.shape[:2])
        if np.std(pixels[y : y + TEMPLATE_PX, x : x + TEMPLATE_PX], axis=(0, 1)).max() >= LEAST_SPREAD:
            return x, y
    return None


def measure(bench: Workbench, pixels: MatLike, x: int, y: int, rng: np.random.Generator) -> tuple[float, float] | None:
    """The errors of position and angle for one crop, or None if it is not found."""
    center = np.array([x, y]) + (TEMPLATE_PX - 1) / 2
    angle, target = rng.uniform(-180, 180), PICTURE_PX / 2 + rng.uniform(-10, 10, 2)
    motion = np.array(cv2.getRotationMatrix2D(center.tolist(), angle, 1))
    motion[:, 2] += target - center
    moved = cv2.warpAffine(
        pixels.astype(np.float32), motion, (PICTURE_PX,) * 2, flags=cv2.INTER_LANCZOS4, borderMode=cv2.BORDER_REPLICATE
    )
    exposed = moved * rng.uniform(*GAINS) + rng.normal(0, NOISE_GREY, (PICTURE_PX, PICTURE_PX, 1))
    template, picture = bench.scratch / "crop.ppm", bench.scratch / "moved.ppm"
    cv2.imwrite(str(template), pixels[y : y + TEMPLATE_PX, x : x + TEMPLATE_PX])
    cv2.imwrite(str(picture), exposed.round().clip(0, 255).astype(np.uint8))
    hits = run(bench.alcon, "find", "--format", "json", template, picture).json()["objects"]
    offsets = [(math.dist(hit["center"], target), abs(math.remainder(hit["angle"] - angle, 360))) for hit in hits]
    return next((offset for offset in offsets if max(offset) < LOST), None)


def sources(bench: Workbench) -> list[Path]:
    cases = cases_in(bench.folders["templates"]) if "templates" in bench.folders else []
    return [case.image for case in cases] + [sample.image for sample in bench.photos()]


def errors(bench: Workbench) -> None:
    print_header(f"pose of {TEMPLATE_PX} px crops", "found", "RMS position", "RMS angle", "target")
    pictures = [read_picture(path) for path in sources(bench)]
    for seed in range(bench.seed, bench.seed + max(bench.scenes // 2, 1)):
        rng = np.random.default_rng(seed)
        crops = [(pixels, choose_crop(pixels, rng)) for pixels in pictures * CROPS_A_PICTURE]
        measured = [measure(bench, pixels, *corner, rng) for pixels, corner in crops if corner]
        found = [offset for offset in measured if offset]
        shift, turn = np.sqrt(np.square(found).mean(axis=0))
        outcome = verdict("0.05 px and 0.05°", shift <= 0.05, turn <= 0.05)
        print_row(f"seed {seed}", f"{len(found)} of {len(measured)}", f"{shift:.3f} px", f"{turn:.3f}°", outcome)
