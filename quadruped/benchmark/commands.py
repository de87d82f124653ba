"""What the commands cost, each as a process of its own."""

import os
import subprocess
from collections.abc import Callable, Iterator
from typing import Any

from quadruped import defaults
from quadruped.agents.registry import AGENTS, make_agent
from quadruped.benchmark.bare import train_bare
from quadruped.benchmark.measure import BenchmarkOptions, command_line, cost_of, median_seconds, row
from quadruped.env import QuadrupedEnv
from quadruped.render.camera import SIZE
from quadruped.render.video import FPS
from quadruped.robot_files.load import load_robot, robot_file

VIDEO_S, PEER_FRAMES = 10, 30
LEARNER_STEPS, WARM_UP_STEPS = 1500, 100


def commands(options: BenchmarkOptions) -> Iterator[dict[str, Any]]:
    scratch = options.scratch
    help_s = median_seconds({"": lambda: subprocess.run(command_line("--help"), capture_output=True, check=True)})
    yield row("--help: s", help_s[""])
    no_cache = os.environ | {"NUMBA_CACHE_DIR": str(scratch / "numba"), "MPLCONFIGDIR": str(scratch / "matplotlib")}
    short = ("train", "--minutes", 1, "--out")
    first, again = (cost_of(*short, scratch / name, environment=no_cache) for name in "ab")
    yield row("train, first ever: extra s", first.clock_s - again.clock_s)
    cost_of(*short, scratch / "warm-up")
    default = cost_of("train", "--out", scratch / "default")
    yield row("train, plain: s", default.clock_s)
    yield row("train, plain: s outside physics", default.clock_s - default.physics_s)
    yield row("train, plain: peak MB", default.peak_mb)
    planner = cost_of("train", "--agent", "planner", "--minutes", 20, "--out", scratch / "planner")
    yield row("planner, 20 minutes: s", planner.clock_s)
    yield row("planner, 20 minutes: share outside physics", 1 - planner.physics_s / planner.clock_s)
    cpg = cost_of("train", "--agent", "cpg", "--out", scratch / "cpg")
    yield row("cpg: s", cpg.clock_s)
    if defaults.HAS_BULLET:
        cpg = cost_of("train", "--agent", "cpg", "--engine", "mujoco", "--out", scratch / "cpg-mujoco")
        yield row("cpg, MuJoCo: s", cpg.clock_s, "plain train", default.clock_s)
    for robot in options.robots:
        inspect = cost_of("inspect", robot_file(robot), "--picture", scratch / "stance.png")
        yield row(f"inspect {robot_file(robot).name}: s", inspect.clock_s)
    yield row("report: s", cost_of("report", scratch / "default").clock_s)
    yield row("report: MB", (scratch / "default" / "report.html").stat().st_size / 1e6)


def _peer_pictures() -> Callable[[], Any]:
    from quadruped.benchmark.textbook import textbook_loop

    textbook = textbook_loop(load_robot(), robot_file("crawler"))
    return lambda: [textbook.picture(SIZE) for _ in range(PEER_FRAMES)]


def recording(options: BenchmarkOptions) -> Iterator[dict[str, Any]]:
    """Our whole command, with its start-up, physics and encoding, against the peer's pictures alone."""
    out = options.scratch / "gait.mp4"
    long = cost_of("record", "crawler", "--out", out, "--seconds", 6 * VIDEO_S)
    short = []
    contenders = {"ours": lambda: short.append(cost_of("record", "crawler", "--out", out, "--seconds", VIDEO_S))}
    seconds = median_seconds(contenders | ({"theirs": _peer_pictures()} if defaults.HAS_BULLET else {}), rounds=3)
    ours = VIDEO_S * FPS / seconds["ours"]
    theirs = PEER_FRAMES / seconds["theirs"] if defaults.HAS_BULLET else None
    yield row("record: frames a second", ours, "PyBullet's getCameraImage loop", theirs, more_is_better=True)
    yield row(f"record, {VIDEO_S} s: peak MB", short[-1].peak_mb)
    yield row(f"record, {6 * VIDEO_S} s: peak MB", long.peak_mb)


def learners(options: BenchmarkOptions) -> Iterator[dict[str, Any]]:
    """Acting and learning between real steps of the environment, so with caches as cold as they really are."""
    with QuadrupedEnv() as env:
        for name in AGENTS:
            if name in ("sac", "ppo", "planner", "cpg"):
                continue
            laps = train_bare(make_agent(name, env.task_spec, 0, {}), env, LEARNER_STEPS)
            agent_us, step_us = (1e6 * laps[WARM_UP_STEPS:].mean(axis=0)).tolist()
            yield row(f"{name}: us to act and learn", agent_us, "one env.step", step_us)
