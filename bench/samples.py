"""Labelled pictures, and changed copies of them."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray

TRUTH_SUFFIX = "_groundtruth.txt"
PICTURE_SUFFIXES = {".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}

# Takes a picture and its boxes, and gives new ones. A box is its left, top, right and bottom edge.
Boxes = NDArray[np.float64]
Change = Callable[[MatLike, Boxes], tuple[MatLike, Boxes]]


@dataclass(frozen=True)
class Sample:
    image: Path
    truth: Path
    mask: Path | None = None

    def rows(self) -> Boxes:
        """The truth: each object's first and last pixel, and its label."""
        return np.array(self.truth.read_text(encoding="utf-8-sig").split()[1:], float).reshape(-1, 5)

    def changed(self, change: Change, image: Path) -> "Sample":
        """Writes a changed copy as `image`, with its truth beside it."""
        rows, last_pixel = self.rows(), np.array([0, 0, 1, 1])
        pixels, edges = change(read_picture(self.image), rows[:, :4] + last_pixel)
        rows[:, :4] = edges.round() - last_pixel
        image.parent.mkdir(parents=True, exist_ok=True)
        cv2.imwrite(str(image), pixels)
        truth = image.with_name(image.stem + TRUTH_SUFFIX)
        np.savetxt(truth, rows, fmt="%d", header=str(len(rows)), comments="")
        return Sample(image, truth)


def read_picture(path: Path, flags: int = cv2.IMREAD_COLOR) -> MatLike:
    pixels = cv2.imread(str(path), flags)
    if pixels is None:
        sys.exit(f"cannot read {path}")
    return pixels


def pictures_by_stem(folder: Path) -> dict[str, Path]:
    return {path.stem: path for path in sorted(folder.glob("*")) if path.suffix.lower() in PICTURE_SUFFIXES}


def labelled(folder: Path) -> list[Sample]:
    """The folder's pictures that have a truth file."""
    pictures = pictures_by_stem(folder)
    found = [
        Sample(path, folder / (stem + TRUTH_SUFFIX), pictures.get(f"{stem}_mask")) for stem, path in pictures.items()
    ]
    return [sample for sample in found if sample.truth.exists()] or sys.exit(
        f"{folder} has no picture with a STEM{TRUTH_SUFFIX} beside it"
    )


def rescale(factor: float) -> Change:
    def change(pixels: MatLike, boxes: Boxes) -> tuple[MatLike, Boxes]:
        method = cv2.INTER_AREA if factor < 1 else cv2.INTER_CUBIC
        return cv2.resize(pixels, None, fx=factor, fy=factor, interpolation=method), boxes * factor

    return change


def turn(pixels: MatLike, boxes: Boxes) -> tuple[MatLike, Boxes]:
    """A quarter turn clockwise."""
    return mirror(cv2.transpose(pixels), boxes[:, [1, 0, 3, 2]])


def mirror(pixels: MatLike, boxes: Boxes) -> tuple[MatLike, Boxes]:
    width = pixels.shape[1]
    return cv2.flip(pixels, 1), boxes[:, [2, 1, 0, 3]] * [-1, 1, -1, 1] + [width, 0, width, 0]


def expose(stops: float) -> Change:
    """Multiplies the light, for a gamma of 2.2. Highlights clip, as in a camera."""
    return lambda pixels, boxes: (cv2.convertScaleAbs(pixels, alpha=2 ** (stops / 2.2)), boxes)


def recompress(quality: int) -> Change:
    def change(pixels: MatLike, boxes: Boxes) -> tuple[MatLike, Boxes]:
        decoded = cv2.imdecode(cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, quality])[1], cv2.IMREAD_COLOR)
        assert decoded is not None
        return decoded, boxes

    return change
