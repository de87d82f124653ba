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
    ("settings", "seconds"),
    [
        ({}, 1e9),
        ({"agent.critic": "cmac", "agent.sigma_max": 5, "agent.sigma_start": 3}, 1e9),
        ({"agent.bounds": "clip", "agent.sigma_squared": False, "agent.sigma_rate": 100}, 1e9),
        ({}, 0.002),
    ],
    ids=str,
)
def test_a_run_is_the_same_whenever_numba_takes_over(settings, seconds):
    arguments = {"steps": 800, "settings": settings | {"curve_trials": 0, "env.period_s": 0.05}}
    code = IN_PYTHON.format(seconds=seconds, arguments=arguments)
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == f"{seconds < 1}\n"
    quadruped.train(**arguments, out="numba")
    assert_same_run("python", "numba")
