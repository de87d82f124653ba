"""Train a robot to walk."""

from argparse import ArgumentParser, Namespace

from quadruped.scripts.main import main_of
from quadruped.scripts.options import ENGINES, ROBOT_HELP, add_set

AGENT_HELP = (
    "actor-critic (default), planner, cma-es, natural-actor-critic, mixture-actor-critic, q-learning, "
    "profit-sharing, sac, ppo, or package.module:Class"
)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--robot", metavar="NAME|FILE", help=f"{ROBOT_HELP} (default: crawler)")
    parser.add_argument("--agent", metavar="NAME", help=AGENT_HELP)
    parser.add_argument("--seed", type=int, metavar="N", help="default: 0")
    parser.add_argument("--minutes", type=float, metavar="M", help="robot time, in total (default: 80)")
    parser.add_argument("--out", metavar="RUN", help="a new folder for the run (default: one under runs/)")
    parser.add_argument("--engine", choices=ENGINES, help="default: bullet")
    parser.add_argument("--config", metavar="FILE.toml", help="settings, which the other options override")
    add_set(parser, "agent.discount=0.9")
    parser.add_argument("--resume", metavar="RUN", help="go on with a run")
    parser.add_argument("--watch", action="store_true", help="show it learning in a window")
    parser.add_argument("--reward", metavar="MODULE:FUNCTION", help="your own reward")
    parser.add_argument("--env", metavar="GYMNASIUM_ID", help="another environment, in place of the robot")
    parser.add_argument("--steps", type=int, metavar="N", help="the budget in actions; needed with --env")


def run(options: Namespace) -> None:
    from quadruped.agents.kernels import start_in_python
    from quadruped.runs.training import train
    from quadruped.settings import parse_pairs
    from quadruped.views.terminal import TrainingDisplay, print_summary

    start_in_python()
    arguments = {name: value for name, value in vars(options).items() if name not in ("command", "set")}
    with TrainingDisplay(options.watch) as display:
        trained = train(**arguments, settings=parse_pairs(options.set), on_start=display.start)
    print_summary(trained)


if __name__ == "__main__":
    main_of("train")
