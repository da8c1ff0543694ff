"""Writes detections in the formats that alcon reads but does not convert to, so that their readers can be timed."""

import csv
import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple


class Box(NamedTuple):
    label: str
    number: int
    score: float
    x1: float
    y1: float
    x2: float
    y2: float


@dataclass
class Picture:
    name: str
    width: int
    height: int
    boxes: list[Box] = field(default_factory=list)

    def marked(self) -> Iterable[tuple[Box, bool]]:
        """Each box, and whether it is the first of its class."""
        first = {box.label: box for box in reversed(self.boxes)}
        return ((box, first[box.label] is box) for box in self.boxes)


def by_picture(document: dict[str, Any]) -> list[Picture]:
    pictures = {
        image["id"]: Picture(image["file_name"], image["width"], image["height"]) for image in document["images"]
    }
    names = {category["id"]: category["name"] for category in document["categories"]}
    for row in document["annotations"]:
        (x, y, width, height), number = row["bbox"], row["category_id"]
        pictures[row["image_id"]].boxes.append(
            Box(names[number], number, row["score"], x, y, round(x + width, 2), round(y + height, 2))
        )
    return list(pictures.values())


def write_each(pictures: list[Picture], folder: Path, suffix: str, text: Callable[[Picture], str]) -> None:
    folder.mkdir()
    for picture in pictures:
        (folder / picture.name).with_suffix(suffix).write_text(text(picture))


def write_table(path: Path, header: str, rows: Iterable[list[object]]) -> None:
    with path.open("w", newline="") as file:
        file.write(header + "\n")
        csv.writer(file).writerows(rows)


def cvat(pictures: list[Picture], path: Path) -> None:
    line = '<box label="{0}" xtl="{3}" ytl="{4}" xbr="{5}" ybr="{6}"><attribute name="score">{2}</attribute></box>\n'
    images = (
        f'<image name="{picture.name}">{"".join(line.format(*box) for box in picture.boxes)}</image>'
        for picture in pictures
    )
    path.write_text(f"<annotations>{''.join(images)}</annotations>")


def labelme(pictures: list[Picture], path: Path) -> None:
    def shape(box: Box) -> object:
        return {"label": box.label, "score": box.score, "shape_type": "rectangle", "points": [box[3:5], box[5:]]}

    write_each(pictures, path, ".json", lambda picture: json.dumps({"shapes": list(map(shape, picture.boxes))}))


def via_region(box: Box) -> dict[str, object]:
    sides = {"width": round(box.x2 - box.x1, 2), "height": round(box.y2 - box.y1, 2)}
    return {
        "shape_attributes": {"name": "rect", "x": box.x1, "y": box.y1, **sides},
        "region_attributes": {"class": box.label, "score": box.score},
    }


def via_json(pictures: list[Picture], path: Path) -> None:
    entries = (
        f'"{one.name}": {json.dumps({"filename": one.name, "regions": list(map(via_region, one.boxes))})}'
        for one in pictures
    )
    path.write_text("{" + ",".join(entries) + "}")


def via_csv(pictures: list[Picture], path: Path) -> None:
    write_table(
        path,
        "filename,region_shape_attributes,region_attributes",
        ([one.name, *map(json.dumps, via_region(box).values())] for one in pictures for box in one.boxes),
    )


def open_images(pictures: list[Picture], path: Path) -> None:
    def row(picture: Picture, box: Box) -> list[object]:
        shares = [box.x1 / picture.width, box.x2 / picture.width, box.y1 / picture.height, box.y2 / picture.height]
        return [picture.name, box.label, box.score, *(round(share, 6) for share in shares)]

    write_table(
        path,
        "ImageID,LabelName,Confidence,XMin,XMax,YMin,YMax",
        (row(one, box) for one in pictures for box in one.boxes),
    )


def alcon_results(pictures: list[Picture], path: Path) -> None:
    def text(picture: Picture) -> str:
        lines = (" ".join(map(str, [*box[3:], box.number, int(is_first)])) for box, is_first in picture.marked())
        return "\n".join([str(len(picture.boxes)), *lines])

    write_each(pictures, path, ".txt", text)


def detect(pictures: list[Picture], path: Path) -> None:
    def line(picture: Picture) -> str:
        objects = [
            {"label": box.number, "representative": is_first, "box": box[3:], "confidence": box.score}
            for box, is_first in picture.marked()
        ]
        return json.dumps({"image": picture.name, "objects": objects})

    path.write_text("\n".join(map(line, pictures)))


WRITERS = {
    "cvat.xml": cvat,
    "labelme": labelme,
    "via.json": via_json,
    "via.csv": via_csv,
    "open-images.csv": open_images,
    "alcon-results": alcon_results,
    "detect.jsonl": detect,
}
