"""`alcon detect` beside its peer, and as the picture, the crowd and the folder grow."""

import math
import shutil

from bench.grading import Grade, detect_command, grade, race
from bench.process import Word, fastest, run
from bench.samples import Sample, labelled, read_picture, rescale
from bench.table import duration, print_header, print_row, verdict
from bench.workbench import Workbench

TIMES_AS_FAST = {1: 15, 2: 5, 3: 2, None: 2}
"""The target by level. Photographs are given no level."""


def against_peer(bench: Workbench) -> None:
    print_header("job", "alcon", "peer", "times as fast", "target", "alcon's score", "peer's score")
    for level, target in TIMES_AS_FAST.items():
        name, samples = (f"level {level}", bench.level(level)) if level else ("photographs", bench.photos())
        ours, peer = race(bench.alcon, [detect_command(bench.alcon), bench.peer], samples, level, bench.runs)
        scores = f"{ours.score:.1f}", f"{peer.score:.1f}"
        print_race(f"{name}, median of {len(samples)}", ours.median_seconds, peer.median_seconds, target, *scores)
        if level:
            pairs = zip(ours.seconds, peer.seconds, samples, strict=True)
            our_seconds, peer_seconds, sample = min(pairs, key=lambda pair: pair[1] / pair[0])
            print_race(f"{name}, worst ratio ({sample.image.stem})", our_seconds, peer_seconds, target / 4, "", "")


def print_race(job: str, ours: float, peer: float, target: float, *scores: str) -> None:
    ratio = peer / ours
    print_row(job, duration(ours), duration(peer), f"{ratio:.2f}", verdict(f"{target:g}", ratio >= target), *scores)


def growth(bench: Workbench) -> None:
    print_header("job", "large", "small", "ratio", "peak memory", "target", "scores, large and small")

    def compare(job: str, samples: list[Sample], ratio: int, mib: float = math.inf, score: int = 0) -> None:
        small, large = (grade_one(bench, sample) for sample in samples)
        measured = large.median_seconds / small.median_seconds
        target = f"{ratio}" + f", {mib} MiB" * math.isfinite(mib) + f", score {score}" * bool(score)
        outcome = verdict(target, measured <= ratio, large.peak_mib < mib, large.score >= score)
        times = duration(large.median_seconds), duration(small.median_seconds)
        scores = f"{large.score:.1f}, {small.score:.1f}"
        print_row(job, *times, f"{measured:.2f}", f"{large.peak_mib:.0f} MiB", outcome, scores)

    compare("10 megapixels with 300 objects, against 1 with 30", larger_scenes(bench), 12, mib=500, score=85)
    compare("a photograph at 48 megapixels, against 1", enlarged_photo(bench), 3, mib=1024)
    compare("2,000 small touching copies, against 200", crowds(bench), 12)
    print_folder_row(bench)


def grade_one(bench: Workbench, sample: Sample) -> Grade:
    return grade(bench.alcon, detect_command(bench.alcon), [sample], runs=bench.runs)


def larger_scenes(bench: Workbench) -> list[Sample]:
    if "scale" in bench.folders:
        by_size = sorted(labelled(bench.folders["scale"]), key=lambda sample: sample.image.stat().st_size)
        return [by_size[0], by_size[-1]]
    options: list[Word] = ["--family", "mixed", "--kinds", 6, "--object-size", 130]
    return two_sizes(bench, "heaps", options, {30: "1155x866", 300: "3652x2739"})


def crowds(bench: Workbench) -> list[Sample]:
    options: list[Word] = ["--photo", "--family", "tablet", "--kinds", 2, "--layout", "touching", "--ground", "dark"]
    return two_sizes(bench, "crowd", [*options, "--object-size", 26], {200: "632x474", 2000: "2000x1500"})


def two_sizes(bench: Workbench, name: str, options: list[Word], sizes: dict[int, str]) -> list[Sample]:
    """The same kinds at the same density."""
    return [
        labelled(bench.generate(f"{name}{total}", "--level", 3, *options, "--total", total, "--size", size))[0]
        for total, size in sizes.items()
    ]


def enlarged_photo(bench: Workbench) -> list[Sample]:
    photo = bench.photos()[0]
    megapixels = math.prod(read_picture(photo.image).shape[:2]) / 1e6
    folder = bench.scratch / "enlarged"
    return [photo.changed(rescale(math.sqrt(size / megapixels)), folder / f"{size}mp.jpg") for size in (1, 48)]


def print_folder_row(bench: Workbench) -> None:
    samples = bench.level(2)
    for count in (100, 1000):
        folder = bench.scratch / f"folder{count}"
        folder.mkdir()
        for number in range(count):
            image = samples[number % len(samples)].image
            shutil.copy(image, folder / f"{number}{image.suffix}")

    command = [*detect_command(bench.alcon), "--level", 2, "--threads"]
    tenth = run(*command, 2, bench.scratch / "folder100")
    one, two = (fastest(min(bench.runs, 2), *command, threads, bench.scratch / "folder1000") for threads in (1, 2))
    ratio, memory = one.seconds / two.seconds, f"{two.peak_mib:.0f} MiB ({tenth.peak_mib:.0f} for 100)"
    # The allocator alone makes the peak vary by a quarter.
    outcome = verdict("at least 1.8, constant memory", ratio >= 1.8, two.peak_mib <= 1.25 * tenth.peak_mib)
    times = duration(one.seconds), duration(two.seconds)
    print_row("1,000 images on one thread, against two", *times, f"{ratio:.2f}", memory, outcome, "")
