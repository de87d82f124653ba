"""Train a robot to walk."""

from argparse import Namespace

from quadruped.reports.advice import next_commands
from quadruped.reports.plots import learning_curve, save_figure
from quadruped.reports.progress import TrainingDisplay
from quadruped.reports.verdict import run_verdict
from quadruped.runs.training import train
from quadruped.scripts.main import main_of
from quadruped.settings import parse_pairs


def run(options: Namespace) -> None:
    arguments = {name: value for name, value in vars(options).items() if name not in ("script", "set")}
    with TrainingDisplay(options.watch) as display:
        trained = train(**arguments, settings=parse_pairs(options.set), on_start=display.start)
    result = trained.evaluate()
    print(run_verdict(trained, result), flush=True)
    save_figure(learning_curve(trained), trained.folder.curve)
    print(f"Learning curve: {trained.folder.curve}")
    if trained.subject.robot:
        print("Next:")
        for why, command in next_commands(trained, result).items():
            print(f"  quadruped {command}    # {why}")


if __name__ == "__main__":
    main_of("train")
