"""A run's learning curve and the terms of its reward, as TensorBoard reads them."""

import math
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from tensorboardX import SummaryWriter

from quadruped.runs.folder import Row


class TensorBoardLog:
    def __init__(self, folder: Path, steps: int) -> None:
        """What an earlier log has past these `steps` was lost when its run was killed, and is hidden."""
        self._writer = SummaryWriter(
            str(folder.resolve()), purge_step=steps + 1, flush_secs=2, filename_suffix=f".{steps}"
        )
        self._sums: dict[str, float] = defaultdict(float)
        self._last_steps = steps

    def add(self, terms: Mapping[str, float]) -> None:
        for name, value in terms.items():
            self._sums[name] += value

    def write(self, row: Row) -> None:
        """With each term's mean for a step since the last row."""
        steps = int(row["steps"])
        scalars = {f"reward/{name}": total / (steps - self._last_steps) for name, total in self._sums.items()}
        for name, value in row.items():
            scalars[name.replace("test_", "test/", 1) if name.startswith("test_") else f"curve/{name}"] = value
        for tag, value in scalars.items():
            if math.isfinite(value):
                self._writer.add_scalar(tag, value, steps)
        self._sums.clear()
        self._last_steps = steps

    def close(self) -> None:
        self._writer.close()
