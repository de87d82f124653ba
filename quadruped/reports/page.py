"""One self-contained HTML page about runs and studies."""

import base64
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from os import process_cpu_count
from pathlib import Path
from typing import Any

import jinja2
from matplotlib.figure import Figure
from threadpoolctl import threadpool_limits

from quadruped.errors import InputError
from quadruped.files import write_text
from quadruped.physics import ENGINE_TITLES
from quadruped.render.camera import SIZE
from quadruped.reports import gait_plots
from quadruped.reports.plots import learning_curve, png_of
from quadruped.reports.study_plots import line_keys, study_curves
from quadruped.reports.terminal import cell_text
from quadruped.reports.verdict import parent_in_words, run_verdict
from quadruped.run import Run
from quadruped.runs.course_test import course_table
from quadruped.runs.folder import RunFolder
from quadruped.runs.gait_figures import stride_figures
from quadruped.runs.gait_test import trace_trial
from quadruped.runs.stress import stress_start, stress_table
from quadruped.runs.tour import trace_tour
from quadruped.settings import dotted
from quadruped.studies.index import read_index, read_study
from quadruped.studies.statistics import Result, finished, grouped, summary_rows
from quadruped.tasks.verdict import GaitResult

REPORT = "report.html"
RUN_VIDEO_S = 10.0
STUDY_VIDEO_S = 6.0
SMALL_VIDEO_SIZE = (400, 300)
MAX_STUDY_VIDEOS = 12  # for each robot
IN_TITLE = {"seed", "minutes", "steps"}
MOST_DIFFERENCES = 6


def _data_url(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def _picture(figure: Figure) -> str:
    return _data_url("image/png", png_of(figure))


def _video(run: Run, seconds: float, size: tuple[int, int] = SIZE) -> str:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "gait.mp4")
        run.record(path, seconds, size=size)
        return _data_url("video/mp4", path.read_bytes())


def _form_figures(gait: GaitResult) -> dict[str, float]:
    return {
        "foot slip (m for each m travelled)": gait.foot_slip,
        "lift of the lowest foot (leg lengths)": gait.foot_lift_legs,
        "time on parts other than feet (%)": 100 * gait.off_feet_share,
        "tilt (degrees)": gait.tilt_deg,
        "time at the limit, of the busiest servo (%)": 100 * gait.servo_limit_share,
        "heat of the hottest servo (1 is stalled)": gait.heat,
    }


def _title(run: Run, others: Sequence[Run] = ()) -> str:
    """It names the run's folder, and the settings in which it differs from the others on its page."""
    config = run.config
    budget = f"{run.minutes:.4g} robot minute{'s' * (run.minutes != 1)}" if run.problem.robot else f"{run.steps} steps"
    is_name_shared = any(other is not run and other.path.resolve().name == run.path.resolve().name for other in others)
    folder = "bundled" if run.folder.is_bundled else str(run.path) if is_name_shared else run.path.resolve().name
    facts = [config.agent_name, f"seed {config.seed}", budget, *_differences(run, others)]
    return f"{run.problem.name} ({folder}): {', '.join(facts)}"


def _differences(run: Run, others: Sequence[Run]) -> list[str]:
    """From the runs of its own robot and agent. The title says the rest."""

    def settings(each: Run) -> dict[str, Any]:
        return dict(dotted(each.config.model_dump(mode="json", exclude=IN_TITLE)))

    kind = (run.problem.name, run.config.agent_name)
    peers = [settings(other) for other in others if (other.problem.name, other.config.agent_name) == kind]
    differing = {name: value for name, value in settings(run).items() if any(peer.get(name) != value for peer in peers)}
    return [f"{name}={value}" for name, value in differing.items() if value is not None][:MOST_DIFFERENCES]


def _run_section(run: Run, others: Sequence[Run]) -> dict[str, Any]:
    result = run.evaluate()
    plots = {"Learning curve": learning_curve(run, result)}
    section: dict[str, Any] = {
        "title": _title(run, others),
        "verdict": f"{run_verdict(run, result)} {run.engine_note}",
        "parent": run.config.parent and parent_in_words(run.config),
        "settings": run.folder.config.read_text("utf-8-sig"),
    }
    if run.problem.robot:
        with run.make_test_env() as env:
            trace = trace_trial(env, run.policy)
            if env.task.limits_of(run.policy):
                plots["Asked and achieved velocity, in the video"] = gait_plots.velocities(trace_tour(env, run.policy))
        section["figures"] = _form_figures(result) | stride_figures(run.robot, trace)
        plots["Footfalls"] = gait_plots.footfalls(run.robot, trace)
        plots["Path from above"] = gait_plots.path_from_above(trace)
        plots["Joint angles"] = gait_plots.joint_angles(run.robot, trace)
        if cells := gait_plots.critic_cells(run):
            plots["The critic's cells"] = cells
        stress, course = (run.folder.read_test(name, run.steps) for name in ("stress", "course"))
        section |= {
            "video": _video(run, RUN_VIDEO_S),
            "repairs": run.robot.repairs,
            "stress": stress and stress | {"start": stress_start(stress), "table": stress_table(stress)},
            "course": course and course_table(course, run.robot.leg_length_m),
        }
    return section | {"plots": {title: _picture(figure) for title, figure in plots.items()}}


