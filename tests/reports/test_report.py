import os
import subprocess
from pathlib import Path

import pytest
from helpers import need, saved, urdf_text
from lxml import html
from playwright.sync_api import sync_playwright

import quadruped
from quadruped import defaults
from quadruped.reports.plots import learning_curve
from quadruped.runs.stress import Trouble

pytestmark = pytest.mark.usefixtures("in_mujoco")

NAME = "<script>document.title='run'</script> $x^$"
PROBE = """<script>addEventListener("load", () => { document.body.dataset.seen =
  [...document.querySelectorAll("img, video")].map(e => e.naturalWidth || e.videoWidth || 0).join() })</script>"""


def in_chromium(page):
    """The page's DOM, with the width of each picture and video that the browser could decode."""
    probed = saved(page.read_text() + PROBE, "probed.html")
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    flags += " --disable-component-update --disable-sync --user-data-dir=profile --dump-dom"
    root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    command = [need("chromium"), *flags.split(), *root, probed.as_uri()]
    return html.fromstring(subprocess.run(command, capture_output=True, check=True, timeout=120).stdout)


WEAK = Trouble("strength", (0.9, 0.02, 0.01), "{} times the torque", "Charge it", 1)


@pytest.fixture(autouse=True)
def _a_short_stress_test(monkeypatch):
    monkeypatch.setattr("quadruped.runs.gait_test.TRIAL_S", 4.0)
    monkeypatch.setattr("quadruped.runs.stress.RANDOM_WORLDS", 10)
    monkeypatch.setattr("quadruped.runs.stress.LADDERS", {"weak": WEAK})


def test_a_runs_report_is_whole_offline_and_keeps_names_as_text(cli):
    escaped = NAME.replace("<", "&lt;")
    saved(urdf_text().replace('"crawler"', f'"{escaped}"').replace("front_left_lift", escaped))
    cli("train", "--robot", "robot.urdf", "--minutes", 1, "--out", "run")
    stress = cli.json("evaluate", "run", "--stress", "--engine", "mujoco", "--perfect-world")  # which are its own
    cli("report", "run")
    page = in_chromium(Path("run/report.html"))
    widths = [int(width) for width in page.body.get("data-seen").split(",")]
    assert len(widths) == 6 and widths[0] == 640 and min(widths) > 0
    assert page.findtext(".//title").startswith(NAME) and len(page.findall(".//script")) == 1
    assert all(link.startswith("data:") for _, _, link, _ in page.iterlinks())
    for words in (
        "Footfalls",
        "critic's cells",
        "cost of transport",
        "perfect world, where it makes",
        *(row["condition"] for row in stress["stress"]),
    ):
        assert words in page.text_content()


def test_the_stress_test_says_where_a_gait_stops(cli):
    result = cli.json("evaluate", "crawler", "--stress")
    rows = {row["condition"]: row for row in result["stress"]}
    assert [rows["weak"][key] for key in ("walks_at", "stops_at", "because")] == [0.9, 0.02, "too slow"]
    assert rows["other engine"]["walks_at"] == ("mujoco" if defaults.HAS_BULLET else None)
    assert rows["finer time step (Hz)"]["walks_at"] == 960
    assert result["walks"] and result["random_worlds_walked"] >= 8
    assert result["advice"][0].startswith("With 0.02 times the torque, it ")
    assert result["advice"][0].endswith('Charge it, or train with --set "world.strength=[0.02,1]".')


def test_a_driven_gaits_report_plots_what_was_asked(cli):
    cli("report", "strider", "--out", "report.html")
    assert "Asked and achieved velocity" in Path("report.html").read_text()


@pytest.mark.parametrize("minutes", [0.5, 1.9, 2])
def test_the_learning_curve_ends_at_the_verdict(minutes):
    run = quadruped.train(minutes=minutes)
    gait = run.evaluate()
    tested = learning_curve(run, gait).axes[0].lines[1].get_xydata()
    assert tested[-1] == pytest.approx((minutes, gait.speed_m_s))
    assert tested[:-1, 0].tolist() == [at for at in (1, 1.5) if at < minutes]


def test_a_stress_test_in_other_conditions_is_not_kept(cli, monkeypatch):
    monkeypatch.setattr("quadruped.runs.gait_test.TRIAL_S", 0.4)
    quadruped.train(steps=5, out="run")
    cli("evaluate", "run", "--stress", "--physics-hz", 150)
    assert not Path("run/stress.json").exists()


@pytest.mark.filterwarnings("error:Glyph")
def test_a_page_tells_runs_apart_and_draws_any_name(cli):
    name = "ポチ🐕" + "long" * 30
    saved(urdf_text().replace('"crawler"', f'"{name}"').replace("front_left_", name))
    for out, discount in (("first", 0.5), ("second", 0.6)):
        cli("train", "--robot", "robot.urdf", "--steps", 5, "--set", f"agent.discount={discount}", "--out", out)
    cli("report", "first", "second", "--out", "both.html")
    headings = [heading.text.removeprefix(name) for heading in html.parse("both.html").findall(".//h1")]
    assert headings[0].startswith(" (first): ") and headings[0].endswith(" minutes, agent.discount=0.5")
    assert headings[1].startswith(" (second): ") and headings[1].endswith(" minutes, agent.discount=0.6")


def test_a_studys_page_says_how_it_was_trained_and_fits_a_phone(cli):
    varied = ["--vary", "agent.discount=0.5,0.6", "--vary", "agent.sigma_min=0.05,0.1"]
    cli("compare", *varied, "--seeds", 1, "--minutes", 0.02, "--workers", 1, "--out", "study")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=need("chromium"))
        page = browser.new_page(viewport={"width": 360, "height": 700}, color_scheme="dark")
        page.goto(Path("study/report.html").resolve().as_uri())
        boxes = [each.bounding_box() for each in page.locator("img, td, .keys li").all()]
        assert all(box["x"] + box["width"] <= 360 for box in boxes) and page.locator(".keys li").count() == 4
        assert page.locator("img").first.bounding_box()["height"] > 220
        assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(20, 20, 20)"
        text = page.inner_text("body")
    assert "trained in MuJoCo for 0.02 min" in text and text.count("It does not walk") == 4
