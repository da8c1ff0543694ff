"""Every command, from the start of its process to its exit."""

from pathlib import Path

from bench.detection import enlarged_photo
from bench.process import Word, fastest
from bench.samples import labelled
from bench.scoring import coco_job
from bench.search import generated_cases
from bench.table import duration, print_header, print_row, verdict
from bench.workbench import Workbench


def start_to_exit(bench: Workbench) -> None:
    print_header("command", "start to exit", "peak memory", "target")

    def time(job: str, *arguments: Word, under: float | None = None) -> None:
        done = fastest(bench.runs, bench.alcon, *arguments)
        outcome = verdict(f"under {duration(under)}", done.seconds < under) if under else ""
        print_row(job, duration(done.seconds), f"{done.peak_mib:.0f} MiB", outcome)

    out = bench.scratch / "out"
    out.mkdir()
    time("`--version`", "--version", under=0.005)
    time("`completions`", "completions", "bash")
    for level in (1, 2, 3):
        time(f"`generate`, 10 scenes of level {level}", "generate", "--level", level, "--count", 10, "-o", out / "new")
    time("`generate`, 12 megapixels", "generate", "--level", 3, "--photo", "--size", "4000x3000", "-o", out / "new")

    for sample in enlarged_photo(bench):
        time(f"`detect`, {sample.image.name}", "detect", sample.image)
        time("the same with `--draw`", "detect", sample.image, "--draw", out / "drawn.jpg")
    kit = labelled(bench.generate("kit", "--level", 2, "--image-format", "ppm"))[0]
    time("the kit's form, level 2", "-l", 2, "-e", kit.truth, kit.image)
    folder = bench.level(2)[0].image.parent
    time(f"`detect --same-kinds`, {len(bench.level(2))} scenes", "detect", folder, "--same-kinds")
    time("`compare --report` on the same", "compare", folder, "--level", 2, "--report", out / "compare.html")
    case = generated_cases(bench)[0]
    time("`find`", "find", case.template, case.image)

    truth, results = coco_job(bench)
    time("`score --plots`, the COCO job", "score", truth, results, "--plots", out / "plots")
    time("`score --report`", "score", truth, results, "--report", out / "score.html")
    time("`convert` its truth to 5,000 text files", "convert", truth, "--to", "text", "-o", out / "text")
    time("`sweep`, 1 checkpoint", "sweep", truth, results, "-o", out / "sweep")
    detections = with_confidences(out / "text", out / "detections")
    time("`pascalvoc`, 5,000 files a side", "pascalvoc", "-gt", out / "text", "-det", detections, "-sp", out / "pascal")


def with_confidences(truths: Path, detections: Path) -> Path:
    detections.mkdir()
    for number, path in enumerate(truths.glob("*.txt")):
        rows = [line.rsplit(maxsplit=4) for line in path.read_text().splitlines()]
        text = "".join(f"{name} 0.{number} {' '.join(box)}\n" for name, *box in rows)
        (detections / path.name).write_text(text)
    return detections
