"""Running a kernel from the command line, with no host program."""

import struct

from conformance.harness.commands import CommandTest, Run

AXPY = """
    kernel void axpy(global float *y, global const int *x, float a, local int *spare) {
        spare[get_local_id(0)] = x[get_global_id(0)];
        y[get_global_id(0)] += a * spare[get_local_id(0)];
    }
"""
SIGNATURE = "kernel void axpy(global float *y, global const int *x, float a, local int *spare)"


class KernelFile(CommandTest):
    def axpy(self, *words: str) -> Run:
        return self.heddle(self.write("a kernel.cl", AXPY), "--global=3", *words)

    def test_each_form_of_buffer(self) -> None:
        (self.folder / "raw").write_bytes(struct.pack("3i", 4, 5, 6))
        (self.folder / "numbers").write_bytes(b"\xef\xbb\xbf7, 8\r\n9")
        forms = {"zero:3": "0 0 0", "fill:3:-2": "1 1 1", "count:3": "0 -0.5 -1",
                 "count:3:8:-4": "-4 -2 0", "2,4,6": "-1 -2 -3", "file:raw": "-2 -2.5 -3",
                 "text:numbers": "-3.5 -4 -4.5"}
        for form, printed in forms.items():
            run = self.axpy("zero:3", form, "-.5", "local:3")
            self.assertEqual((run.returncode, run.stdout, run.stderr), (0, f"y = {printed}\n", ""))

    def test_arguments_may_be_named_and_stand_among_flags(self) -> None:
        run = self.axpy("a=2", "fill:3:0.1", "--check", "spare=local:3", "count:3", "--local", "1")
        self.assertEqual((run.returncode, run.stdout), (0, "y = 0.1 2.1 4.1\n"))
        self.assertEqual(self.axpy("zero:3", "zero:3", "1", "local:3", "--quiet").stdout, "")

    def test_a_wrong_argument_is_refused_with_the_signature(self) -> None:
        wrong = {"zero:3 zero:3 1": "no argument for 'spare'",
                 "zero:3 zero:3 1 local:3 5": "one argument too many",
                 "zero:3 1 zero:3 local:3": "'x' cannot be '1'",
                 "zero:3 zero:3 zero:3 local:3": "'a' cannot be 'zero:3'",
                 "zero:3 1.5,2,3 1 local:3": "1.5 does not fit the type",
                 "zero:3 zero:3 1e39 local:3": "1e39 does not fit the type",
                 "zero:3 1,,2,3 1 local:3": "a number is missing",
                 "zero:3 zero:3 one local:3": "'one' is not a number",
                 "zero:0 zero:3 1 local:3": "the length must be",
                 "zero:3 file:absent 1 local:3": "No such file",
                 "zero:3 file:/dev/zero 1 local:3": "File too large",
                 "zero:3 zero:3 1 zero:3": "local:N",
                 "b=1": "no parameter 'b'"}
        for arguments, words in wrong.items():
            run = self.axpy(*arguments.split())
            self.assertEqual(run.returncode, 2, arguments)
            self.assertIn(words, run.stderr)
            self.assertIn(SIGNATURE, run.stderr)

    def test_a_refused_range_comes_with_the_reason(self) -> None:
        for local, words in {"2": "size 2 of dimension 0 does not divide the global size 3",
                             "2000": "is 2000, and the limit is 1024"}.items():
            run = self.axpy("zero:3", "zero:3", "1", "local:3", "--local", local)
            self.assertEqual(run.returncode, 1)
            self.assertIn(words, run.stderr)

    def test_vectors_structs_and_a_choice_of_kernel(self) -> None:
        self.write("step.h", "#define STEP 100")
        self.write("k.cl", """
            #include "step.h"
            typedef struct { short low, high; } pair;
            kernel void other(void) {}
            kernel void k(global long3 *out, global pair *pairs, uchar2 v, pair p) {
                out[get_global_id(1) - 1] = (long3)(v.y, p.high, STEP * SCALE);
                pairs[get_global_id(1) - 1].low = -1;
            }""")
        words = ["k.cl", "--global=1,2", "--offset=0,1", "--build-options=-DSCALE=3", "zero:2",
                 "short2:count:2", "1,255", "short:7,-8"]
        self.assertIn("choose with --kernel from other;k", self.heddle(*words).stderr)
        self.assertEqual(self.heddle(*words, "--kernel=k").stdout,
                         "out = 255,-8,300 255,-8,300\npairs = -1,1 -1,3\n")

    def test_a_file_in_utf_16_and_empty_build_options(self) -> None:
        (self.folder / "k.cl").write_text('kernel void k(global int *p) { *p = sizeof("é"); }',
                                          "utf-16")
        self.assertEqual(self.heddle("--build-options", "", "k.cl", "zero:1").stdout, "p = 3\n")

    def test_a_zero_byte_does_not_cut_the_file_short_in_silence(self) -> None:
        run = self.heddle(self.write("k.cl", "kernel void k(void) {}\0 more"))
        self.assertEqual(run.returncode, 2)
        self.assertIn("k.cl: the file is not text", run.stderr)

    def test_a_build_error_names_the_file(self) -> None:
        run = self.heddle(self.write("bad.cl", "kernel void k(void) {\n  oops;\n}"))
        self.assertEqual(run.returncode, 1)
        self.assertIn("bad.cl:2:3: error", run.stderr)
