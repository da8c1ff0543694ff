"""The module among threads, signals and other processes."""

import multiprocessing
import os
import re
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from conftest import ROOT
from distributed import Client, LocalCluster

import alcon

EXAMPLES = ROOT / "crates/python/examples"


def test_a_template_serves_several_threads(scene):
    template = alcon.Template(scene.template)
    with ThreadPoolExecutor(4) as threads:
        results = list(threads.map(template.find, [scene.pixels] * 8))
    assert results == [template.find(scene.pixels)] * 8


def test_other_threads_run_and_ctrl_c_ends_a_call_that_is_still_at_work(scene, tmp_path):
    # The call waits for the pipe, which is written only after the call has ended: no clock is involved.
    os.mkfifo(pipe := tmp_path / "picture.png")
    opened, interrupted = threading.Event(), threading.Event()

    def interrupt():
        with pipe.open("wb"):
            opened.set()
            os.kill(os.getpid(), signal.SIGINT)
            assert interrupted.wait(60)

    earlier_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    with ThreadPoolExecutor(1) as threads:
        writer = threads.submit(interrupt)
        with pytest.raises(KeyboardInterrupt):
            alcon.detect(pipe)
        interrupted.set()
        writer.result()
    signal.signal(signal.SIGINT, earlier_handler)
    assert opened.is_set()
    assert len(alcon.detect(scene.pixels)) == 6


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_forked_child_can_detect_after_its_parent_has(scene):
    expected = alcon.detect(scene.pixels)
    with multiprocessing.get_context("fork").Pool(1) as children:
        assert children.apply_async(alcon.detect, [scene.pixels]).get(timeout=120) == expected


def test_the_wheel_installs_the_command(scene, tmp_path):
    def run(*arguments):
        program = Path(sys.executable).with_name("alcon")
        return subprocess.run([program, *arguments], cwd=tmp_path, capture_output=True, text=True, check=False)

    assert run("--version").stdout == f"alcon {alcon.__version__}\n"
    assert [run("detect", *words).returncode for words in (["nothing.png"], [], [scene.path, "--expect=5"])] == [
        1,
        2,
        3,
    ]
    # This one starts child processes of its own.
    compared = run("compare", scene.path.parent, "--level=2", "--variant=default", "--format=json")
    assert '"score":100.0' in compared.stdout, compared.stderr


def test_dask_counts_every_picture_once_although_a_worker_is_lost(scene, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)
    from count_with_dask import count_all

    pictures = [tmp_path / f"{number}.png" for number in range(40)]
    for picture in pictures[1:]:
        picture.symlink_to(scene.path)
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, Client(cluster) as client:
        records, (lost, process) = [], next(iter(client.run(os.getpid).items()))
        for record in count_all(client, map(str, pictures)):
            records.append(record)
            if len(records) == 3:
                assert client.processing([lost])[lost], "the worker should be lost with work in hand"
                os.kill(process, signal.SIGKILL)
        assert lost not in client.nthreads()

    assert sorted(record["image"] for record in records) == sorted(map(str, pictures))
    expected = [found.to_dict() for found in alcon.detect(scene.path)]
    assert [record["image"] for record in records if "error" in record] == [str(pictures[0])]
    assert all(record["objects"] == expected for record in records if "error" not in record)


@pytest.mark.parametrize("page", ["README.md", "docs/libraries.md"])
def test_the_examples_in_the_manual_run(page, monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    exec("\n".join(re.findall(r"```python\n(.*?)```", Path(page).read_text(), re.DOTALL)), {})
    assert capsys.readouterr().out
