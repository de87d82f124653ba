"""Record a run's gait as a video or a film strip. It needs no display."""

from argparse import Namespace

from quadruped.scripts.main import main_of
from quadruped.scripts.options import conditions, load_run


def run(options: Namespace) -> None:
    recorded = load_run(options)
    changes = conditions(recorded, options)
    recorded.record(
        options.out, options.seconds, options.montage, options.drive, course=options.course, progress=True, **changes
    )
    print(f"Wrote {options.out}")


if __name__ == "__main__":
    main_of("record")
