"""Fits the detector's judges. See README.md in this folder."""

import argparse
from collections import defaultdict
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

HIDDEN = 48
STEPS = 4000
# Noise on the measures, in standard deviations, so that a judge does not lean on what only generated scenes show.
JITTER = {"objects": 0.35}
USUAL_JITTER = 0.2


def fit(name: str, rows: Tensor) -> Tensor:
    """The weights, as `discover/judge` reads them. Each row has a scene's number, the answer and the measures."""
    if not rows.isfinite().all():
        raise SystemExit(f"a measure of the {name} judge is not a number")
    is_held_out, answers, measures = rows[:, 0] % 7 == 0, rows[:, 1], rows[:, 2:]
    mean, deviation = measures.mean(0), measures.std(0) + 0.02
    inputs = (measures - mean) / deviation
    first, last = torch.nn.Linear(inputs.shape[1], HIDDEN), torch.nn.Linear(HIDDEN, 1)

    def loss(inputs: Tensor, answers: Tensor) -> Tensor:
        return functional.binary_cross_entropy_with_logits(last(first(inputs).relu())[:, 0], answers)

    optimiser = torch.optim.AdamW([*first.parameters(), *last.parameters()], weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.02, total_steps=STEPS)
    jitter = JITTER.get(name, USUAL_JITTER)
    taught = (~is_held_out).nonzero()[:, 0]
    for _ in range(STEPS):
        batch = taught[torch.randint(len(taught), (512,))]
        loss(inputs[batch] + jitter * torch.randn(len(batch), inputs.shape[1]), answers[batch]).backward()
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
    blind = functional.binary_cross_entropy(answers.mean().expand_as(answers), answers)
    own, other = (loss(inputs[part], answers[part]).item() for part in (~is_held_out, is_held_out))
    print(f"{name}: {len(rows)} lessons; loss {own:.3f}, held out {other:.3f}, without measures {blind:.3f}")
    weights = first.weight / deviation
    return torch.cat([last.bias, last.weight[0], first.bias - weights @ mean, weights.T.flatten()]).detach()


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m fit.judges", description=__doc__)
    parser.add_argument("lessons", type=Path, help="what the judge_lessons example printed")
    parser.add_argument("output", type=Path, help="the folder for the weights")
    args = parser.parse_args()
    torch.manual_seed(0)
    torch.set_num_threads(1)
    lessons = defaultdict(list)
    for line in sorted(args.lessons.read_text().splitlines()):
        name, *numbers = line.split()
        lessons[name].append([float(number) for number in numbers])
    for name, rows in lessons.items():
        (args.output / f"{name}.bin").write_bytes(fit(name, torch.tensor(rows)).numpy().tobytes())


if __name__ == "__main__":
    main()
