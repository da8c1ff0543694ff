"""The HTML report in a real Chromium. `make test-report` runs this, and leaves screenshots in out/screenshots."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from PIL import Image, ImageDraw
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

ROOT = Path(__file__).parents[2]
ALCON = os.environ.get("ALCON", ROOT / "target/release/alcon")
SCREENSHOTS = ROOT / "out/screenshots"
MARKUP = "<img src=x onerror=alert(1)>&amp;"
BOXES = [[20 + 90 * i, 100, 90 + 90 * i, 170] for i in range(5)]
KINDS = [0, 0, 0, 1, 1]


def alcon(folder, *arguments):
    subprocess.run([ALCON, *arguments], cwd=folder, check=True, stdout=subprocess.DEVNULL)


def found(box, label, representative=False):
    return {"label": label, "representative": representative, "box": box, "confidence": 1 - box[0] / 1000}


RIGHT = [found(box, kind, i in (0, 3)) for i, (box, kind) in enumerate(zip(BOXES, KINDS, strict=True))]
# The second object is missed, the third has the wrong label, and the last box is junk.
FLAWED = [RIGHT[0], found(BOXES[2], 1), *RIGHT[3:], found([200, 220, 280, 290], 0)]


def add_picture(folder, stem, objects):
    picture = Image.new("RGB", (480, 320), "ivory")
    for box, kind in zip(BOXES, KINDS, strict=True):
        ImageDraw.Draw(picture).ellipse(box, ["tan", "lightblue"][kind])
    picture.save(folder / f"{stem}.jpg")
    lines = [" ".join(map(str, [*box, kind])) for box, kind in zip(BOXES, KINDS, strict=True)]
    (folder / f"{stem}_groundtruth.txt").write_text("\n".join(["5", *lines]))
    return json.dumps({"image": f"{stem}.jpg", "objects": objects})


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ["headless", "disable-gpu", "disable-background-networking", "disable-component-update"]:
        options.add_argument(f"--{flag}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        driver.set_network_conditions(offline=True, latency=0, throughput=0)
        yield driver


@pytest.fixture
def visit(browser, request):
    def open_page(path, width=1280):
        screen = {"width": width, "height": 1500, "deviceScaleFactor": 1, "mobile": False}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        browser.get(path.as_uri())
        return browser

    yield open_page
    SCREENSHOTS.mkdir(parents=True, exist_ok=True)
    browser.save_screenshot(SCREENSHOTS / f"{request.node.name}.png")
    # A script's error, or anything that the page tried to fetch, would be logged.
    assert browser.get_log("browser") == []


@pytest.fixture(scope="module")
def comparison(tmp_path_factory):
    folder = tmp_path_factory.mktemp("comparison")
    for stem, objects in [("a", RIGHT), ("b", FLAWED), (f"c{MARKUP}", RIGHT[:4])]:
        (folder / f"{stem}.jpg.json").write_text(add_picture(folder, stem, objects))
    entries = ["--command", "replay=sh -c 'cat \"$0.json\"'", "--command", "</script><b>crash=false"]
    alcon(folder, "compare", ".", *entries, "--report", "report.html")
    alcon(folder, "compare", ".", *entries, "--variant", "default", "--metric", "voc", "--report", "voc.html")
    return folder


def select(page, selector):
    return page.find_elements(By.CSS_SELECTOR, selector)


def texts(page, selector):
    return [element.text for element in select(page, selector)]


def shown(page, selector):
    return sum(box.value_of_css_property("display") != "none" for box in select(page, selector))


def test_the_ranking_and_the_worst_image_come_first(visit, comparison):
    page = visit(comparison / "report.html")
    assert texts(page, ".figures tbody td:first-child") == ["replay", "</script><b>crash"]
    assert texts(page, ".card h3") == ["./b.jpg", f"./c{MARKUP}.jpg", "./a.jpg"]
    assert texts(page, ".tally")[0] == "score 56.0: 3 right, 1 missed, 1 junk, 1 wrong label"
    assert len(select(page, ".chart circle")) == 1
    assert select(page, "b, img") == []


def test_errors_differ_by_letter_and_line_as_well_as_by_colour(visit, comparison):
    card = select(visit(comparison / "report.html"), ".card")[0]
    select(card, "button")[0].click()
    assert card.size["width"] > 1000
    assert [texts(card, f".{verdict} text") for verdict in ["missed", "junk", "wrong"]] == [["M"], ["J"], ["W"]]
    lines = [select(card, f".{verdict} rect:not(.halo)")[0] for verdict in ["missed", "junk", "wrong", "right"]]
    styles = {tuple(map(line.value_of_css_property, ["stroke-dasharray", "stroke-width"])) for line in lines}
    assert len(styles) == 4


def test_layers_and_entries_switch(visit, comparison):
    page = visit(comparison / "report.html")
    for switch, truths, results in [("truth", 0, 14), ("results", 15, 0), ("errors", 2, 2)]:
        page.find_element(By.NAME, switch).click()
        assert (shown(page, ".card .truth"), shown(page, ".card .result")) == (truths, results)
        page.find_element(By.NAME, switch).click()
    Select(page.find_element(By.NAME, "entry")).select_by_index(1)
    assert texts(page, ".failure") == ["exited with status 1"] * 3


def test_a_narrow_screen_needs_no_sideways_scrolling(visit, comparison):
    page = visit(comparison / "report.html", width=360)
    assert page.execute_script("return document.documentElement.scrollWidth") <= 360


def test_a_metric_that_ranks_has_a_curve_a_class_and_entry(visit, comparison):
    page = visit(comparison / "voc.html")
    assert len(select(page, ".chart polyline")) == 2 * 3


def test_a_thousand_images_come_a_page_at_a_time(visit, tmp_path):
    lines = [add_picture(tmp_path, f"{i:04}", FLAWED if i == 777 else RIGHT) for i in range(1000)]
    results = tmp_path.with_suffix(".jsonl")
    results.write_text("\n".join(lines))
    alcon(tmp_path, "score", ".", results, "--report", "report.html")
    page = visit(tmp_path / "report.html")
    assert (texts(page, ".card h3")[0], len(select(page, ".card image"))) == ("0777", 24)
    page.find_element(By.ID, "next").click()
    assert texts(page, "#place") == ["25 to 48 of 1000"]
    page.find_element(By.NAME, "filter").send_keys("077")
    assert texts(page, "#place") == ["1 to 11 of 11"]
