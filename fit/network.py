"""The outline score, a small U-shaped stack of filters. `discover/relief/network.rs` applies the same one."""

import torch
from torch import Tensor
from torch.nn import functional

# Each filter's side, stride, input planes and output planes, in the order in which they are applied.
FILTERS = [
    *[(4, 2, 8, 32)],
    *[(2, 2, 32, 32), (3, 1, 32, 32)],
    *[(2, 2, 32, 48), (3, 1, 48, 48), (3, 1, 48, 48)],
    *[(2, 2, 48, 64), (3, 1, 64, 64), (3, 1, 64, 64), (3, 1, 64, 64)],
    *[(1, 1, 64, 48), (3, 1, 48, 48), (3, 1, 48, 48)],
    *[(1, 1, 48, 32), (3, 1, 32, 32), (3, 1, 32, 32)],
    *[(1, 1, 32, 32), (3, 1, 32, 16), (1, 1, 16, 16)],
]
# How many filters add to each level on the way down, and on the way up.
DOWN, UP = (1, 2, 3), (2, 2, 0)

# For each filter, a matrix with a row for each output plane, and the biases.
Weights = list[tuple[Tensor, Tensor]]


def initial_weights() -> Weights:
    def matrix(side: int, stride: int, inputs: int, outputs: int) -> Tensor:
        terms = side * side * inputs
        return (torch.randn(outputs, terms) * (1.2 if stride == 2 else 0.6) / terms**0.5).requires_grad_()

    return [(matrix(*shape), torch.zeros(shape[3], requires_grad=True)) for shape in FILTERS]


def inputs(colour: Tensor, ground: Tensor) -> Tensor:
    """The colour, its difference from the ground, and fine detail. Faint differences are magnified."""
    luma = (colour @ torch.tensor([0.3, 0.55, 0.15]))[:, None]
    wide = functional.pad(luma, (1, 1, 1, 1), mode="replicate")
    down = wide[..., :-2, :] + 2 * wide[..., 1:-1, :] + wide[..., 2:, :]
    detail = (luma - (down[..., :-2] + 2 * down[..., 1:-1] + down[..., 2:]) / 16)[:, 0, ..., None]
    contrast = colour - ground
    planes = [colour / 128 - 1, 2 * contrast / (contrast.abs() + 24), 2 * detail / (detail.abs() + 4)]
    return torch.cat([*planes, torch.ones_like(detail)], -1).permute(0, 3, 1, 2)


def score(weights: Weights, planes: Tensor) -> Tensor:
    """Four planes: the log-odds of an object and of an outline, and the direction from the upper side to the lower."""
    filters = iter(zip(FILTERS, weights, strict=True))

    def convolve(planes: Tensor) -> Tensor:
        (side, stride, inputs, outputs), (matrix, bias) = next(filters)
        kernel = matrix.view(outputs, side, side, inputs).permute(0, 3, 1, 2)
        return functional.conv2d(planes, kernel, bias, stride, (side - stride) // 2)

    def refine(planes: Tensor, count: int) -> Tensor:
        for _ in range(count):
            planes = (convolve(planes) + planes).relu_()
        return planes

    levels = [convolve(planes).relu_()]
    for count in DOWN:
        levels.append(refine(convolve(levels[-1]).relu_(), count))
    planes = levels.pop()
    for count in UP:
        planes = refine((functional.interpolate(convolve(planes), scale_factor=2) + levels.pop()).relu_(), count)
    return functional.pixel_shuffle(convolve(convolve(planes).relu_()), 2)


def to_bytes(weights: Weights) -> bytes:
    """For each filter: the output planes' steps and biases as `f32`, then each weight as an `i8` count of steps."""
    parts = []
    for matrix, bias in weights:
        steps = matrix.abs().amax(1) / 127
        parts += [steps, bias, (matrix.T / steps).round().to(torch.int8)]
    return b"".join(part.detach().numpy().tobytes() for part in parts)
