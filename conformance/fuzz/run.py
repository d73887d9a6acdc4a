"""Build the libFuzzer harnesses of this folder, seed them from a real cache and run each."""

import argparse
import os
import struct
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from conformance.harness.host import CLANG
from conformance.harness.paths import BUILD, LAUNCHER, ROOT

WORK = BUILD / "fuzz"
# What each harness instruments. Anything else that it needs comes from the ordinary build.
SOURCES = {
    "ir_text": ["compiler/ir/*.c"],
    "container": ["icd/runtime/building/container.c"],
    "object": ["device/engines/vector/loader.c",
               f"compiler/target/{os.uname().machine}/relocations.c"],
    "spirv": ["icd/runtime/building/spirv.c"],
    "build_options": ["compiler/base/build_options.c"],
    "core_description": ["device/options/description.c"],
    "print_format": ["device/engines/print.c"],
    "replay": ["device/options/replay.c"],
    "suppressions": ["device/options/suppressions.c"],
    "expression": ["device/debug/parse.c", "device/debug/inquiry.c"],
    "table": [f"icd/launcher/{name}.c" for name in ("table", "cells", "numerals")],
}
LIBRARIES = [str(BUILD / "device/libheddle_device.a"), str(BUILD / "compiler/libheddle_ir.a"),
             "-lxxhash", "-lsleef", "-ljansson", "-lm"]
SEED_KERNEL = """
constant float weights[] = {0.5f, 0.25f};
kernel void k(global int *p)
{
    local int sum;
    for (int i = 0; i < p[0]; i++)
        atomic_add(&sum, tan(weights[i % 2]));
    barrier(CLK_LOCAL_MEM_FENCE);
    vstore2(sum, 0, p);
}
"""
# A header, the memory model, and a 32-bit specialization constant with the ID 1.
SEED_SPIRV = struct.pack(
    "<20I", 0x07230203, 0x10000, 0, 9, 0, 0x3000E, 2, 2, 0x40047, 2, 1, 1,
    0x40015, 1, 32, 0, 0x40032, 1, 2, 7)


def parts_of(container: bytes) -> Iterator[bytes]:
    offset = 80
    for size in struct.unpack_from("<4Q", container, 48):
        yield container[offset:offset + size]
        offset += size // 16 * 16 + 16


def make_seeds() -> dict[str, list[bytes]]:
    source = WORK / "seed.cl"
    source.write_text(SEED_KERNEL)
    subprocess.run([str(LAUNCHER), str(source), "--global", "8", "zero:8"], check=True,
                   env={**os.environ, "XDG_CACHE_HOME": str(WORK)}, stdout=subprocess.DEVNULL)
    entries = [path.read_bytes() for path in (WORK / "heddle").glob("?" * 32)]
    parts = [part for entry in entries for part in parts_of(entry)]
    return {
        "ir_text": [part for part in parts if part.startswith(b"kernel")],
        "container": entries,
        "object": [part for part in parts if part.startswith(b"\x7fELF")],
        "spirv": [SEED_SPIRV],
        "build_options": [b"""-cl-std=CL3.0 -D A="b c" -I'my folder' -Wno-x -DS=',' -UX"""],
        "core_description": [(ROOT / "conformance/cores/version-1.core").read_bytes(), b"cores=1K"],
        "print_format": [b"%+08.3f %s %#v4hhx %*.*lld %c%%\0\3\3\14\2\2\3\0"],
        "replay": [b"k:1:h0-31.2.1+h40.1.1,s1.2.1.1", b"k:2:r77"],
        "suppressions": [b"# a\r\n{\r\n name\r\n kind: data race\r\n source: p[\\*] = *;\r\n}"],
        "expression": [b"(float)p[i + 1]@4 < a.b->c.xy ? -0x1fu : *&q % 1.5e3f && !'a'"],
        "table": [b'1sep=;\nx;"y"\r\n1,5;2\n# c\n1.234,5;3', b"01, 2 3\t4|5"],
    }


def build(name: str) -> Path:
    program = WORK / name
    patterns = [f"conformance/fuzz/{name}.c", "compiler/base/arena.c", *SOURCES[name]]
    sources = [str(path) for pattern in patterns for path in ROOT.glob(pattern)]
    subprocess.run([CLANG, "-g", "-O1", "-fsanitize=fuzzer,address,undefined",
                    "-fno-sanitize-recover=all", "-D_GNU_SOURCE", f"-I{ROOT}", *sources,
                    *LIBRARIES, "-o", str(program)], check=True)
    return program


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev fuzz", description=__doc__)
    parser.add_argument("--seconds", type=int, default=600, help="for each harness")
    parser.add_argument("names", nargs="*", help=f"some of {', '.join(SOURCES)}; all by default")
    arguments = parser.parse_args()
    for name in set(arguments.names) - set(SOURCES):
        parser.error(f"no such harness: {name}")
    WORK.mkdir(exist_ok=True)
    seeds = make_seeds()
    failed = False
    for name in arguments.names or SOURCES:
        corpus = WORK / f"{name}-corpus"
        corpus.mkdir(exist_ok=True)
        for index, seed in enumerate(seeds.get(name, [])):
            (corpus / f"seed-{index}").write_bytes(seed)
        command = [str(build(name)), f"-max_total_time={arguments.seconds}", "-timeout=10",
                   "-verbosity=0", "-print_final_stats=1", str(corpus)]
        before = os.times()
        failed |= subprocess.run(command, cwd=WORK).returncode != 0
        used = sum(os.times()[2:4]) - sum(before[2:4])
        print(f"{name}: {used:.0f} s of processor time", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
