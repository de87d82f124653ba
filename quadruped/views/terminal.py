"""What the commands print. Users' text goes through print or Text, never through Rich's markup."""

import shlex
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn
from rich.table import Column, Table
from rich.text import Text

from quadruped.runs.gait_test import WALKING_LEGS_S, Gait

if TYPE_CHECKING:
    from quadruped.runs import progress
    from quadruped.runs.loop import Trainer
    from quadruped.runs.run import Run
    from quadruped.studies.plan import Job

NOT_STANDING = "It does not stand. Check its masses, robot.torque and robot.stance."
PIPED_WIDTH = 200


def cell_text(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return "-" if value != value else f"{value:z.0f}" if abs(value) >= 100 else f"{value:z.3g}"
    return "-" if value is None else str(value)


def print_table(rows: Sequence[Mapping[str, Any]]) -> None:
    table = Table(*(Column(Text(name), overflow="fold") for name in rows[0]), box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*(Text(cell_text(value)) for value in row.values()))
    Console(width=None if sys.stdout.isatty() else PIPED_WIDTH).print(table)


def progress_bar() -> Progress:
    return Progress(
        BarColumn(), TextColumn("{task.description}", markup=False), TimeRemainingColumn(), console=Console(stderr=True)
    )


class TrainingDisplay:
    """A progress bar, and how to go on if training is cut short."""

    def __init__(self, watching: bool) -> None:
        self._bar, self._watching = progress_bar(), watching
        self._trainer: Trainer | None = None

    def __enter__(self) -> Self:
        return self

    def start(self, trainer: "Trainer") -> None:
        self._trainer, config = trainer, trainer.config
        robot = getattr(trainer.env, "robot", None)
        lines = [
            f"Training {config.agent_name} on {robot.name if robot else config.gymnasium_id}, in {trainer.folder.path}"
        ]
        if robot:
            lines += [f"- {line}" for line in robot.repairs] + [NOT_STANDING] * (not robot.stands)
        if self._watching:
            from quadruped.views.window import KEYS

            lines.append(f"{KEYS}, and finish at full speed")
        print("\n".join(lines), flush=True)
        task = self._bar.add_task("", total=config.total_steps, completed=trainer.progress.steps)
        self._bar.start()

        def show(learned: "progress.Progress") -> None:
            row, text = learned.rows[-1], f"{learned.steps} of {config.total_steps} steps"
            if robot:
                minutes = config.total_steps / config.steps_per_minute
                text = f"{row['minutes']:.1f} of {minutes:.4g} robot min, {row['path_speed_m_s']:z.2f} m/s"
            self._bar.update(task, completed=learned.steps, description=text)

        trainer.on_row = show

    def __exit__(self, kind: type[BaseException] | None, *_: Any) -> None:
        if self._trainer is None:
            return
        self._bar.stop()
        if kind is not None and issubclass(kind, KeyboardInterrupt | OSError):
            print(f"Go on with: quadruped train --resume {_arguments(self._trainer)}", file=sys.stderr)


def _arguments(run: "Run | Trainer", *options: str) -> str:
    """A run as the arguments of a command, with the user's own code named again."""
    named = [(option, name) for option, name in run.config.code_names().items() if not options or option in options]
    return shlex.join([str(run.folder.path), *(word for pair in named for word in pair)])


def verdict(result: Any) -> str:
    if not isinstance(result, Gait):
        return f"Mean return without exploration: {result.mean_return:.4g}"
    speed = f"{result.speed_m_s:z.3f} m/s ({result.speed_legs_s:z.2f} leg lengths a second)"
    heading = f"Its heading changes by {result.heading_change_deg:.0f} degrees in 20 s."
    if result.walks:
        return f"It walks, at {speed}. {heading}"
    if result.fell:
        return f"It does not walk: it falls in the gait test, and averages {speed}."
    return f"It does not walk: it gains {speed}, and walking is {WALKING_LEGS_S} or more. {heading}"


def print_summary(run: "Run") -> None:
    """Tests the run, draws its learning curve, and says what to do next."""
    result = run.evaluate()
    print(verdict(result), flush=True)  # before Matplotlib, which is slow to load

    from quadruped.views.plots import learning_curve, save_figure

    save_figure(learning_curve(run), run.folder.curve)
    print(f"Learning curve: {run.folder.curve}")
    if isinstance(result, Gait):
        print("Next:", *(f"  quadruped {command}    # {why}" for why, command in _next(run, result).items()), sep="\n")


def _next(run: "Run", result: Gait) -> dict[str, str]:
    """Commands to suggest, by what each is for."""
    path, config = _arguments(run, "--agent", "--env"), run.config
    steps = {
        "watch it": f"play {path}",
        "make a video": f"record {path} --out gait.mp4",
        "see a report": f"report {path}",
    }
    if not result.walks:
        flags = [word for key, value in config.settings_of("robot").items() for word in _set_option(key, value)]
        robot = shlex.join([config.robot_file, *flags])
        steps = {
            "try the planner, which learns fastest": f"train --agent planner --minutes 20 --robot {robot}",
            "train for longer": f"train --resume {_arguments(run)} --minutes {max(20.0, 2 * run.minutes):g}",
            "check forward, the stance and the servos": f"inspect {robot}",
            "see what it does": f"play {path}",
        }
        if config.agent_name == "planner":
            del steps[next(iter(steps))]
    return steps


def _set_option(key: str, value: Any) -> list[str]:
    values = {f"{key}.{name}": item for name, item in value.items()} if isinstance(value, dict) else {key: value}
    return [word for name, item in values.items() for word in ("--set", f"robot.{name}={item}")]


def run_study_shown(
    jobs: "list[Job]", out: Path, workers: int | None, cluster: str | None = None
) -> list[dict[str, Any]]:
    """Run a study under one progress bar."""
    from quadruped.studies.compare import run_study

    bar = progress_bar()
    task = bar.add_task("", total=len(jobs))

    def show(finished: int, failure: str) -> None:
        bar.start()  # not before the first call, so that a refusal stands alone
        bar.update(task, completed=finished, description=f"{finished} of {len(jobs)} runs")
        if failure:
            bar.console.print(Text(failure), soft_wrap=True)

    try:
        return run_study(jobs, out, workers, cluster, show)
    finally:
        if bar.live.is_started:
            bar.stop()
