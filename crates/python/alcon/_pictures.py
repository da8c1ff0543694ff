"""Whatever a caller gives as a picture or a mask, in the form that the native half takes."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any, TypeAlias

# NumPy is imported where it is used, so that the `alcon` command starts without it.
if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

    Picture: TypeAlias = str | os.PathLike[str] | ArrayLike
    NativePicture: TypeAlias = str | NDArray[np.uint8]


def native_picture(picture: Any, role: str) -> NativePicture:
    """A path, or an array of height, width and 1, 3 or 4 channels."""
    if isinstance(picture, str | os.PathLike):
        return os.fsdecode(picture)
    import numpy as np

    # As an array, a Pillow image with a palette or in CMYK would pass for grey or RGBA.
    if hasattr(picture, "getbands") and picture.mode not in ("L", "RGB", "RGBA", "F") and picture.mode[0] != "I":
        picture = picture.convert("RGBA")
    pixels = np.asarray(picture)
    if pixels.ndim == 0:
        raise TypeError(f"the {role} must be a path or an array, not {type(picture).__name__}")
    if pixels.dtype != np.uint8:
        raise TypeError(f"the {role} must be an array of uint8 from 0 to 255, not of {pixels.dtype}")
    if pixels.shape[2:] not in ((), (1,), (3,), (4,)) or pixels.ndim == 1 or pixels.size == 0:
        shapes = "(height, width) or (height, width, 1, 3 or 4)"
        raise ValueError(f"the {role} must have pixels, in the shape {shapes}, but its shape is {pixels.shape}")
    return np.atleast_3d(pixels)


def native_mask(mask: Any) -> NativePicture | None:
    """A path, or an array with one channel. True becomes white."""
    if mask is None or isinstance(mask, str | os.PathLike):
        return None if mask is None else os.fsdecode(mask)
    import numpy as np

    levels = np.asarray(mask)
    pixels = native_picture(levels * np.uint8(255) if levels.dtype == bool else levels, "mask")
    assert not isinstance(pixels, str)
    if pixels.shape[2] == 4 or (pixels.shape[2] == 3 and (pixels != pixels[..., :1]).any()):
        raise ValueError(f"the mask must be grey or boolean, but it has {pixels.shape[2]} channels")
    return pixels[..., :1]
