"""The disk cache and the opening of the compiler, as seen from a fresh process each time."""

import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
import unittest
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from conformance.harness.commands import Run
from conformance.harness.host import CLANG, LLVM_VERSION
from conformance.harness.paths import LAUNCHER

# An allocator whose blocks the C library's free would choke on, and the reverse.
OWN_ALLOCATOR = r"""
#include <stdint.h>
#include <string.h>
void *__libc_memalign(size_t, size_t);
void __libc_free(void *);
struct tag { uint64_t magic; size_t size; void *block; size_t poison; };
void *memalign(size_t alignment, size_t size) {
    alignment = alignment < sizeof(struct tag) ? sizeof(struct tag) : alignment;
    char *block = __libc_memalign(alignment, size + alignment);
    ((struct tag *)(block + alignment))[-1] = (struct tag){42, size, block, 0};
    return block + alignment;
}
static struct tag *tag_of(void *p) {
    if (((struct tag *)p)[-1].magic != 42) __builtin_trap();
    return (struct tag *)p - 1;
}
void *malloc(size_t size) { return memalign(16, size); }
void *aligned_alloc(size_t alignment, size_t size) { return memalign(alignment, size); }
int posix_memalign(void **p, size_t alignment, size_t n) { return !(*p = memalign(alignment, n)); }
void *calloc(size_t count, size_t size) { return memset(malloc(count * size), 0, count * size); }
void free(void *p) { if (p) __libc_free(tag_of(p)->block); }
void *realloc(void *p, size_t size) {
    void *moved = malloc(size);
    if (p) memcpy(moved, p, size < tag_of(p)->size ? size : tag_of(p)->size);
    free(p);
    return moved;
}
"""


class CacheTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="heddle é ")))
        self.cache = self.folder / "cache/heddle"
        self.write("k.cl", "kernel void k(global int *p) { *p = 4200; }")

    def write(self, name: str, text: str) -> None:
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
        time.sleep(0.02)  # a file as young as the build is not trusted

    def launch(self, *flags: str, launcher: Path = LAUNCHER,
               before: Callable[[], None] | None = None, **environment: Any) -> Run:
        environment = {**os.environ, "XDG_CACHE_HOME": str(self.cache.parent),
                       "LD_DEBUG": "files", **environment}
        return subprocess.run([launcher, *flags, "k.cl", "--global", "1", "zero:1"],
                              cwd=self.folder, env=environment, capture_output=True, text=True,
                              timeout=120, preexec_fn=before)

    def compiles(self, *flags: str, expected: int = 4200, **environment: Any) -> bool:
        """Run the kernel, check its result, and say whether LLVM was loaded."""
        run = self.launch(*flags, **environment)
        self.assertEqual(run.returncode, 0, run.stderr[-2000:])
        self.assertIn(str(expected), run.stdout)
        return "libLLVM" in run.stderr

    def entries(self) -> list[Path]:
        return sorted(self.cache.glob("?" * 32))

    def test_a_hit_loads_no_llvm(self) -> None:
        for flags in map(str.split, ["", "--engine interpreter", "--sub-group-size 8"]):
            self.assertTrue(self.compiles(*flags))
            self.assertFalse(self.compiles(*flags))

    def test_only_launched_kernels_are_compiled_and_not_for_every_local_size(self) -> None:
        script = """if True:
            import pyopencl as cl
            queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()))
            program = cl.Program(queue.context,
                                 "kernel void used(global int *p) { p[get_local_id(0)] = 1; }"
                                 "kernel void unused(global int *p) { *p = 2; }").build()
            for size in range(1, 100):
                program.used(queue, (size,), (size,), cl.Buffer(queue.context, 0, 400)).wait()"""
        subprocess.run([LAUNCHER, sys.executable, "-c", script], check=True, timeout=120,
                       env={**os.environ, "XDG_CACHE_HOME": str(self.cache.parent)})
        variants = [entry for entry in self.entries() if b"\x7fELF" in entry.read_bytes()]
        self.assertEqual(len(variants), 8 + 1)

    def test_the_cache_can_be_turned_off(self) -> None:
        self.assertTrue(self.compiles(HEDDLE_CACHE="off"))
        self.assertFalse(self.cache.exists())

    def test_a_changed_or_hidden_include_is_noticed(self) -> None:
        self.write("k.cl", "#include <v.h>\nkernel void k(global int *p) { *p = VALUE; }")
        self.write("late/v.h", "#define VALUE 4200")
        flags = ["--build-options", "-I early -I late"]
        self.assertTrue(self.compiles(*flags))
        self.assertFalse(self.compiles(*flags))
        self.write("late/v.h", "#define VALUE 4300")
        self.assertTrue(self.compiles(*flags, expected=4300))
        self.write("early/v.h", "#define VALUE 4400")
        self.assertTrue(self.compiles(*flags, expected=4400))
        self.assertFalse(self.compiles(*flags, expected=4400))

    def test_a_source_that_asks_for_the_time_is_always_compiled(self) -> None:
        self.write("k.cl", "kernel void k(global int *p) { *p = 4191 + sizeof(__TIME__); }")
        self.assertTrue(self.compiles())
        self.assertTrue(self.compiles())

    def test_damaged_entries_are_replaced(self) -> None:
        self.compiles()
        other = b""
        damages = [lambda data: b"", lambda data: data[:len(data) // 2],
                   lambda data: data[:-20] + bytes([data[-20] ^ 1]) + data[-19:],
                   lambda data: other]
        for damage in damages:
            other = self.entries()[0].read_bytes()
            for entry in self.entries():
                entry.write_bytes(damage(entry.read_bytes()))
            self.assertTrue(self.compiles())
            self.assertFalse(self.compiles())

    def test_a_cache_that_cannot_be_written_is_done_without(self) -> None:
        self.assertTrue(self.compiles(XDG_CACHE_HOME="/proc/none"))
        self.assertTrue(self.compiles(XDG_CACHE_HOME=str(self.folder / "k.cl")))
        self.assertTrue(self.compiles(XDG_CACHE_HOME="", HOME=""))

    def test_a_limit_on_file_sizes_does_not_end_the_host(self) -> None:
        def limit() -> None:
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
        self.compiles()
        max(self.entries(), key=lambda entry: b"\x7fELF" in entry.read_bytes()).unlink()
        self.assertTrue(self.compiles(before=limit))

    def test_processes_share_the_cache(self) -> None:
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda _: self.compiles(), range(4)))
        self.assertFalse(self.compiles())
        self.assertEqual(set(self.cache.iterdir()), {*self.entries(), self.cache / "ledger"})

    def test_the_oldest_entries_make_room(self) -> None:
        self.cache.mkdir(parents=True)
        for age in range(1, 30):
            old = self.cache / (f"{age:032x}" + ".draft" * (age == 29))
            old.write_bytes(bytes(100_000))
            os.utime(old, (1e9 - age, 1e9 - age))
        (self.cache / "notes").write_text("not Heddle's")
        (self.cache / "ledger").write_bytes(bytes(31))
        self.assertTrue(self.compiles("--cache-size", "1"))
        self.assertFalse(self.compiles("--cache-size", "1"))
        self.assertLess(sum(path.stat().st_size for path in self.cache.iterdir()), 1 << 20)
        self.assertTrue((self.cache / f"{1:032x}").exists())
        self.assertTrue((self.cache / "notes").exists())
        self.assertFalse(list(self.cache.glob("*.draft")))

    def test_a_missing_compiler_is_named_in_the_log(self) -> None:
        shutil.copytree(LAUNCHER.resolve().parent, self.folder / "copy",
                        ignore=shutil.ignore_patterns("*compiler*"))
        run = self.launch(launcher=self.folder / "copy/heddle", LD_DEBUG="")
        self.assertNotEqual(run.returncode, 0)
        self.assertIn(f"apt install libllvm{LLVM_VERSION} {CLANG}", run.stderr)

    def test_a_host_may_have_its_own_allocator(self) -> None:
        if b"__sanitizer" in LAUNCHER.read_bytes() or b"san_init" in LAUNCHER.read_bytes():
            self.skipTest("a sanitizer is the allocator already")
        with tempfile.TemporaryDirectory() as plain:
            library = f"{plain}/allocator.so"
            subprocess.run(["cc", "-shared", "-fPIC", "-fno-builtin", "-xc", "-", "-o", library],
                           input=OWN_ALLOCATOR, text=True, check=True)
            self.assertTrue(self.compiles(LD_PRELOAD=library))
