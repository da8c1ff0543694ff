import json
import pickle

import numpy as np
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

import alcon

CAT = {"boxes": [[10, 10, 50, 50]], "labels": ["cat"]}
FOUND_CAT = {**CAT, "scores": [0.9]}


@pytest.fixture
def job(tmp_path):
    """A COCO job as arrays by image id and as files. The ids are neither positions nor names."""
    rng, truth, results = np.random.default_rng(3), {}, {}
    for image in range(7, 200, 9):
        boxes = np.hstack([rng.uniform(0, 300, (6, 2)), rng.uniform(15, 150, (6, 2))])
        labels, area = rng.choice([3, 17, 90], 6), boxes[:, 2] * boxes[:, 3] * 0.7
        truth[image] = {"boxes": boxes, "labels": labels, "area": area, "iscrowd": (rng.random(6) < 0.1).astype(int)}
        results[image] = {"boxes": boxes + rng.uniform(-7, 7, (6, 4)), "labels": labels, "scores": rng.random(6)}

    def rows(side):
        keys = {"boxes": "bbox", "labels": "category_id", "scores": "score"}
        return [
            {"id": 10 * image + row, "image_id": image} | {keys.get(k, k): v[row].tolist() for k, v in columns.items()}
            for image, columns in side.items()
            for row in range(6)
        ]

    images = [{"id": image, "file_name": f"shot-{1000 - image}.jpg", "width": 640, "height": 480} for image in truth]
    categories = [{"id": 3, "name": "car"}, {"id": 17, "name": "cat"}, {"id": 90, "name": "brush"}]
    paths = tmp_path / "truth.json", tmp_path / "results.json"
    paths[0].write_text(json.dumps({"images": images, "categories": categories, "annotations": rows(truth)}))
    paths[1].write_text(json.dumps(rows(results)))
    return truth, results, paths


@pytest.mark.parametrize("metric", [None, "voc", "voc07", "pixel"])
def test_files_score_as_the_command_does(command, job, metric):
    expected = command("score", *job[2], *(["--metric", metric] if metric else []))[0]
    assert alcon.score(*job[2], metric).to_dict() == expected


def test_every_form_of_a_coco_job_agrees_with_pycocotools(job):
    truth, results, paths = job
    coco = COCO(paths[0])
    peer = COCOeval(coco, coco.loadRes(str(paths[1])), "bbox")
    peer.evaluate(), peer.accumulate(), peer.summarize()

    def as_corners(side):
        return [{**it, "boxes": it["boxes"] + np.pad(it["boxes"][:, :2], [(0, 0), (2, 0)])} for it in side.values()]

    documents = [json.loads(path.read_text()) for path in paths]
    for score in [
        alcon.score(*paths),
        alcon.score(*documents),
        alcon.score(paths[0], documents[1]),
        alcon.score(paths[0], results, box_format="xywh"),
        alcon.score(truth, results, "coco", box_format="xywh"),
        alcon.score(as_corners(truth), as_corners(results), "coco"),
    ]:
        assert list(score.summary.values()) == pytest.approx(list(peer.stats), abs=1e-9)
        assert 0.2 < score.value < 0.9


@pytest.mark.filterwarnings("ignore:all confidences are equal")
def test_found_objects_score_as_their_json_does(command, scenes, tmp_path):
    scene = scenes[3]
    (tmp_path / "found.jsonl").write_text(json.dumps(command("detect", scene.path)[0]))
    expected = command("score", scene.truth, tmp_path / "found.jsonl")[0]["value"]
    found, truth = alcon.detect(scene.path), [alcon.Object(**fields) for fields in scene.objects]
    assert expected > 0
    assert alcon.score(scene.truth, found).value == expected
    assert alcon.score(scene.truth.parent, {scene.path: found}).value == expected
    assert alcon.score([truth], [found]).value == expected
    assert alcon.score(truth, truth, "voc", match_labels=True).value == 1
    with pytest.raises(ValueError, match="arbitrary numbers"):
        alcon.score(scene.truth, found, "voc")


def test_an_image_may_be_empty_and_a_score_pickles():
    score = alcon.score([CAT, CAT], [FOUND_CAT, {"boxes": [], "labels": [], "scores": []}], confidence=0.5)
    assert (score.metric, score.value, score.classes, score.cut["recall"]) == ("voc", 0.5, {"cat": 0.5}, 0.5)
    assert pickle.loads(pickle.dumps(score)) == score


def test_a_note_is_a_warning():
    with pytest.warns(UserWarning, match="no results for 1"):
        assert alcon.score({"a.jpg": CAT, "b.jpg": CAT}, {"a": FOUND_CAT}).value == 0.5


@pytest.mark.parametrize(
    ("truth", "results", "kind", "words"),
    [
        ("missing.json", FOUND_CAT, FileNotFoundError, "missing.json"),
        (CAT, None, TypeError, "not NoneType"),
        ([CAT, CAT], [FOUND_CAT], ValueError, "a list of 2 images"),
        ({"a": CAT, "b": CAT}, [FOUND_CAT] * 2, ValueError, "by position"),
        ({"a": CAT}, {"b": FOUND_CAT}, ValueError, "no image names match"),
        (CAT, {**FOUND_CAT, "labels": ["dog"]}, ValueError, "no classes match"),
        (CAT, CAT, ValueError, "no confidence"),
        (CAT, {**CAT, "scores": [np.nan]}, ValueError, "not a finite number"),
        (CAT, {**CAT, "scores": [1, 2]}, ValueError, "1 boxes, but 'scores'"),
        (CAT, {**FOUND_CAT, "labels": [0.5]}, ValueError, "whole numbers"),
        (CAT, {**FOUND_CAT, "boxes": [[9, 9, 1, 1]]}, ValueError, "inverted"),
        (CAT, {**FOUND_CAT, "boxes": [[1, 2, 3]]}, ValueError, r"\(N, 4\)"),
        (CAT, [[[10, 10, 50, 50]]], TypeError, "dict with 'boxes'"),
    ],
)
def test_what_cannot_be_scored_says_why(truth, results, kind, words):
    with pytest.raises(kind, match=words):
        alcon.score(truth, results)
