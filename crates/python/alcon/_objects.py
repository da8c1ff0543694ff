"""What `detect` and `find` return."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any


@dataclass(slots=True)
class Object:
    """One found object. Its attributes are the keys of the command's JSON."""

    label: int
    """Shared by the copies of a kind; counts from 0."""
    representative: bool
    """True for exactly one object a label."""
    box: list[int]
    """`[x1, y1, x2, y2]`: the first and last pixel of the visible part."""
    confidence: float
    """From 0 to 1; a doubtful object ranks below a sure one."""
    center: list[float]
    """`[x, y]` of the whole object's centre, hidden parts included."""
    angle: float
    """Degrees, relative to the representative or to the template."""
    visible: float
    """The share that is neither hidden nor outside the picture."""
    scale: float | None = None
    """The size relative to the template; only `find` gives it."""

    def to_dict(self) -> dict[str, Any]:
        """The object as the command's JSON has it. `Object(**fields)` is the way back."""
        return {key: value for key, value in asdict(self).items() if value is not None}


class Found(list[Object]):
    """A list of objects, and how long it took to find them."""

    seconds: float
    """The wall time of the work on the decoded pixels."""

    def __init__(self, objects: Iterable[Object] = (), seconds: float = 0.0) -> None:
        super().__init__(objects)
        self.seconds = seconds
