"""Write one self-contained HTML page about runs or studies."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from quadruped.scripts.main import main_of
from quadruped.scripts.options import add_trusted_code


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("runs", nargs="+", metavar="RUN", help="run folders, study folders, crawler or strider")
    parser.add_argument(
        "--out", type=Path, metavar="FILE.html", help="default: report.html in the one folder given, or here"
    )
    add_trusted_code(parser)


def run(options: Namespace) -> None:
    from quadruped.errors import InputError
    from quadruped.views.report import write_report

    is_one_folder = len(options.runs) == 1 and Path(options.runs[0]).is_dir()
    out = options.out or Path(options.runs[0] if is_one_folder else "", "report.html")
    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--out must be an .html file, not '{out}'.")
    write_report(options.runs, out, [options.agent] if options.agent else [], options.env)
    print(f"Wrote {out}")


if __name__ == "__main__":
    main_of("report")
