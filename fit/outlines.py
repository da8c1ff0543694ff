"""Fits the outline score. See README.md in this folder."""

import argparse
from pathlib import Path

import cv2
import torch
from torch import Tensor
from torch.nn import functional

from .lessons import batches
from .network import initial_weights, inputs, score, to_bytes


def loss(scores: Tensor, owners: Tensor) -> Tensor:
    """An outline is the two pixels on either side of a change of owner. A later owner lies on top."""
    wide = functional.pad(owners[:, None], (1, 1, 1, 1), mode="replicate")[:, 0]
    above, below, left, right = wide[:, :-2, 1:-1], wide[:, 2:, 1:-1], wide[:, 1:-1, :-2], wide[:, 1:-1, 2:]
    is_outline = ((above != owners) | (below != owners) | (left != owners) | (right != owners)).float()
    downhill = torch.stack([(left - right).sign(), (above - below).sign()], 1)
    is_inner = (above.minimum(below).minimum(left).minimum(right) > 0).float()
    things = functional.binary_cross_entropy_with_logits(scores[:, 0], (owners > 0).float())
    # Outlines within a heap are rare, and matter most.
    weight = 1 + is_inner * (1 + 1.5 * is_outline)
    outlines = functional.binary_cross_entropy_with_logits(scores[:, 1], is_outline, weight)
    sides = ((scores[:, 2:] - downhill).square().sum(1) * is_outline * weight).mean()
    return torch.stack([0.7 * things, outlines, 0.3 * sides])


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m fit.outlines", description=__doc__)
    parser.add_argument("scenes", type=Path, help="the folder that the outline_scenes example filled")
    parser.add_argument("output", type=Path, help="where the weights go")
    parser.add_argument("--steps", type=int, default=36_000)
    args = parser.parse_args()
    torch.manual_seed(0)
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    weights = initial_weights()
    matrices, biases = zip(*weights, strict=True)
    optimisers = [
        torch.optim.Muon(matrices, lr=0.002, weight_decay=0.03, momentum=0.92, adjust_lr_fn="match_rms_adamw"),
        torch.optim.Adam(biases, lr=0.002),
    ]
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min((step + 1) / 100, 1 - step / args.steps))
        for optimiser in optimisers
    ]
    recent = torch.zeros(3)
    for step, batch in zip(range(1, args.steps + 1), batches(args.scenes, seed=0), strict=False):
        colour, ground, owners = (torch.from_numpy(planes).float() for planes in batch)
        planes = inputs(colour, ground)
        with torch.autocast("cpu", torch.bfloat16):
            scores = score(weights, planes)
        losses = loss(scores.float().contiguous(), owners)
        losses.sum().backward()
        torch.nn.utils.clip_grad_norm_(matrices + biases, 1.0)
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
        recent += losses.detach() / 500
        if step % 500 == 0 or step == args.steps:
            print(f"step {step}: objects, outlines, sides {recent.numpy().round(4)}", flush=True)
            args.output.write_bytes(to_bytes(weights))
            recent.zero_()


if __name__ == "__main__":
    main()
