from collections.abc import Sequence
from typing import Any, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

from alcon._pictures import NativePicture

Row: TypeAlias = tuple[int, bool, list[int], float, list[float], float, float, float | None]
Range: TypeAlias = tuple[float, float] | None
DetectOptions: TypeAlias = tuple[int | None, int | None, str, tuple[int, int, int, int] | None, int, float]
FindOptions: TypeAlias = tuple[float | None, int | None, Range, Range, float | None, bool]
Side: TypeAlias = str | bytes | tuple[list[dict[str, Any]], bool, bool]

__version__: str

@final
class Template:
    note: str | None
    def __new__(cls, image: NativePicture, mask: NativePicture | None, options: FindOptions) -> Template: ...
    def find(self, image: NativePicture, time_limit: float) -> tuple[list[Row], float]: ...
    def pixels(self) -> NDArray[np.uint8]: ...

def detect(
    image: NativePicture, mask: NativePicture | None, options: DetectOptions, time_limit: float
) -> tuple[list[Row], float, str | None]: ...
def draw(image: NativePicture, objects: list[Row], names: Sequence[str]) -> NDArray[np.uint8]: ...
def score(truth: Side, results: Side, options: dict[str, Any]) -> str: ...
def main(arguments: list[str]) -> int: ...
