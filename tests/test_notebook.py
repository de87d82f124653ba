from pathlib import Path

import nbformat
import pytest
from helpers import ROOT, saved, urdf_text
from lxml import html
from nbclient import NotebookClient

import quadruped

pytestmark = pytest.mark.usefixtures("in_mujoco")

QUICKLY = """
import quadruped.reports.page
quadruped.reports.page.RUN_VIDEO_S = 0.3
quadruped.defaults.ENGINE = "mujoco"
"""


def test_the_example_notebook_runs_and_shows_its_run():
    notebook = nbformat.read(ROOT / "examples/walk.ipynb", 4)
    notebook.cells.insert(0, nbformat.v4.new_code_cell(QUICKLY))
    NotebookClient(notebook, timeout=240).execute()
    outputs = notebook.cells[2].outputs
    assert "3.0 of 3 robot min" in str(outputs)
    cell = html.fromstring(outputs[-1].data["text/html"])
    assert "It walks" in cell.text_content()
    assert cell.find(".//video").get("src").startswith("data:video/mp4") and cell.find(".//img") is not None
    assert {"gait.mp4", "report.html", "gait.py"} <= {path.name for path in Path().glob("runs/*/*")}


def test_a_cell_keeps_names_as_text_and_needs_no_robot():
    saved(urdf_text().replace('"crawler"', '"&lt;script>"'))
    cell = html.fromstring(quadruped.train("robot.urdf", steps=5, settings={"robot.range": 0.3})._repr_html_())
    assert "<script>" in cell.text_content() and cell.find(".//script") is None
    assert "Mean return" in quadruped.train(env="Pendulum-v1", steps=5)._repr_html_()
