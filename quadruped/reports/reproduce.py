"""The papers' results, each as a figure and a table."""

from pathlib import Path
from typing import Any, get_args

from matplotlib.figure import Figure

from quadruped import defaults
from quadruped.agents.features import FeatureName
from quadruped.errors import InputError
from quadruped.files import write_csv
from quadruped.render.film import film_strip
from quadruped.reports.plots import new_figure, save_figure
from quadruped.reports.progress import run_study_shown
from quadruped.reports.state_merging import merging_figure, merging_table
from quadruped.reports.study_plots import draw_curves, speed_ranking
from quadruped.run import Run
from quadruped.runs.folder import RunFolder
from quadruped.runs.playback import stride_shots
from quadruped.studies.index import Result
from quadruped.studies.plan import plan
from quadruped.studies.state_merging import state_merging
from quadruped.studies.statistics import finished, grouped, summary_rows
from quadruped.studies.study import Study

GAIT_MINUTES = {"crawler": 80.0, "strider": 120.0}  # as in Kimura and Kobayashi's figure 6
DEFAULT_SEEDS = {"gaits": 10, "state-merging": 200, "ablations": 10}
PAPERS_FORM = {"agent.mirror": False}  # its joints each learn alone
ABLATIONS: list[dict[str, Any]] = [
    {},
    {"agent.mirror": True},
    {"agent.name": "natural-actor-critic"},
    {"agent.name": "mixture-actor-critic"},
    *({"agent.critic": name} for name in get_args(FeatureName) if name != "grid"),
    {"agent.bounds": "clip"},
    {"agent.sigma_squared": False},
    {"agent.truncation": False},
    {"agent.trace": 0},
    {"agent.name": "q-learning"},
    {"agent.name": "profit-sharing"},
    *({"agent.actor": name} for name in get_args(FeatureName) if name != "linear"),
]


def reproduce(
    name: str, out: Path, given: dict[str, Any], engine: str | None, workers: int | None
) -> list[dict[str, Any]]:
    """Writes NAME.png and NAME.csv in `out`, and returns the table. `given` overrides seeds and minutes."""
    if name == "state-merging" and (engine or "minutes" in given):
        raise InputError(f"state-merging has no robot. Leave out {'--engine' if engine else '--minutes'}.")
    settings = {"curve_trials": 1, "env.engine": engine or defaults.ENGINE} | PAPERS_FORM
    common = {"seeds": DEFAULT_SEEDS[name], "set": settings} | given
    study = Study.checked(common)
    if name == "state-merging":
        pairs = state_merging(range(study.first_seed, study.first_seed + study.seeds), workers)
        figure, rows = merging_figure(pairs), merging_table(pairs)
    elif name == "gaits":
        studies = [Study.checked({"robots": [robot], "minutes": m} | common) for robot, m in GAIT_MINUTES.items()]
        results = run_study_shown([job for study in studies for job in plan(study)], out / name, workers)
        figure, rows = _gaits(results, out / name), summary_rows(results)
    else:
        ablations = {"variants": ABLATIONS, "minutes": GAIT_MINUTES["crawler"]}
        results = run_study_shown(plan(Study.checked(ablations | common)), out / name, workers)
        figure, rows = speed_ranking(grouped(results)["crawler"]), summary_rows(results)
    save_figure(figure, out / f"{name}.png")
    write_csv(out / f"{name}.csv", rows)
    return rows


def _gaits(results: list[Result], folder: Path) -> Figure:
    """Each robot's median seed as a film strip, beside the learning curve of all its seeds."""
    figure, axes = new_figure(16, 4.6, columns=2, rows=len(GAIT_MINUTES), width_ratios=[4, 1])
    for (strip_axes, curve_axes), (robot, groups) in zip(axes, grouped(results).items()):
        runs = sorted(finished(*groups.values()), key=lambda result: result["speed_m_s"])
        run = Run(RunFolder(folder / runs[len(runs) // 2]["run"]))
        with run.make_test_env() as env:
            strip_axes.imshow(film_strip(env.robot, stride_shots(env, run.policy), ""))
        strip_axes.set_axis_off()
        strip_axes.set_title(f"{robot} after {run.minutes:g} minutes (the median seed)", loc="left")
        draw_curves(curve_axes, groups, "minutes")
    return figure
