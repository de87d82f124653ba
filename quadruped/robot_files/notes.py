"""What was repaired or guessed, kept as one plain line for each kind."""

from quadruped.robot.model import TO_CHECK

NAMES_SHOWN = 4


class Notes:
    def __init__(self) -> None:
        self._subjects: dict[str, dict[str, None]] = {}

    def add(self, note: str, problem: str = "") -> None:
        """Record `note`, about the link, joint or file `problem`."""
        self._subjects.setdefault(note, {})[problem] = None

    def guess(self, note: str, problem: str = "") -> None:
        """Likewise, for one that decides how the robot walks."""
        self.add(TO_CHECK + note, problem)

    def lines(self) -> tuple[str, ...]:
        lines = []
        for note, subjects in self._subjects.items():
            names = [name for name in subjects if name]
            more = f" and {len(names) - NAMES_SHOWN} more" if len(names) > NAMES_SHOWN else ""
            lines.append(f"{note}: {', '.join(names[:NAMES_SHOWN])}{more}." if names else f"{note}.")
        return tuple(sorted(lines, key=lambda line: not line.startswith(TO_CHECK)))
