import subprocess
import sys

import pytest
from helpers import assert_same_run

import quadruped

IN_PYTHON = """
import sys, quadruped, quadruped.agents.kernels as kernels
kernels.PYTHON_S = {seconds}
kernels.start_in_python()
quadruped.train(**{arguments!r}, out="python")
print("numba" in sys.modules)
"""


@pytest.mark.parametrize(
    ("agent", "settings", "seconds"),
    [
        ("actor-critic", {}, 1e9),
        ("actor-critic", {"agent.critic": "cmac", "agent.sigma_max": 5, "agent.sigma_start": 3}, 1e9),
        ("actor-critic", {"agent.bounds": "clip", "agent.sigma_squared": False, "agent.sigma_rate": 100}, 1e9),
        ("planner", {}, 1e9),
        ("actor-critic", {}, 0.002),
    ],
    ids=str,
)
def test_a_run_is_the_same_whenever_numba_takes_over(agent, settings, seconds):
    steps = 120 if agent == "planner" else 800
    arguments = {"agent": agent, "steps": steps, "settings": settings | {"curve_trials": 0, "env.period_s": 0.05}}
    code = IN_PYTHON.format(seconds=seconds, arguments=arguments)
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == f"{seconds < 1}\n"
    quadruped.train(**arguments, out="numba")
    assert_same_run("python", "numba")
