"""What every benchmark needs: the program, its peer, and inputs."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.process import Word, run
from bench.samples import Sample, labelled


@dataclass(frozen=True)
class Workbench:
    alcon: Path
    peer: list[str]
    scratch: Path
    seed: int
    scenes: int
    runs: int
    folders: dict[str, Path]
    """The user's data, by the name of the set that it replaces."""

    def generate(self, name: str, *options: Word, seed: int | None = None) -> Path:
        """Fills the scratch folder of this name, once. The poses go to NAME.jsonl beside it."""
        folder = self.scratch / name
        if not folder.exists():
            seed = self.seed if seed is None else seed
            done = run(self.alcon, "generate", "--seed", seed, "-o", folder, "--format", "json", *options)
            folder.with_suffix(".jsonl").write_text(done.output)
        return folder

    def generate_records(self, name: str, *options: Word) -> list[Any]:
        lines = self.generate(name, *options).with_suffix(".jsonl").read_text().splitlines()
        return [json.loads(line) for line in lines]

    def level(self, level: int) -> list[Sample]:
        name = f"level{level}"
        return labelled(self.folders.get(name) or self.generate(name, "--level", level, "--count", self.scenes))

    def photos(self) -> list[Sample]:
        options: list[Word] = ["--level", 3, "--photo", "--count", self.scenes]
        return labelled(self.folders.get("photos") or self.generate("photos", *options))
