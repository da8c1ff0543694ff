"""Finds, groups and counts repeated flat objects in a picture, and scores detectors.

A picture is a path, a Pillow image, or a `uint8` array of any stride that is grey, RGB or RGBA. OpenCV's arrays are
BGR: pass `pixels[..., ::-1]`. Pixel (0, 0) is the centre of the top-left pixel, and angles are degrees,
counter-clockwise on screen.

Every call releases the GIL, uses all cores, and can be interrupted with Ctrl-C.
"""

from alcon._alcon import __version__
from alcon._finding import Template, detect, draw, find
from alcon._objects import Found, Object
from alcon._scoring import Score, score

__all__ = ["Found", "Object", "Score", "Template", "__version__", "detect", "draw", "find", "score"]
