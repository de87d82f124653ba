"""Write one self-contained HTML page about runs or studies."""

from argparse import Namespace
from pathlib import Path

from quadruped.errors import InputError
from quadruped.reports.page import write_report
from quadruped.scripts.main import main_of


def run(options: Namespace) -> None:
    is_one_folder = len(options.runs) == 1 and Path(options.runs[0]).is_dir()
    out = options.out or Path(options.runs[0] if is_one_folder else "", "report.html")
    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--out must be an .html file, not '{out}'.")
    write_report(options.runs, out, [options.agent] if options.agent else [], options.env, options.reward)
    print(f"Wrote {out}")


if __name__ == "__main__":
    main_of("report")
