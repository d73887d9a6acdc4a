"""What this machine can run."""

from pathlib import Path

FEATURES = {"avx512": "avx512vl", "avx2": "avx2", "sse": "sse2"}


def instruction_sets() -> list[str]:
    """As --instruction-set names them."""
    present = Path("/proc/cpuinfo").read_text().split()
    return [name for name, feature in FEATURES.items() if feature in present]
