"""Progress bars for training and for studies."""

import math
import sys
from pathlib import Path
from typing import Any, Self

from tqdm import tqdm

from quadruped.bars import advance, counting, progress_bar
from quadruped.errors import RewardError
from quadruped.physics import ENGINE_TITLES
from quadruped.reports.advice import run_arguments
from quadruped.reports.verdict import NOT_STANDING, parent_in_words
from quadruped.runs.loop import Trainer
from quadruped.runs.progress import Progress
from quadruped.studies.compare import run_study
from quadruped.studies.plan import Job


class TrainingDisplay:
    """A progress bar, and how to go on if training is cut short."""

    def __init__(self, trainer: Trainer, watching: bool) -> None:
        self._trainer = trainer
        self._watching = watching

    def __enter__(self) -> Self:
        """Say what is being trained, and follow the trainer's rows."""
        trainer = self._trainer
        config = trainer.config
        robot = trainer.problem.robot
        print("\n".join(self._opening_lines(trainer)), flush=True)
        self._bar = progress_bar(config.total_steps, trainer.progress.steps)

        def show(progress: Progress) -> None:
            text = f"{progress.steps} of {config.total_steps} steps"
            if robot:
                row = progress.rows[-1]
                minutes = config.total_steps / config.steps_per_minute
                text = f"{row['minutes']:.1f} of {minutes:.4g} robot min"
                text += "" if math.isnan(row["path_speed_m_s"]) else f", {row['path_speed_m_s']:z.2f} m/s"
            advance(self._bar, progress.steps, text)

        trainer.on_row = show
        return self

    def _opening_lines(self, trainer: Trainer) -> list[str]:
        config, robot = trainer.config, trainer.problem.robot
        engine = f" in {ENGINE_TITLES[config.env.engine]}" if robot else ""
        lines = [f"Training {config.agent_name} on {trainer.problem.name}{engine}, into {trainer.folder.path}"]
        if config.parent:
            lines.append(f"It starts from {parent_in_words(config)}.")
        if robot:
            lines += [f"- {line}" for line in robot.repairs]
            if not robot.stands:
                lines.append(NOT_STANDING)
        if self._watching:
            lines.append("Close the viewer to finish at full speed.")
        return lines

    def __exit__(self, kind: type[BaseException] | None, *_: Any) -> None:
        self._bar.update(self._trainer.progress.steps - self._bar.n)
        self._bar.close()
        if kind is not None and issubclass(kind, KeyboardInterrupt | OSError | RewardError):
            print(f"Go on with: quadruped train --resume {run_arguments(self._trainer)}", file=sys.stderr)


def run_study_shown(
    jobs: list[Job], out: Path, workers: int | None, cluster: str | None = None
) -> list[dict[str, Any]]:
    """Run a study under one progress bar."""
    with counting("runs") as show:
        return run_study(
            jobs, out, workers, cluster, lambda done: show(done, len(jobs)), lambda news: tqdm.write(news, sys.stderr)
        )
