import pickle

import numpy as np
import pytest
from PIL import Image

import alcon


def dicts(found):
    return [it.to_dict() for it in found]


@pytest.mark.parametrize("level", [1, 2, 3])
def test_detect_answers_as_the_command_does(command, scenes, level):
    scene = scenes[level]
    expected = command("detect", "--level", level, scene.path)[0]["objects"]
    assert expected
    assert dicts(alcon.detect(scene.path, level)) == expected
    assert dicts(alcon.detect(scene.pixels, level, scene.mask if level == 1 else None)) == expected


def test_every_option_reaches_the_detector(command, scene):
    plain = dicts(alcon.detect(scene.path))
    for options, arguments in [
        ({"kinds": 1}, ["--kinds", 1]),
        ({"variant": "histogram"}, ["--variant", "histogram"]),
        ({"roi": (10, 20, 300, 400)}, ["--roi", "10,20,300,400"]),
        ({"min_copies": 4}, ["--min-copies", 4]),
        ({"min_confidence": 1.0}, ["--min-confidence", 1]),
    ]:
        found = dicts(alcon.detect(scene.path, **options))
        assert found == command("detect", scene.path, *arguments)[0]["objects"]
        assert found != plain


def test_the_layout_of_an_array_does_not_matter(scene):
    pixels = scene.pixels
    same_picture = [
        np.asfortranarray(pixels),
        pixels[..., ::-1].copy()[..., ::-1],
        pixels[::-1].copy()[::-1],
        pixels.repeat(2, axis=1)[:, ::2],
        pixels.transpose(2, 0, 1).copy().transpose(1, 2, 0),
        np.dstack([pixels, np.full(pixels.shape[:2], 255, np.uint8)]),
        Image.fromarray(pixels),
        str(scene.path),
    ]
    expected = alcon.detect(pixels)
    assert len(expected) == 6
    for picture in same_picture:
        assert alcon.detect(picture) == expected


def test_grey_and_palette_pictures_are_read_as_they_look(scene):
    grey = scene.pixels[..., 1]
    assert alcon.detect(grey) == alcon.detect(grey[..., None]) == alcon.detect(np.dstack([grey] * 3)) != []
    palette = Image.fromarray(scene.pixels).quantize()
    assert alcon.detect(palette) == alcon.detect(palette.convert("RGB")) != []


def test_a_mask_may_be_either_way_round(scenes):
    scene = scenes[1]
    black_objects, expected = np.asarray(Image.open(scene.mask)), alcon.detect(scene.path, 1)
    assert alcon.detect(scene.pixels, 1, black_objects) == expected
    assert alcon.detect(scene.pixels, 1, np.dstack([black_objects] * 3)) == expected
    for mask in (255 - black_objects, (black_objects == 0).astype(np.uint8), black_objects == 0):
        with pytest.warns(UserWarning, match="white parts are taken as the objects"):
            assert alcon.detect(scene.pixels, 1, mask) == expected
    assert alcon.detect(scene.pixels, 1, black_objects > 0) == expected


def test_find_answers_as_the_command_does(command, scene):
    expected = command("find", scene.template, scene.path)[0]["objects"]
    assert len(expected) >= 3
    rgba = np.asarray(Image.open(scene.template))
    assert dicts(alcon.find(scene.template, scene.path)) == dicts(alcon.find(rgba, scene.pixels)) == expected
    assert dicts(alcon.find(rgba[..., :3], scene.pixels, mask=rgba[..., 3] >= 128)) == expected

    options = ["--max-count", 1, "--angle=-170:170", "--scale", "0.9:1.1", "--min-score", 0.5, "--any-polarity"]
    narrow = alcon.find(
        rgba, scene.path, max_count=1, angle=(-170, 170), scale=(0.9, 1.1), min_score=0.5, any_polarity=True
    )
    assert dicts(narrow) == command("find", scene.template, scene.path, *options)[0]["objects"]
    assert len(narrow) == 1


def test_results_and_templates_pickle(scene):
    template = alcon.Template(scene.template, max_count=2)
    found = template.find(scene.pixels)
    again = pickle.loads(pickle.dumps(found))
    assert (again, again.seconds, len(again)) == (found, found.seconds, 2)
    assert pickle.loads(pickle.dumps(template)).find(scene.pixels) == found
    assert [alcon.Object(**fields) for fields in dicts(found)] == found


def test_draw_gives_the_picture_of_the_command(command, scene, tmp_path):
    command("detect", scene.path, "--draw", tmp_path / "drawn.png")
    drawn = alcon.draw(scene.pixels, alcon.detect(scene.pixels))
    assert np.array_equal(drawn, np.asarray(Image.open(tmp_path / "drawn.png")))
    assert not np.array_equal(drawn[:480], scene.pixels)


BLANK = np.zeros((40, 40, 3), np.uint8)


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (lambda: alcon.detect("missing.png"), FileNotFoundError, "missing.png"),
        (lambda: alcon.detect("missing.png", level=1), FileNotFoundError, "missing.png"),
        (lambda: alcon.detect(__file__), ValueError, "not a picture"),
        (lambda: alcon.detect(None), TypeError, "not NoneType"),
        (lambda: alcon.detect(BLANK / 255), TypeError, "not of float64"),
        (lambda: alcon.detect(BLANK.transpose(2, 0, 1)), ValueError, r"\(3, 40, 40\)"),
        (lambda: alcon.detect(BLANK[:0]), ValueError, "must have pixels"),
        (lambda: alcon.detect(np.broadcast_to(np.uint8(0), (60_000, 60_000))), ValueError, "over the limit"),
        (lambda: alcon.detect(BLANK, level=4), ValueError, "level must be 1, 2, 3"),
        (lambda: alcon.detect(BLANK, level=1), ValueError, "needs a mask"),
        (lambda: alcon.detect(BLANK, mask=np.ones((9, 8), bool)), ValueError, "8x9"),
        (lambda: alcon.detect(BLANK, kinds=0), ValueError, "kinds must be at least 1"),
        (lambda: alcon.detect(BLANK, variant="best"), ValueError, "histogram"),
        (lambda: alcon.detect(BLANK, roi=(0, 0, 0, 5)), ValueError, "roi must be"),
        (lambda: alcon.detect(BLANK, time_limit=0), TimeoutError, "time limit"),
        (lambda: alcon.Template(BLANK), ValueError, "blank"),
        (lambda: alcon.Template(BLANK, scale=(2, 1)), ValueError, "scale"),
        (lambda: alcon.draw(BLANK, [alcon.Object(0, True, [9, 9, 1, 1], 1, [5, 5], 0, 1)]), ValueError, "ends before"),
    ],
)
def test_bad_input_raises_an_ordinary_exception(call, kind, words):
    with pytest.raises(kind, match=words):
        call()
