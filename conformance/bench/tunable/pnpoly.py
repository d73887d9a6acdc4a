"""Launches kernels/tunable/pnpoly.cl under a tuning, to compare with measured times."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl

SOURCE = Path(__file__).parents[3] / "kernels/tunable/pnpoly.cl"
POINTS, CORNERS = 20_000_000, 600


def prepare(queue: Any, size: int) -> tuple[Callable[[dict[str, int]], Any], float]:
    """As in convolution.py. A size of 4096 stands for the measured number of points."""
    random, count = np.random.default_rng(0), POINTS * size // 4096
    angles = np.sort(random.random(CORNERS)) * 2 * np.pi
    arrays = (np.zeros(count, np.int32), random.standard_normal(2 * count, np.float32),
              np.stack([np.cos(angles), np.sin(angles)], 1).astype(np.float32))
    buffers = [cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=each)
               for each in arrays]

    def launch(tuning: dict[str, int]) -> Any:
        options = [f"-D{name}={value}" for name, value in {**tuning, "CORNERS": CORNERS}.items()]
        kernel = cl.Program(queue.context, SOURCE.read_text()).build(options).pnpoly
        groups = -(-count // (tuning["BLOCK"] * tuning["TILE"]))
        return kernel(queue, (groups,), (tuning["BLOCK"],), *buffers, np.int32(count),
                      g_times_l=True)

    return launch, POINTS / count
