"""Sources and build options as people write them, and what the build log says of bad ones."""

import ctypes
import tempfile
import unittest
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl

from conformance.harness.arrays import launch, queue
from conformance.harness.host import CLANG

BOM = "\ufeff"
PLAIN = """// Größe: naïve café
#define SUM(a, b) \\
    ((a) + (b))
kernel void k(global int *out)
{
    int größe = sizeof("é");
    out[0] = SUM(größe, __LINE__);
}
"""
SAVED = {
    "plain": PLAIN.encode(),
    "CRLF": PLAIN.replace("\n", "\r\n").encode(),
    "CR": PLAIN.replace("\n", "\r").encode(),
    "byte-order mark": (BOM + PLAIN).encode(),
    "no last newline": PLAIN.rstrip().encode(),
    "Latin-1 comment": PLAIN.encode().replace("naïve".encode(), "naïve".encode("latin-1")),
    "space after a backslash": PLAIN.replace("\\\n", "\\ \n").encode(),
    "zeros after the end": PLAIN.encode() + bytes(3),
}


def create(source: bytes) -> Any:
    """A newer PyOpenCL takes only text."""
    call = ctypes.CDLL("libOpenCL.so.1").clCreateProgramWithSource
    call.restype = ctypes.c_void_p
    text, size = ctypes.c_char_p(source), ctypes.c_size_t(len(source))
    context = ctypes.c_void_p(queue().context.int_ptr)
    handle = call(context, 1, ctypes.byref(text), ctypes.byref(size), None)
    return cl._cl._Program.from_int_ptr(handle, retain=False)


def build(source: str | bytes, options: str = "") -> tuple[Any, str]:
    """The program, or None, and the log. PyOpenCL's own Program would split the options."""
    program = create(source.encode() if isinstance(source, str) else source)
    try:
        program._build(options.encode(), None)
        built = cl.Program(program)
    except cl.Error:
        built = None
    return built, program.get_build_info(queue().device, cl.program_build_info.LOG)


class SourcesTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="my café ")))

    def result(self, source: str | bytes, options: str = "") -> int:
        program, log = build(source, options)
        self.assertTrue(program, log)
        out = np.zeros(1, "i4")
        launch(cl.Kernel(program, "k"), 1, None, out)
        return out[0]

    def value(self, expression: str, options: str = "", before: str = "") -> int:
        return self.result(f"{before}\nkernel void k(global int *p) {{ *p = {expression}; }}",
                           options)

    def refusal(self, source: str | bytes, options: str = "") -> str:
        program, log = build(source, options)
        self.assertIsNone(program, log)
        return log

    def test_sources_and_headers_as_they_are_saved(self) -> None:
        for form, text in SAVED.items():
            with self.subTest(form):
                self.assertEqual(self.result(text), 10)
                (self.folder / "ma tête.h").write_bytes(text)
                self.assertEqual(self.result('#include "ma tête.h"', f'-I "{self.folder}"'), 10)

    def test_files_joined_with_their_byte_order_marks(self) -> None:
        self.assertEqual(self.result(f"{BOM}#define A 1\n{BOM}{PLAIN}"), 11)

    def test_include_folders_in_each_kind_of_quotes(self) -> None:
        (self.folder / "v.h").write_text("#define V 5")
        escaped = str(self.folder).replace(" ", "\\ ")
        for options in (f'-I"{self.folder}"', f"-I '{self.folder}'", f'"-I{self.folder}/"',
                        f"-I {escaped}", f'-I nowhere\t-I\n"{self.folder}"\r\n'):
            with self.subTest(options):
                self.assertEqual(self.value("V", options, "#include <v.h>"), 5)

    def test_definitions_with_quotes_and_spaces(self) -> None:
        for options, expression, value in [
            ("-DV -D W=2", "V + W", 3),
            ('-D V="1 + 2"', "V", 3),
            ("-D 'V=1 + 2'", "V", 3),
            ("-DV='1 + 2'", "V", 3),
            ('"-DT=unsigned char"', "(T)259", 3),
            ("-DV=',' -DW=' '", "V + W", 76),
            (r"-DV='\n' -DW='\''", "V + W", 49),
            (r'-DV=\"abc\"', "sizeof(V)", 4),
            (r'-DV="\"a b\""', "sizeof(V)", 4),
            ("-DV='\"a b\"'", "sizeof(V)", 4),
            ('-D "F(a, b)=((a) * (b))"', "F(2, 3)", 6),
            ("-DV= -DW=1 -UW -DW=4", "V W", 4),
        ]:
            with self.subTest(options):
                self.assertEqual(self.value(expression, options), value)

    def test_bad_options_are_named(self) -> None:
        for options, words in [("-cl-fast", "'-cl-fast'"), ('-DV="1', "quote"), ("-I", "folder")]:
            self.assertIn(words, self.refusal(PLAIN, options))

    def test_the_log_has_the_users_lines(self) -> None:
        for form, text in SAVED.items():
            with self.subTest(form):
                self.assertIn(":7:14: error", self.refusal(text.replace(b"= SUM", b"= SUN")))
        (self.folder / "é.h").write_text("\n\nint wrong = ;")
        log = self.refusal('\n#include "é.h"', f'-I "{self.folder}"')
        self.assertIn(f"{self.folder}/é.h:3:", log)
        self.assertIn("<source>:2:", log)

    def test_a_log_is_text_whatever_the_source_holds(self) -> None:
        self.assertIn(":1:", self.refusal("#error café".encode("latin-1")))
        self.assertIn("UTF-16", self.refusal(PLAIN.encode("utf-16")))

    def test_only_pragmas_for_absent_extensions_are_errors_under_werror(self) -> None:
        pragma = "#pragma OPENCL EXTENSION {} : enable\n"
        present = "".join(map(pragma.format, queue().device.extensions.split()))
        self.assertEqual(self.value("1", "-Werror -cl-std=CL3.0", present), 1)
        self.assertIn("cl_made_up", self.refusal(pragma.format("cl_made_up"), "-Werror"))

    def test_recursion_is_refused_at_its_line(self) -> None:
        log = self.refusal("""int odd(int n);
            int even(int n) { return n ? odd(n - 1) : 1; }
            int odd(int n) { return n ? even(n - 1) : 0; }
            kernel void k(global int *p) { *p = even(*p); }""")
        self.assertIn("<source>:3: error: the function 'even' is recursive", log)

    def test_calls_that_would_explode_are_refused(self) -> None:
        levels = [f"int f{n + 1}(int x) {{ return f{n}(x) * f{n}(x + 1); }}" for n in range(70)]
        log = self.refusal("\n".join(["int f0(int x) { return x; }", *levels,
                                      "kernel void k(global int *p) { *p = f70(*p); }"]))
        self.assertIn("once its calls are inlined", log)

    def test_a_source_that_crashes_clang(self) -> None:
        log = self.refusal("kernel void k(global int *p) { *p = " + "-~" * 200_000 + "1; }")
        self.assertIn(f"{CLANG} crashed", log)
        self.assertLess(len(log), 2000)

    def test_a_source_that_stalls_clang(self) -> None:
        doublings = "".join(f"#define M{i + 1} M{i} M{i}\n" for i in range(60))
        self.assertIn(f"{CLANG} passed its limit of", self.refusal(f"#define M0\n{doublings}M60"))

    def test_a_source_that_includes_itself(self) -> None:
        (self.folder / "loop.h").write_text('#include "loop.h"')
        self.assertIn("nested too deeply", self.refusal("#include <loop.h>", f'-I "{self.folder}"'))
