"""Runs as a Python program or a notebook has them: trained, loaded, and with what the commands make of them."""

import logging
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from quadruped.paths import PathLike, user_path
from quadruped.robot_files.load import RobotLike
from quadruped.runs.folder import RunFolder
from quadruped.runs.loop import Trainer
from quadruped.runs.request import Request
from quadruped.runs.run import Run as SavedRun
from quadruped.runs.training import train_request
from quadruped.tasks.step import Reward


class Run(SavedRun):
    """Plots and encoders are slow to import, so each method imports its own."""

    def record(
        self,
        out: PathLike,
        seconds: float | None = None,
        montage: bool = False,
        drive: Sequence[float] | None = None,
        **changes: Any,
    ) -> Path:
        """Write an .mp4, a .gif or a film strip's .png. `changes` are to the environment's arguments."""
        from quadruped.runs.recording import record

        path = user_path(out)
        record(self, path, seconds, montage, drive=drive, **changes)
        return path

    def report(self, out: PathLike | None = None) -> Path:
        """Write the HTML page: by default in the run's folder, or here for a bundled gait."""
        from quadruped.reports.page import REPORT, write_page

        default = Path(REPORT) if self.folder.is_bundled else self.path / REPORT
        path = user_path(out or default)
        write_page(path, runs=[self])
        return path

    def export(
        self,
        format: str,
        out: PathLike,
        open_loop: bool = False,
        driver: str | None = None,
        servos: PathLike | None = None,
    ) -> list[Path]:
        """Write the gait for a robot, as `quadruped export` does, and return the files."""
        from quadruped.export.files import Order, export

        servo_path = user_path(servos) if servos else None
        exported = export(self, Order(format, user_path(out), open_loop, driver, servo_path))
        for note in exported.notes:
            logging.getLogger("quadruped").warning(note)
        return exported.paths

    def _repr_html_(self) -> str:
        from quadruped.reports.page import cell

        return cell(self)


def load(
    run: PathLike, agent: str | type | None = None, env: str | None = None, reward: Reward | str | None = None
) -> Run:
    """A run folder, or a bundled robot's gait. Name `agent`, `env` or `reward` again if they were your own code."""
    return Run(RunFolder.find(os.fspath(run)), agent, env, reward)


def train(
    robot: RobotLike | None = None,
    agent: str | type | None = None,
    *,
    seed: int | None = None,
    minutes: float | None = None,
    out: PathLike | None = None,
    engine: str | None = None,
    config: PathLike | None = None,
    settings: Mapping[str, Any] | None = None,
    resume: PathLike | None = None,
    reward: Reward | str | None = None,
    env: str | None = None,
    steps: int | None = None,
    watch: bool = False,
    progress: bool = False,
    on_start: Callable[[Trainer], None] | None = None,
) -> Run:
    """Train an agent and return its run. The arguments are the options of `quadruped train`.

    `settings` holds what `--set` would, such as `{"agent.discount": 0.9}`. With `progress` it shows a bar.
    """
    request = Request(
        robot=robot,
        agent=agent,
        reward=reward,
        options={"gymnasium_id": env, "env": {"engine": engine}, "seed": seed, "minutes": minutes, "steps": steps},
        settings=settings or {},
        file=user_path(config) if config else None,
        resumed=RunFolder.find(Path(resume)) if resume else None,
        out=user_path(out) if out else None,
    )
    starts = [on_start] if on_start else []
    with ExitStack() as stack:
        if progress:
            from quadruped.reports.progress import TrainingDisplay

            starts.append(stack.enter_context(TrainingDisplay(watch)).start)
        trainer = train_request(request, watch, starts)
    chosen = trainer.config
    return Run(trainer.folder, agent or chosen.agent_name, chosen.gymnasium_id, reward or chosen.reward)
