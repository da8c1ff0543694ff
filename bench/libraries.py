"""What the Python and C interfaces add to the Rust call, whose own time is the `seconds` of a result."""

import ctypes
import statistics
import sys
import time
import timeit
from collections.abc import Callable
from functools import partial

import cv2
import numpy as np

import alcon
from bench.samples import Sample, read_picture
from bench.search import generated_cases
from bench.table import duration, print_header, print_row, verdict
from bench.workbench import Workbench

CALLS_A_RUN = 5


def overhead(bench: Workbench) -> None:
    print_header("call", "Rust", "Python adds", "target", "Python in all", "C in all")
    library = ctypes.CDLL(
        str(bench.alcon.with_name("libalcon2009.dylib" if sys.platform == "darwin" else "libalcon2009.so"))
    )
    for level in (1, 2, 3):
        rows = [time_level(library, sample, level, bench.runs * CALLS_A_RUN) for sample in bench.level(level)]
        print_call(f"`detect` on an array, level {level}", rows)

    rows = []
    for case in generated_cases(bench):
        pixels = cv2.cvtColor(read_picture(case.image), cv2.COLOR_BGR2RGB)
        rows.append(time_python(partial(alcon.Template(case.template).find, pixels), bench.runs * CALLS_A_RUN))
    print_call("`Template.find` on an array", rows)


def print_call(name: str, rows: list[list[float]]) -> None:
    """Each figure is the median over the pictures."""
    inner, added, *totals = map(statistics.median, zip(*rows, strict=True))
    outcome = verdict("under 5%", added < 0.05 * inner)
    cells = [*map(duration, totals), ""][:2]
    print_row(name, duration(inner), f"{duration(added)}, {added / inner:.1%}", outcome, *cells)


def time_python(call: Callable[[], alcon.Found], calls: int) -> list[float]:
    """The medians of the time inside Rust, of the time outside it, and of the whole."""
    rows = []
    for _ in range(calls):
        start = time.perf_counter()
        inner = call().seconds
        whole = time.perf_counter() - start
        rows.append((inner, whole - inner, whole))
    return [statistics.median(column) for column in zip(*rows, strict=True)]


def time_level(library: ctypes.CDLL, sample: Sample, level: int, calls: int) -> list[float]:
    pixels = cv2.cvtColor(read_picture(sample.image), cv2.COLOR_BGR2RGB)
    mask = read_picture(sample.mask, cv2.IMREAD_GRAYSCALE) if level == 1 and sample.mask else None
    function, free = library[f"my_alg_level{level}"], ctypes.CDLL(None).free
    function.restype, free.argtypes = ctypes.c_void_p, [ctypes.c_void_p]
    buffers = [np.ctypeslib.as_ctypes(array.astype(np.uint8)) for array in (pixels, mask) if array is not None]
    arguments = *buffers, pixels.shape[1], pixels.shape[0], ctypes.byref(ctypes.c_int())
    c_seconds = statistics.median(timeit.repeat(lambda: free(function(*arguments)), number=1, repeat=calls))
    return [*time_python(partial(alcon.detect, pixels, level, mask), calls), c_seconds]
