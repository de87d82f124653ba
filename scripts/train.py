"""Train a robot to walk."""

from argparse import Namespace

from quadruped.api import train
from quadruped.reports.advice import next_commands, print_commands
from quadruped.reports.plots import learning_curve, save_figure
from quadruped.reports.verdict import run_verdict
from quadruped.scripts.main import main_of
from quadruped.scripts.options import browser_port
from quadruped.settings import parse_pairs


def run(options: Namespace) -> None:
    arguments = {
        name: value for name, value in vars(options).items() if name not in ("script", "set", "browser", "port")
    }
    trained = train(**arguments, settings=parse_pairs(options.set), port=browser_port(options), progress=True)
    result = trained.evaluate()
    print(run_verdict(trained, result), flush=True)
    save_figure(learning_curve(trained, result), trained.folder.curve)
    print(f"Learning curve: {trained.folder.curve}")
    if trained.problem.robot:
        print_commands(next_commands(trained, result))


if __name__ == "__main__":
    main_of("train")
