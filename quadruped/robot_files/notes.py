"""What was repaired or guessed, kept as one plain line for each kind."""

NAMES_SHOWN = 4


class Notes:
    def __init__(self) -> None:
        self._subjects: dict[str, dict[str, None]] = {}

    def add(self, note: str, problem: str = "") -> None:
        """Record `note`, about the link, joint or file `problem`."""
        self._subjects.setdefault(note, {})[problem] = None

    def lines(self) -> tuple[str, ...]:
        lines = []
        for note, subjects in self._subjects.items():
            names = [name for name in subjects if name]
            more = f" and {len(names) - NAMES_SHOWN} more" if len(names) > NAMES_SHOWN else ""
            lines.append(f"{note}: {', '.join(names[:NAMES_SHOWN])}{more}." if names else f"{note}.")
        return tuple(lines)
