"""A changed copy's truth must still fit its picture, or the grades of the copies mean nothing."""

import cv2
import numpy as np
import pytest

from bench.robustness import CHANGES
from bench.samples import Sample, labelled


@pytest.mark.parametrize("name", CHANGES)
def test_a_changed_box_still_encloses_its_object(name, tmp_path):
    pixels = np.zeros((100, 160, 3), np.uint8)
    pixels[10:40, 20:70] = 160
    cv2.imwrite(str(tmp_path / "a.png"), pixels)
    (tmp_path / "a_groundtruth.txt").write_bytes(b"\xef\xbb\xbf1\r\n20 10 69 39 7 ")

    copy = labelled(tmp_path)[0].changed(CHANGES[name], tmp_path / "changed" / "a.png")
    changed = cv2.imread(str(copy.image))
    rows, columns = np.nonzero(changed[..., 1] > 80)
    assert copy.truth.read_text() == f"1\n{columns.min()} {rows.min()} {columns.max()} {rows.max()} 7\n"
    assert not np.array_equal(changed, pixels)
    assert labelled(tmp_path / "changed") == [Sample(copy.image, copy.truth)]
