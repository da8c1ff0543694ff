"""Scoring of files, and of boxes in memory."""

from __future__ import annotations

import json
import numbers
import os
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from alcon import _alcon
from alcon._objects import Object

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    Boxes: TypeAlias = Iterable[Object] | Mapping[str, ArrayLike]
    Side: TypeAlias = str | os.PathLike[str] | Boxes | Iterable[Boxes] | Mapping[Any, Any]
    BoxFormat: TypeAlias = Literal["xywh", "xyxy"] | None

COLUMNS = {"scores": float, "area": float, "iscrowd": bool, "difficult": bool, "representative": bool}


@dataclass(slots=True)
class Score:
    """The figures of one metric. Its attributes are the keys of the command's JSON."""

    metric: str
    value: float
    """A fraction, or from 0 to 100 for the ALCON metrics."""
    classes: dict[str, float]
    summary: dict[str, float]
    """The metric's other numbers, such as COCO's twelve."""
    notes: list[str]
    """What to know before trusting the figures. Each is also raised as a warning."""
    iou: float | None = None
    max_detections: int | None = None
    best_cut: dict[str, float] | None = None
    """The confidence that gives the highest F1, with its precision and recall."""
    cut: dict[str, float] | None = None
    """The same at the `confidence` that was asked for."""
    images: list[dict[str, Any]] | None = field(default=None, repr=False)
    """For the ALCON metrics, each image's score and pairs."""

    def to_dict(self) -> dict[str, Any]:
        """The score as the command's JSON has it."""
        return {key: value for key, value in asdict(self).items() if value is not None}


def score(
    truth: Side,
    results: Side,
    metric: str | None = None,
    *,
    iou: float | None = None,
    ignore_classes: bool = False,
    match_labels: bool = False,
    max_detections: int | None = None,
    confidence: float | None = None,
    box_format: BoxFormat = None,
    truth_box_format: BoxFormat = None,
    results_box_format: BoxFormat = None,
    names: str | os.PathLike[str] | None = None,
    sizes: str | os.PathLike[str] | None = None,
) -> Score:
    """Scores results against the truth, as `alcon score` does and with its options.

    Each side is one of:

    - the path of a file or folder, in any format that the command reads;
    - one image: a list of `Object`, or a dict of arrays with `boxes` (N by 4, `xyxy` unless a box format is given) and
      any of `labels`, `scores`, `area`, `iscrowd`, `difficult` and `representative`;
    - a list of such images, which pairs by position with another list;
    - a dict of such images by name. Against a COCO file, integer keys and labels are its ids;
    - a COCO document or list of results, as `json.load` gives it.

    Raises:
        OSError: A file cannot be opened.
        TypeError, ValueError: A box or an option is not valid, or the two sides do not line up.
    """
    (truths, truth_count), (found, found_count) = native_side(truth, "truth"), native_side(results, "results")
    if truth_count != found_count and {truth_count, found_count} != {None, 1}:
        counts = [f"a list of {count} images" if count else "not a list" for count in (truth_count, found_count)]
        advice = "lists pair by position, so give two of one length, or dicts by image name"
        raise ValueError(f"the truth is {counts[0]} and the results are {counts[1]}: {advice}")
    options = {
        "metric": metric,
        "iou": iou,
        "ignore_classes": ignore_classes,
        "match_labels": match_labels,
        "max_detections": max_detections,
        "confidence": confidence,
        "truth_box_format": truth_box_format or box_format,
        "results_box_format": results_box_format or box_format,
        "names": names,
        "sizes": sizes,
    }
    outcome = Score(**json.loads(_alcon.score(truths, found, options)))
    for note in outcome.notes:
        warnings.warn(note, stacklevel=2)
    return outcome


def native_side(side: Any, role: str) -> tuple[_alcon.Side, int | None]:
    """The side, and its number of images if only their positions name them."""
    if isinstance(side, str | os.PathLike):
        return os.fsdecode(side), None
    if not isinstance(side, Iterable):
        raise TypeError(f"the {role} must be a path, a list or a dict, not {type(side).__name__}")
    side = side if isinstance(side, Mapping) else list(side)
    first = side[0] if isinstance(side, list) and side else side
    if isinstance(first, Mapping) and ("annotations" in first or "bbox" in first):
        return json.dumps(side, default=lambda array: array.tolist()).encode(), None

    count = None
    if isinstance(side, list) or "boxes" in side:
        images = [side] if isinstance(side, Mapping) or not side or isinstance(first, Object) else side
        count = len(images)
        # Ties go by name, so names sort as the positions do.
        side = {str(index).zfill(len(str(count))): image for index, image in enumerate(images)}
    converted = [native_image(image, str(name), role) for name, image in side.items()]
    keys_are_ids = all(isinstance(name, numbers.Integral) for name in side)
    return (converted, keys_are_ids, count == 1), count


def native_image(image: Any, name: str, role: str) -> dict[str, Any]:
    import numpy as np

    where = f"image {name!r} of the {role}"
    is_found = not isinstance(image, Mapping)
    if is_found:
        objects = list(image) if isinstance(image, Iterable) else [image]
        if not all(isinstance(found, Object) for found in objects):
            raise TypeError(f"{where} must be a list of alcon.Object, or a dict with 'boxes'")
        attributes = {"boxes": "box", "labels": "label", "scores": "confidence", "representative": "representative"}
        image = {key: [getattr(found, attribute) for found in objects] for key, attribute in attributes.items()}
    if "boxes" not in image:
        raise ValueError(f"{where} has no 'boxes'; its keys are {list(image)}")

    boxes = np.asarray(image["boxes"], float)
    boxes = boxes if boxes.size else boxes.reshape(0, 4)
    if boxes.shape[1:] != (4,):
        raise ValueError(f"{where}: 'boxes' must have the shape (N, 4), not {boxes.shape}")
    columns: dict[str, Any] = {key: np.asarray(image[key], kind) for key, kind in COLUMNS.items() if key in image}
    labels = columns["labels"] = np.asarray(image.get("labels", ["object"] * len(boxes)))
    for key, column in columns.items():
        if column.shape != (len(boxes),):
            raise ValueError(f"{where} has {len(boxes)} boxes, but {key!r} has the shape {column.shape}")
    if labels.dtype.kind == "f" and (labels % 1 != 0).any():
        raise ValueError(f"{where}: 'labels' must be whole numbers or names")
    columns["labels"] = labels.astype(np.int64) if labels.dtype.kind in "biuf" else labels.astype(str).tolist()
    return {**dict.fromkeys(COLUMNS), **columns, "name": name, "boxes": boxes, "is_found": is_found}
