"""Launches kernels/tunable/convolution.cl under a tuning, to compare with measured times."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl

SOURCE = Path(__file__).parents[3] / "kernels/tunable/convolution.cl"
MEASURED_SIZE, SIDE = 4096, 15


def prepare(queue: Any, size: int) -> tuple[Callable[[dict[str, int]], Any], float]:
    """The launch, and the factor from its work to that of the measured size."""
    random = np.random.default_rng(0)
    image = random.random((size + SIDE - 1) ** 2, np.float32)
    buffers = [cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=image) for _ in "ab"]
    weights = ",".join(f"{weight:.3f}f" for weight in 0.1 + random.random(SIDE * SIDE))

    def launch(tuning: dict[str, int]) -> Any:
        macros = {**tuning, "SIZE": size, "WEIGHTS": weights}
        options = [f"-D{name}={value}" for name, value in macros.items()]
        kernel = cl.Program(queue.context, SOURCE.read_text()).build(options).convolution
        groups = [-(-size // (tuning[f"B{axis}"] * tuning[f"T{axis}"])) for axis in "XY"]
        return kernel(queue, groups, (tuning["BX"], tuning["BY"]), *buffers, g_times_l=True)

    return launch, (MEASURED_SIZE / size) ** 2
