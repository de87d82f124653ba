"""Write one self-contained HTML page about runs or studies."""

from argparse import Namespace
from pathlib import Path

from quadruped.api import load
from quadruped.reports.page import REPORT, write_page
from quadruped.scripts.main import main_of
from quadruped.studies.index import INDEX


def run(options: Namespace) -> None:
    is_one_folder = len(options.runs) == 1 and Path(options.runs[0]).is_dir()
    out = options.out or Path(options.runs[0] if is_one_folder else "", REPORT)
    studies = [Path(source) for source in options.runs if Path(source, INDEX).is_file()]
    runs = [
        load(name, options.agent, options.env, options.reward, options.task)
        for name in options.runs
        if Path(name) not in studies
    ]
    write_page(out, runs, studies, [name for name in (options.agent, options.task) if name])
    print(f"Wrote {out}")


if __name__ == "__main__":
    main_of("report")
