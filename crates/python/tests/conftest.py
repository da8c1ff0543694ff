import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

ROOT = Path(__file__).parents[3]


@pytest.fixture(scope="session")
def command():
    """Runs the native program if $ALCON names it, or else the wheel's, and gives its lines of JSON."""
    program = [os.environ["ALCON"]] if "ALCON" in os.environ else [sys.executable, "-m", "alcon"]

    def run(*arguments):
        output = subprocess.check_output([*program, *map(str, arguments), "--format", "json"], text=True)
        return [json.loads(line) for line in output.splitlines()]

    return run


class Scene:
    def __init__(self, record):
        self.path, self.objects = Path(record["image"]), record["objects"]
        self.truth = self.path.with_name(f"{self.path.stem}_groundtruth.txt")
        self.mask = self.path.with_name(f"{self.path.stem}_mask.png")
        self.template = self.path.parent / "templates" / self.path.stem / "0.png"
        self.pixels = np.asarray(Image.open(self.path))


@pytest.fixture(scope="session")
def scenes(command, tmp_path_factory):
    """A scene of each level, with two kinds of three copies."""

    def generate(level):
        folder = tmp_path_factory.mktemp(f"level{level} 写真")
        options = ["--family", "card", "--kinds", 2, "--copies", 3, "--size", "640x480", "--image-format", "png"]
        return Scene(command("generate", "-l", level, *options, "-o", folder, "--templates", folder / "templates")[0])

    return {level: generate(level) for level in (1, 2, 3)}


@pytest.fixture(scope="session")
def scene(scenes):
    return scenes[2]
