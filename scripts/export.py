"""Write a run's gait as C with an Arduino sketch, as plain Python, ONNX or a CSV of poses, or for OpenCat."""

from argparse import Namespace

from quadruped.export.files import export
from quadruped.export.options import ExportOptions
from quadruped.reports.verdict import verdict
from quadruped.scripts.main import main_of
from quadruped.scripts.options import load_run


def run(options: Namespace) -> None:
    chosen = ExportOptions(
        options.format, options.out, options.open_loop, options.driver, options.servos, options.board, options.imu
    )
    trained = load_run(options)
    exported = export(trained.make_test_env, trained.policy, chosen)
    print(f"Wrote {' and '.join(map(str, exported.paths))}", *exported.notes, sep="\n")
    if exported.gait:
        print(f"Played open loop in the simulator: {verdict(exported.gait)}")


if __name__ == "__main__":
    main_of("export")
