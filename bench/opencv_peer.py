"""Repeated-object detection from OpenCV's usual parts: a threshold, contours, SIFT with RANSAC, and clustering.

Prints the JSON line of `alcon detect`. `seconds` leaves out decoding and OpenCV's own start-up.
"""

import argparse
import json
import time
from typing import Any

import cv2
import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, linkage

MIN_AREA_SHARE = 0.0005
MIN_INLIERS = 6
RINGS, SECTORS = 12, 64
# Regions whose signatures are nearer than this are of one kind. Chosen on generated level 3 scenes.
SAME_KIND_DISTANCE = 0.2


def segment(image: MatLike) -> MatLike:
    """What has edges, or differs in colour from the commonest one once the light is levelled."""
    lab = cv2.cvtColor(cv2.GaussianBlur(image, (5, 5), 0), cv2.COLOR_BGR2LAB)
    thumbnail = cv2.resize(lab, (96, 64), interpolation=cv2.INTER_AREA)
    usual = np.median(thumbnail, axis=(0, 1))
    thumbnail[np.abs(thumbnail - usual).max(axis=2) > 24] = usual
    ground = cv2.resize(cv2.medianBlur(thumbnail, 31), (lab.shape[1], lab.shape[0]))
    difference = cv2.transform(cv2.absdiff(lab, ground), np.array([[0.5, 1.5, 1.5]]))
    differs = cv2.threshold(difference, 30 + 2 * float(np.median(difference[::8, ::8])), 255, cv2.THRESH_BINARY)[1]
    edges = cv2.Canny(cv2.extractChannel(lab, 0), 6, 18)
    ground_is_textured = cv2.countNonZero(edges) > 0.1 * edges.size
    marked = differs if ground_is_textured else cv2.bitwise_or(differs, edges)
    return cv2.morphologyEx(marked, cv2.MORPH_CLOSE, np.ones((5, 5)))


def split_heaps(image: MatLike, outlines: list[MatLike]) -> list[MatLike]:
    """Looks for each smaller region in each larger one, and replaces the larger by the copies found."""
    sift, matcher = cv2.SIFT.create(), cv2.BFMatcher()
    features = []
    for outline in outlines:
        x, y, width, height = cv2.boundingRect(outline)
        inside = cv2.fillPoly(np.zeros((height, width), np.uint8), [outline], (255,), offset=(-x, -y))
        keypoints, descriptors = sift.detectAndCompute(image[y : y + height, x : x + width], inside)
        features.append((np.array([point.pt for point in keypoints]).reshape(-1, 2) + np.array([x, y]), descriptors))

    pieces = []
    for heap, (points, descriptors) in zip(outlines, features, strict=True):
        copies, unused = [], np.ones(len(points), bool)
        for model, (model_points, model_descriptors) in zip(outlines, features, strict=True):
            if cv2.contourArea(heap) < 1.2 * cv2.contourArea(model) or min(len(points), len(model_points)) < 2:
                continue
            nearest = matcher.knnMatch(descriptors, model_descriptors, k=2)
            partner = np.array([first.trainIdx for first, _ in nearest])
            distinct = np.array([first.distance < 0.75 * second.distance for first, second in nearest])
            while np.count_nonzero(matched := distinct & unused) >= MIN_INLIERS:
                motion, inliers = cv2.estimateAffinePartial2D(model_points[partner[matched]], points[matched])
                if motion is None or inliers.sum() < MIN_INLIERS or not 0.8 < np.linalg.det(motion[:, :2]) < 1.25:
                    break
                copies.append(cv2.transform(model, motion))
                unused[np.flatnonzero(matched)[inliers.ravel() > 0]] = False
                unused &= [cv2.pointPolygonTest(copies[-1], point, False) < 0 for point in points.tolist()]
        pieces += copies or [heap]
    return pieces


def signature(image: MatLike, outline: MatLike) -> NDArray[np.float64]:
    """The size, and the magnitudes of each ring's Fourier series, which a rotation does not change."""
    x, y, width, height = cv2.boundingRect(outline)
    inside = cv2.fillPoly(np.zeros((height, width), np.uint8), [outline], (1,), offset=(-x, -y))
    patch = cv2.getRectSubPix(image, (width, height), (x + (width - 1) / 2, y + (height - 1) / 2)).astype(np.float32)
    patch *= inside[..., None] / (patch[inside > 0].mean() + 30)
    (center_x, center_y), radius = cv2.minEnclosingCircle(outline)
    flags = cv2.INTER_LINEAR | cv2.WARP_FILL_OUTLIERS
    polar = cv2.warpPolar(cv2.blur(patch, (3, 3)), (RINGS, SECTORS), (center_x - x, center_y - y), radius, flags)
    spectrum = np.abs(np.fft.rfft(polar, axis=0, norm="forward"))[:16]
    return np.append(spectrum.ravel() / np.sqrt(RINGS), np.log(radius))


def detect(image: MatLike, mask: MatLike | None, level: int) -> list[dict[str, Any]]:
    foreground = segment(image) if mask is None else cv2.threshold(mask, 127, 255, cv2.THRESH_BINARY_INV)[1]
    contours = cv2.findContours(foreground, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    outlines = sorted(
        (c for c in contours if cv2.contourArea(c) > MIN_AREA_SHARE * foreground.size), key=cv2.contourArea
    )
    if level == 3:
        outlines = split_heaps(image, outlines)
    labels = [0] * len(outlines)
    if len(outlines) > 1:
        tree = linkage([signature(image, outline) for outline in outlines], "average")
        clusters = fcluster(tree, SAME_KIND_DISTANCE, "distance") if level == 3 else fcluster(tree, 2, "maxclust")
        labels = (clusters - 1).tolist()
    objects = []
    for index, (outline, label) in enumerate(zip(outlines, labels, strict=True)):
        x, y, width, height = cv2.boundingRect(outline)
        box = [max(x, 0), max(y, 0), min(x + width, image.shape[1]) - 1, min(y + height, image.shape[0]) - 1]
        objects.append({"label": label, "representative": label not in labels[:index], "box": box})
    return objects


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--level", type=int, default=3)
    parser.add_argument("--mask")
    parser.add_argument("image")
    args = parser.parse_args()
    image, mask = cv2.imread(args.image), cv2.imread(args.mask, cv2.IMREAD_GRAYSCALE) if args.mask else None
    if image is None or (args.mask and mask is None):
        parser.error("cannot read the image or its mask")
    detect(image[:64, :64], None, args.level)
    start = time.perf_counter()
    objects = detect(image, mask, args.level)
    print(json.dumps({"image": args.image, "seconds": time.perf_counter() - start, "objects": objects}))


if __name__ == "__main__":
    main()
