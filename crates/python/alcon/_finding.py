"""Detection, template search and drawing."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import astuple
from typing import TYPE_CHECKING, Any

from alcon import _alcon
from alcon._objects import Found, Object
from alcon._pictures import native_mask, native_picture

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from alcon._pictures import Picture

TIME_LIMIT = 600.0


def detect(
    image: Picture,
    level: int | None = None,
    mask: Picture | None = None,
    kinds: int | None = None,
    *,
    variant: str = "default",
    roi: tuple[int, int, int, int] | None = None,
    min_copies: int = 1,
    min_confidence: float = 0.0,
    time_limit: float = TIME_LIMIT,
) -> Found:
    """Finds the repeated objects of a picture, and gives the copies of a kind one label.

    Args:
        image: A path or an array.
        level: The contest level, 1 to 3, that the picture follows. By default nothing is assumed.
        mask: Where the objects are: black on white, or the reverse. Level 1 needs one, and looks
            for `STEM_mask.*` beside a path.
        kinds: The number of kinds, if it is known.
        variant: Which stages run, as in `alcon detect --help`.
        roi: Look only in `(x, y, width, height)`. Coordinates stay those of the whole picture.
        min_copies: Leave out kinds with fewer copies.
        min_confidence: Leave out objects with less confidence.
        time_limit: In seconds.

    Raises:
        OSError: A file cannot be opened.
        TypeError, ValueError: A picture or an option is not valid.
        TimeoutError: The time limit passed.
    """
    options = level, kinds, variant, roi, min_copies, min_confidence
    rows, seconds, note = _alcon.detect(native_picture(image, "image"), native_mask(mask), options, time_limit)
    warn(note)
    return Found([Object(*row) for row in rows], seconds)


class Template:
    """A template that is prepared once, for many pictures and threads. It can be pickled.

    Args:
        image: A path or an array. Its alpha channel, if it has one, is its mask.
        mask: The pixels that belong to the template: not zero in an array, white in a file.
        min_score: The least confidence, from 0 to 1. By default it follows from the template.
        max_count: Report only so many of the best copies.
        angle: The `(least, greatest)` angle to try. By default, all.
        scale: The `(least, greatest)` size to try, relative to the template. By default, its own.
        max_overlap: The greatest share of a copy that a better one may cover.
        any_polarity: Accept copies whose contrast is inverted.

    Raises:
        OSError: A file cannot be opened.
        TypeError, ValueError: The template is blank, or an option is not valid.
    """

    def __init__(
        self,
        image: Picture,
        mask: Picture | None = None,
        *,
        min_score: float | None = None,
        max_count: int | None = None,
        angle: tuple[float, float] | None = None,
        scale: tuple[float, float] | None = None,
        max_overlap: float | None = None,
        any_polarity: bool = False,
    ) -> None:
        self._options = min_score, max_count, angle, scale, max_overlap, any_polarity
        self._prepared = _alcon.Template(native_picture(image, "template"), native_mask(mask), self._options)
        warn(self._prepared.note)

    def find(self, image: Picture, *, time_limit: float = TIME_LIMIT) -> Found:
        """Finds every copy in a picture, best first. Raises as `detect` does."""
        rows, seconds = self._prepared.find(native_picture(image, "image"), time_limit)
        return Found([Object(*row) for row in rows], seconds)

    def __getstate__(self) -> tuple[NDArray[np.uint8], _alcon.FindOptions]:
        return self._prepared.pixels(), self._options

    def __setstate__(self, state: tuple[NDArray[np.uint8], _alcon.FindOptions]) -> None:
        pixels, self._options = state
        self._prepared = _alcon.Template(pixels, None, self._options)


def find(template: Picture, image: Picture, *, time_limit: float = TIME_LIMIT, **options: Any) -> Found:
    """Finds every copy of a template, at any position and angle, best first. The options are those of `Template`."""
    return Template(template, **options).find(image, time_limit=time_limit)


def draw(image: Picture, objects: Iterable[Object], names: Sequence[str] = ()) -> NDArray[np.uint8]:
    """A new RGB array: the picture with numbered boxes in a colour a label, and a legend below it.

    `names` are the kinds' names, by label.
    """
    return _alcon.draw(native_picture(image, "image"), [astuple(found) for found in objects], names)


def warn(note: str | None) -> None:
    """Points at the line that called the public function."""
    if note:
        warnings.warn(note, stacklevel=3)
