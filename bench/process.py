"""Commands, timed from start to exit."""

import json
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Word = str | int | Path


@dataclass(frozen=True)
class Run:
    output: str
    seconds: float
    peak_mib: float

    def json(self) -> Any:
        """The last line of the output."""
        return json.loads(self.output.splitlines()[-1])


def run(*command: Word) -> Run:
    """Ends the program, with the command's own message, if the command fails."""
    words = [str(word) for word in command]
    stopwatch = [sys.executable, "-I", "-S", str(Path(__file__).with_name("stopwatch.py"))]
    done = subprocess.run([*stopwatch, *words], capture_output=True, text=True, check=False)
    messages, _, last_line = done.stderr.rstrip().rpartition("\n")
    if done.returncode != 0:
        sys.exit(f"{shlex.join(words)} failed:\n{messages.strip()}")
    seconds, peak_bytes = last_line.split()
    return Run(done.stdout, float(seconds), int(peak_bytes) / 2**20)


def fastest(runs: int, *command: Word) -> Run:
    return min((run(*command) for _ in range(runs)), key=lambda done: done.seconds)
