"""What the build is for, and what this machine can run of it."""

import re
from pathlib import Path

from conformance.harness.paths import LAUNCHER, ROOT

FEATURES = {"avx512": "avx512vl", "avx2": "avx2", "sse": "sse2"}
[LLVM_VERSION] = re.findall(r"set\(LLVM_VERSION (\d+)\)", (ROOT / "CMakeLists.txt").read_text())
CLANG = f"clang-{LLVM_VERSION}"


def is_arm64() -> bool:
    """From the launcher's ELF header, since it may be emulated."""
    with LAUNCHER.open("rb") as launcher:
        return launcher.read(20)[18] == 183


def instruction_sets() -> list[str]:
    """As --instruction-set names them."""
    if is_arm64():
        return ["host", "neon"]
    present = Path("/proc/cpuinfo").read_text().split()
    return [name for name, feature in FEATURES.items() if feature in present]
