"""Turns generated scenes into batches: small, varied crops with their truth."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np

Array = Any

CROP_PX = 160
CROPS_A_BATCH = 6
# Preparing a scene costs a fifth of a step, so each stays in a pool for a while.
POOL = 200
BLOCK_PX = 16


@dataclass
class Lesson:
    colour: Array
    ground: Array
    owners: Array
    # The rows and columns of the outlines between two objects, or of all outlines.
    sights: Array


def cloud(rng: np.random.Generator, shape: tuple[int, int], size_px: tuple[float, float]) -> Array:
    """Smooth noise with a standard deviation of about 1."""
    coarse = rng.standard_normal((int(shape[0] / size_px[0]) + 2, int(shape[1] / size_px[1]) + 2), np.float32)
    return cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC)


def clutter(rng: np.random.Generator, things: Array) -> Array:
    """A gain for the ground: texture, joints, rims, crumbs and long shadows, none of which is an object."""
    height, width = things.shape
    marks = np.full(things.shape, 128, np.uint8)
    for _ in range(rng.choice([0, 0, 1, 3, 8])):
        middle, angle = rng.uniform(0, (width, height)), rng.choice([0, np.pi / 2, rng.uniform(0, np.pi)])
        step = 2000 * np.array([np.cos(angle + rng.normal(0, 0.04)), np.sin(angle + rng.normal(0, 0.04))])
        start, end = ((middle + sign * step).astype(int).tolist() for sign in (-1, 1))
        cv2.line(marks, start, end, int(rng.normal(115, 25)), int(rng.choice([1, 1, 2, 4, 9, 150])), cv2.LINE_AA)
    for _ in range(rng.choice([0, 0, 5, 40])):
        centre = rng.uniform(0, (width, height)).astype(int).tolist()
        cv2.circle(marks, centre, int(rng.integers(1, 4)), int(rng.normal(115, 35)), -1, cv2.LINE_AA)
    gain = cv2.GaussianBlur(marks, (0, 0), rng.uniform(0.5, 1.5)).astype(np.float32) / 128
    for size_px in rng.choice([1.5, 2, 3, 6, 15, 50], rng.integers(0, 3)):
        streak = rng.permutation([1, rng.choice([1, 1, 12])])
        gain *= 1 + rng.uniform(0, 0.09 if size_px > 4 else 0.24) * cloud(rng, things.shape, size_px * streak)
    if rng.random() < 0.4:
        reach_px = rng.choice([4, 8, 18])
        shadow = cv2.warpAffine(things, np.c_[np.eye(2), rng.normal(0, reach_px, 2)], (width, height))
        gain *= 1 - rng.uniform(0.1, 0.7) * cv2.GaussianBlur(shadow, (0, 0), reach_px * rng.uniform(0.15, 0.8))
    return 1 + (gain - 1) * (1 - cv2.blur(things, (2, 2)))


def recompress(image: Array, quality: int) -> Array:
    return cv2.imdecode(cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])[1], cv2.IMREAD_COLOR)


def photograph(rng: np.random.Generator, image: Array, owners: Array) -> Array:
    """The same table through another camera."""
    if rng.random() < 0.35:
        gain = clutter(rng, (owners > 0).astype(np.float32))
        tinted = [1 + (gain - 1) * float(rng.uniform(0.85, 1.15)) for _ in range(3)]
        image = cv2.multiply(image, cv2.merge(tinted), dtype=cv2.CV_8U)
    if rng.random() < 0.5:
        curve = (np.arange(256) / 255) ** rng.lognormal(0, 0.2) * 255 * rng.uniform(0.5, 1.2)
        image = cv2.LUT(image, np.clip(curve + rng.uniform(0, 15), 0, 255).astype(np.uint8))
    if rng.random() < 0.2:
        amount = rng.uniform(-1, 1.2)
        image = cv2.addWeighted(image, 1 + amount, cv2.GaussianBlur(image, (0, 0), 1.3), -amount, 0)
    if rng.random() < 0.04:
        image = cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
    return recompress(image, int(rng.integers(50, 96))) if rng.random() < 0.8 else image


def continued(sums: Array) -> Array:
    """Weighted sums as means, which lean on the next coarser level where the weight is small."""
    height, width = sums.shape[:2]
    if max(height, width) == 1:
        return sums[..., :3] / np.maximum(sums[..., 3:], 1e-6)
    coarse = continued(4 * cv2.resize(sums, ((width + 1) // 2, (height + 1) // 2), interpolation=cv2.INTER_AREA))
    return (sums[..., :3] + cv2.resize(coarse, (width, height))) / (sums[..., 3:] + 1)


def ground_colour(rng: np.random.Generator, colour: Array, owners: Array) -> Array:
    """The smooth ground, about as well as the detector knows it."""
    height, width = owners.shape
    is_sure = cv2.dilate(owners, np.ones((7, 7))) == 0
    if rng.random() < 0.15:
        # The ground may leak into objects, or be fenced off from a part of the picture.
        is_sure = (is_sure | (owners % 4 == 1)) & (cloud(rng, owners.shape, (150, 150)) > -0.3)
    samples = np.dstack([colour[::4, ::4], np.ones_like(owners[::4, ::4])]) * is_sure[::4, ::4, None]
    blocks = cv2.resize(
        samples.astype(np.float32), (width // BLOCK_PX, height // BLOCK_PX), interpolation=cv2.INTER_AREA
    )
    surface = continued(16 * cv2.GaussianBlur(blocks, (3, 3), 0)) + rng.normal(0, 1)
    return cv2.resize(surface.astype(np.float32), (width, height))


def prepare(rng: np.random.Generator, owners_path: Path) -> Lesson:
    owners: Array = cv2.imread(str(owners_path), cv2.IMREAD_GRAYSCALE)
    image = photograph(rng, cv2.imread(str(owners_path).replace("_owners", "")), owners)
    scale = rng.uniform(1, 1.7) if rng.random() < 0.08 else np.exp(rng.uniform(np.log(0.45), 0))
    size = (round(scale * owners.shape[1]), round(scale * owners.shape[0]))
    colour = cv2.resize(image, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)[..., ::-1]
    owners = cv2.resize(owners, size, interpolation=cv2.INTER_NEAREST_EXACT)
    near = owners[::3, ::3]
    is_outline = near[1:] != near[:-1]
    is_inner = is_outline & (near[1:] > 0) & (near[:-1] > 0)
    sights = 3 * np.argwhere(is_inner if is_inner.sum() > 30 else is_outline)
    return Lesson(colour, ground_colour(rng, colour, owners), owners, sights)


def crop(rng: np.random.Generator, lesson: Lesson) -> tuple[Array, Array, Array]:
    room = np.array(lesson.owners.shape) - CROP_PX
    corner = rng.integers(0, room + 1)
    if len(lesson.sights) and rng.random() < 0.88:
        corner = np.clip(rng.choice(lesson.sights) - rng.integers(40, CROP_PX - 40, 2), 0, room)
    turns, step = int(rng.integers(4)), rng.choice([-1, 1])
    channels = rng.permutation(3) if rng.random() < 0.5 else np.arange(3)

    def view(plane: Array) -> Array:
        return np.rot90(plane[corner[0] : corner[0] + CROP_PX, corner[1] : corner[1] + CROP_PX], turns)[::step]

    return view(lesson.colour)[..., channels], view(lesson.ground)[..., channels], view(lesson.owners)


def batches(folder: Path, seed: int) -> Iterator[list[Array]]:
    """Without end: the colours, the smooth ground and the owners of a few crops."""
    rng, paths = np.random.default_rng(seed), sorted(folder.glob("*_owners.png"))
    pool = [prepare(rng, paths[rng.integers(len(paths))]) for _ in range(POOL)]
    while True:
        pool[rng.integers(POOL)] = prepare(rng, paths[rng.integers(len(paths))])
        for _ in range(3):
            crops = [crop(rng, pool[index]) for index in rng.integers(POOL, size=CROPS_A_BATCH)]
            yield [np.stack(planes) for planes in zip(*crops, strict=True)]