def _merit(result: Result) -> tuple[float, float]:
    return (0, result["mean_return"]) if result.get("task") else (result["walks"], result["speed_m_s"])


def _own_code(result: Result) -> set[str]:
    """What must be imported to play it."""
    return {name for name in (result["agent"], result.get("task", "")) if ":" in name}


def _best_gaits(folder: Path, groups: dict[str, list[Result]], trusted: Sequence[str]) -> list[dict[str, str]]:
    bests = {label: max(done, key=_merit) for label, runs in groups.items() if (done := finished(runs))}
    ranked = sorted(bests.items(), key=lambda item: _merit(item[1]), reverse=True)[:MAX_STUDY_VIDEOS]
    shown = {label: best for label, best in ranked if _own_code(best) <= set(trusted)}

    def gait(label: str, best: Result) -> dict[str, str]:
        run = Run(RunFolder.find(folder / best["run"]), best["agent"], task=best.get("task") or None)
        figure = f"a return of {best['mean_return']:.4g}" if best.get("task") else f"{best['speed_m_s']:.3f} m/s"
        caption = f"{label}, seed {best['seed']}: {figure}"
        if not (best["walks"] or best.get("task")):
            gravest_fault = best.get("faults", "").partition(";")[0]  # the first releases kept none
            caption += f". It does not walk: {gravest_fault}." if gravest_fault else ". It does not walk."
        return {"caption": caption, "video": _video(run, STUDY_VIDEO_S, SMALL_VIDEO_SIZE)}

    # Drawing and encoding both release Python's lock. OpenBLAS can hang if two threads wake its own after a fork.
    with threadpool_limits(1), ThreadPoolExecutor(process_cpu_count()) as threads:
        return list(threads.map(gait, shown, shown.values()))


def _training_in_words(folder: Path, results: Sequence[Result]) -> list[str]:
    """Each engine and budget, with the agents that had it."""
    agents: dict[str, dict[str, None]] = {}
    for groups in grouped(finished(results)).values():
        for label, (first, *_) in groups.items():
            engine = ENGINE_TITLES[RunFolder.find(folder / first["run"]).read_config().env.engine]
            agents.setdefault(f"in {engine} for {first['minutes']:.4g} min of robot time", {})[label] = None
    if len(agents) == 1:
        return [f"Each run was trained {training}." for training in agents]
    return [f"Trained {training}: {'; '.join(labels)}." for training, labels in agents.items()]


def _study_section(folder: Path, trusted: Sequence[str]) -> dict[str, Any]:
    results = read_study(folder)
    planned = len(read_index(folder))
    count = f"{planned} runs" if len(results) == planned else f"stopped after {len(results)} of its {planned} runs"
    return {
        "title": f"Study {folder.resolve().name}: {count}",
        "training": _training_in_words(folder, results),
        "table": summary_rows(results),
        "failures": [{"run": result["run"], "error": result["error"]} for result in results if result["error"]],
        "robots": [
            {
                "name": robot,
                "curves": {title: _picture(figure) for title, figure in study_curves(groups).items()},
                "keys": line_keys(groups),
                "gaits": _best_gaits(folder, groups, trusted),
            }
            for robot, groups in grouped(results).items()
        ],
    }


def _rendered(template: str, **context: Any) -> str:
    templates = jinja2.Environment(loader=jinja2.PackageLoader("quadruped.reports"), autoescape=True, trim_blocks=True)
    templates.filters["cell"] = cell_text
    return templates.get_template(template).render(context)


def write_page(out: Path, runs: Sequence[Run] = (), studies: Sequence[Path] = (), trusted: Sequence[str] = ()) -> None:
    """`trusted` names the user's own agents and tasks again, for the studies that were made with it."""
    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"A report must be an .html file, not '{out}'.")
    study_sections = [_study_section(folder, trusted) for folder in studies]
    write_text(out, _rendered(REPORT, studies=study_sections, runs=[_run_section(run, runs) for run in runs]))


def cell(run: Run) -> str:
    """A run's verdict, video and learning curve, as HTML for a notebook."""
    result = run.evaluate()
    return _rendered(
        "cell.html",
        title=_title(run),
        verdict=f"{run_verdict(run, result)} {run.engine_note}",
        video=run.problem.robot and _video(run, RUN_VIDEO_S, SMALL_VIDEO_SIZE),
        curve=_picture(learning_curve(run, result)),
    )
