"""Which file an include or an #embed finds, also when the cache has seen the program before."""

import contextlib
import os
import time
from typing import Any

import numpy as np
import pyopencl as cl

from conformance.harness.arrays import launch, queue
from conformance.harness.commands import CommandTest

KERNEL = "\nkernel void k(global int *p) { *p = V; }"


def source_of(text: str) -> Any:
    return cl._cl._Program(queue().context, text)


def value(text: str, options: str = "", headers: dict[str, str] | None = None,
          kernel: str = KERNEL) -> int:
    unit = source_of(text + kernel)
    unit.compile(options.encode(), None,
                 [(name, source_of(header)) for name, header in (headers or {}).items()])
    out = np.zeros(1, "i4")
    launch(cl.Kernel(cl._cl._Program.link(queue().context, [unit], b"", None), "k"), 1, None, out)
    return out[0]


class Includes(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.enterContext(contextlib.chdir(self.folder))

    def write(self, name: str, text: str) -> str:
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).unlink(missing_ok=True)
        super().write(name, text)
        time.sleep(0.02)  # the cache does not trust a file as young as the build
        return name

    def test_an_embedded_header_comes_before_any_folder(self) -> None:
        for name in "v.h", "sub/v.h", "given/v.h", "a;b.h":
            self.write(name, "#define V 1")
        self.write("on_disk.h", '#include "v.h"')
        self.write("other/on_disk_too.h", '#include "v.h"')
        for name, include in [("v.h", '"v.h"'), ("v.h", "<v.h>"), ("v.h", '"./v.h"'),
                              ("./v.h", '"v.h"'), ("sub/v.h", '"sub/v.h"'), ("a;b.h", '"a;b.h"'),
                              ("../v.h", '"../v.h"'), ("v.h", '"sub/up.h"'),
                              ("v.h", '"on_disk.h"'), ("v.h", '"other/on_disk_too.h"'),
                              (f"{self.folder}/v.h", f'"{self.folder}/v.h"')]:
            with self.subTest(name=name, include=include):
                headers = {name: "#define V 2", "sub/up.h": '#include "../v.h"', "": "", '"\\': ""}
                self.assertEqual(value(f"#include {include}", "-I given -I .", headers), 2)

    def test_the_first_of_two_embedded_namesakes_counts_and_once_is_once(self) -> None:
        self.write("on_disk.h", '#include "v.h"')
        headers = {"v.h": "#pragma once\nenum { V = 3 };", "./v.h": "#error the second"}
        self.assertEqual(value('#include <v.h>\n#include "on_disk.h"', "", headers), 3)

    def test_the_current_folder_comes_last_and_only_for_quotes(self) -> None:
        self.write("v.h", "#define V 1")
        self.write("given/v.h", "#define V 2")
        self.assertEqual(value('#include "v.h"'), 1)
        self.assertEqual(value('#include "v.h"', "-I given"), 2)
        self.assertRaises(cl.Error, value, "#include <v.h>")
        self.write("given/k.cl", '#include "v.h"' + KERNEL)
        self.assertEqual(self.heddle("given/k.cl", "zero:1").stdout, "p = 2\n")
        with contextlib.chdir("given"):
            self.assertEqual(value('#include "../v.h"', "", {"v.h": "#define V 3"}), 1)

    def test_embedded_data_is_read_again(self) -> None:
        array = "constant uchar data[] = {{\n{}\n}};\n#define V *data"
        self.write("embeds.h", array.format('#embed "data"'))
        for text in (array.format(f'#embed "{self.folder}/data"'), '#include "embeds.h"',
                     array.format('# /**/ em\\\nbed "data"'), array.format('%:embed "data"')):
            for contents in "AB":
                self.write("data", contents)
                self.assertEqual(value(text, "-w"), ord(contents), text)

    def test_a_header_under_a_system_header_is_read_again(self) -> None:
        self.write("system.h", '#pragma GCC system_header\n#include "v.h"')
        for number in 1, 2:
            self.write("v.h", f"#define V {number}")
            self.assertEqual(value('#include "system.h"'), number)

    def test_a_header_that_was_skipped_is_read_again(self) -> None:
        self.write("first.h", "#pragma once\n#define V 1")
        os.symlink("first.h", "second.h")
        text = '#include "first.h"\n#include "second.h"'
        self.assertEqual(value(text), 1)
        self.write("second.h", "#undef V\n#define V 2")
        self.assertEqual(value(text), 2)

    def test_a_new_file_hides_one_of_clangs(self) -> None:
        text = "#include <stdbool.h>\n#ifndef V\n#define V 1\n#endif"
        self.assertEqual(value(text, "-I given"), 1)
        self.write("given/stdbool.h", "#define V 2")
        self.assertEqual(value(text, "-I given"), 2)

    def test_another_current_folder_has_other_files(self) -> None:
        for number in 1, 2:
            self.write(f"{number}/v.h", f"#define V {number}")
            with contextlib.chdir(str(number)):
                self.assertEqual(value('#include "v.h"'), number)

    def test_a_long_last_line_needs_no_newline(self) -> None:
        def tree(low: int, high: int) -> str:
            middle = (low + high) // 2
            if middle == low:
                return f"r = {3 * low};"
            return (f"if (x[{middle % 4}] < {middle}) {{ {tree(low, middle)} }} "
                    f"else {{ {tree(middle, high)} }}")

        line = (f"int unused(int *x) {{ int r; {tree(0, 8192)} return r; }} "
                "kernel void k(global int *p) { *p = 5; }")
        self.assertEqual(value(line, kernel=""), 5)
        self.assertEqual(value("#include <line.h>", "", {"line.h": line}, kernel=""), 5)
