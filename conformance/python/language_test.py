"""The edges of OpenCL C, in every mode: what builds must launch, and give the right answer."""

import math
import random

from conformance.harness.commands import CommandTest

MODES = ("--engine=vector", "--engine=interpreter", "--check")
WIDE = 2**128


def signed(value):
    return (value + WIDE // 2) % WIDE - WIDE // 2


def truncated(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def nearest_float(value, digits):
    """Rounds an integer to so many binary digits, with ties to even."""
    spare = max(abs(value).bit_length() - digits, 0)
    quotient, rest = divmod(value, 2**spare)
    return (quotient + (2 * rest + quotient % 2 > 2**spare)) << spare


class Language(CommandTest):
    def outputs(self, source, *arguments, modes=MODES):
        """The numbers in the first buffer, which every mode must agree on."""
        runs = [self.heddle(mode, self.write("k.cl", source), *arguments) for mode in modes]
        for mode, run in zip(modes, runs):
            self.assertEqual((run.returncode, run.stderr), (0, ""), mode)
            self.assertEqual(run.stdout, runs[0].stdout, mode)
        return [int(word) for word in runs[0].stdout.splitlines()[0].split()[2:]]

    def test_long_long(self):
        formulas = {
            "a / b": lambda a, b: a // b,
            "a % b": lambda a, b: a % b,
            "x / y": lambda a, b: truncated(signed(a), signed(b)),
            "x % y": lambda a, b: signed(a) - truncated(signed(a), signed(b)) * signed(b),
            "a % 1000003ULL": lambda a, b: a % 1000003,
            "a < b ? a : b": min,
            "x > y ? x : y": lambda a, b: max(signed(a), signed(b)),
            "x < 0 ? -x : x": lambda a, b: abs(signed(a)),
            "a > b ? a - b : 0": lambda a, b: max(a - b, 0),
            "a + b < a ? ~0ULL : a + b": lambda a, b: min(a + b, WIDE - 1),
            "(x > y) - (x < y)": lambda a, b: (signed(a) > signed(b)) - (signed(a) < signed(b)),
            "a << 5 | a >> 123": lambda a, b: a << 5 | a >> 123,
            "a >> b % 128 | a << -b % 128": lambda a, b: a >> b % 128 | a << -b % 128,
            "__builtin_clzll(b)": lambda a, b: 128 - b.bit_length(),
            "__builtin_ctzll(b)": lambda a, b: (b & -b).bit_length() - 1,
            "__builtin_popcountll(a)": lambda a, b: a.bit_count(),
            "__builtin_mul_overflow(a, b, &c)": lambda a, b: a * b >= WIDE,
            "__builtin_sub_overflow(x, y, &z)":
                lambda a, b: signed(a - b) != signed(a) - signed(b),
            "(double)(a >> 1)": lambda a, b: nearest_float(a >> 1, 53),
            "(long long)(float)(x >> 1)": lambda a, b: nearest_float(signed(a) >> 1, 24),
            "chosen(b >> 64)": lambda a, b: {0: 7, 1: 8, 2**63: 9}.get(b >> 64, 1),
        }
        chance = random.Random(1)

        def number():
            bits = chance.choice([1, 31, 32, 33, 63, 64, 65, 96, 127, 128, 128])
            return chance.choice([chance.getrandbits(bits), 2**bits - 1, 2**(bits - 1)]) or 1

        pairs = [(number(), number()) for _ in range(256)]
        data = b"".join(value.to_bytes(16, "little") for pair in pairs for value in pair)
        (self.folder / "in").write_bytes(data)
        lines = "".join(f"*results++ = {text};\n" for text in formulas)
        words = self.outputs("""
            typedef unsigned long long wide;
            int chosen(wide x) {
                switch (x << 64) {
                case 0: return 7;
                case 1ULL << 64: return 8;
                case 1ULL << 127: return 9;
                }
                return 1;
            }
            kernel void k(global ulong *out, global const uchar *in) {
                int i = get_global_id(0);
                wide a = ((global wide *)in)[2 * i], b = ((global wide *)in)[2 * i + 1], c;
                long long x = a, y = b, z;
                global wide *results = (global wide *)out + """ + f"{len(formulas)} * i;{lines}}}",
                             "--global=256", f"zero:{512 * len(formulas)}", "file:in")
        got = iter(low + (high << 64) for low, high in zip(words[::2], words[1::2]))
        for a, b in pairs:
            for text, formula in formulas.items():
                self.assertEqual(next(got), formula(a, b) % WIDE, f"{text} of {a:#x}, {b:#x}")

    def test_clangs_math(self):
        formulas = {
            "(__builtin_frexp(x, &e), e)": 4, "__builtin_modff(x, &f) * 8 + f": 17,
            "__builtin_lround(x)": 12, "__builtin_llrintf(x)": 12, "__builtin_llround(-x)": -12,
            "__builtin_cbrtf(x + 53.25f) + 0.1f": 4, "__builtin_hypot(x - 8.75, 4) + 0.1": 5,
            "__builtin_ilogbf(x)": 3, "__builtin_scalbnf(x, 2)": 47,
            "__builtin_erff(x / 16) * 1000": int(math.erf(11.75 / 16) * 1000),
            "(__builtin_remquof(x, 2, &e), e)": 6,
            "(__builtin_sincosf(x, &f, &g), g * 1000)": int(math.cos(11.75) * 1000),
        }
        lines = "".join(f"*out++ = {text};\n" for text in formulas)
        source = f"kernel void k(global int *out, float x) {{ int e; float f, g; {lines} }}"
        self.assertEqual(self.outputs(source, f"zero:{len(formulas)}", "11.75"),
                         list(formulas.values()))

    def test_an_unspecified_value_is_some_value(self):
        """`i` becomes a constant only when the loop is unrolled."""
        values = [
            "(int)(1e20f * (i + 1))", "(uchar)(i - 300.0)", "convert_uint(i - 5.0f)",
            "convert_int4((float4)(NAN * i)).y", "INT_MIN / (i - 1)",
            "(INT_MIN + i) % (i - 1)", "LONG_MIN / (i - 1L)", "((int2)INT_MIN / (int2)(i - 1)).x",
            "7 / i", "((int2)(7) / (int2)(0)).y", "__builtin_clz(i)", "__builtin_ctzl(i)",
            "__builtin_abs(INT_MIN + i)", "((int4)(1))[i + 4]", "as_int4((int3)(i)).w",
            "((int3)(i)).hi.y", "as_long2((int3)(i)).y", "mad24(INT_MAX - i, 4, 1)",
            "(global int *)((global char *)out + i + 1) - out", "((constant int4 *)table)[0].w",
        ]
        unwritten = ["unset[i]", "pair.b", "*(int *)&half_set"]
        for texts, modes in (values, MODES), (unwritten, MODES[:2]):
            twice = "for (int i = 0; i < 2; i++)"
            loops = "".join(f"{twice} if (({text}) < 3) out[1] = 0;\n"
                            f"{twice} out[0] += min((int)({text}) | 1, 3) & 1;\n" for text in texts)
            source = ("constant int3 table[1] = {(int3)(1)};\n"
                      "kernel void k(global int *out) { int unset[2]; struct { int a, b; } pair;\n"
                      f"union {{ char c; int i; }} half_set; half_set.c = pair.a = 1; {loops} }}")
            self.assertEqual(self.outputs(source, "--build-options=-w", "zero:2", modes=modes),
                             [2 * len(texts), 0])

    def test_overloads_in_an_included_file(self):
        self.write("own.h", "__attribute__((overloadable)) int sqrt(int x) { return -1; }")
        source = '#include "own.h"\nkernel void k(global int *o) { *o = sqrt(16.f) - sqrt(4); }'
        self.assertEqual(self.outputs(source, "zero:1"), [5])

    def test_what_cannot_run_is_refused_by_the_build(self):
        for line, words in {
            '__asm__("nop");': "an asm statement that is not empty",
            "*out = elsewhere(1);": "the function 'elsewhere' is not defined",
            "*out = missing;": "the variable 'missing' is not defined",
            "*out = __builtin_readcyclecounter();": "the intrinsic llvm.readcyclecounter",
            "char *p = __builtin_alloca(n); p[*out] = 1; *out = p[n - 1];": "size is not constant",
        }.items():
            for guard in "n", "flag.is_set":
                source = ("int elsewhere(int); extern constant int missing;\n"
                          "kernel void k(global long *out, long n) {\n"
                          f"struct {{ bool is_set; }} flag = {{false}}; if ({guard}) {{ {line} }}\n"
                          "out[1] = 1; }")
                if guard == "n":
                    run = self.heddle(self.write("k.cl", source), "zero:2", "1")
                    self.assertRegex(run.stderr, f"k.cl:3: error: .*{words}")
                    self.assertNotIn("out of resources", run.stderr)
                else:
                    self.assertEqual(self.outputs(source, "zero:2", "1"), [0, 1])

    def test_asm_passes_its_operands_through(self):
        source = """kernel void k(global int *out, int a, int b) {
            __asm__ volatile("" : "+r"(a), "+r"(b), "+m"(*out) : "r"(a + b));
            __asm__("" : "=r"(out[1]) : "0"(b));
            out[0] = a; }"""
        self.assertEqual(self.outputs(source, "zero:2", "3", "4"), [3, 4])

    def test_each_assertion_has_its_own_line(self):
        self.write("k.cl", """
            #include <assert.h>
            void positive(int x) { assert(x > 0); }
            kernel void k(global int *out, int low, int high) {
                int me = get_global_id(0) + 6 * get_global_id(1);
                assert(me >= low);
                positive(high - me);
                out[me % 6 * 64 + me / 6] = 1;
            }""")
        for mode in MODES:
            def run(*words):
                return self.heddle(mode, "k.cl", "--global=6,8", "--local=6,4", "zero:384", *words)

            self.assertEqual(run("0", "48").returncode, 0)
            self.assertEqual(run("2", "0", "--build-options=-DNDEBUG").returncode, 0)
            first, second = run("2", "48"), run("0", "47")
            self.assertEqual((first.returncode, second.returncode), (1, 1))
            self.assertIn("heddle: trap in kernel k", first.stderr)
            self.assertIn("k.cl:5: reached by work-items 0-1 of work-group (0, 0)", first.stderr)
            self.assertIn("k.cl:2: reached by work-item 23 of work-group (0, 1), global ID (5, 7)",
                          second.stderr)
            self.assertIn("k.cl:6: in this call of positive", second.stderr)

    def test_a_constant_has_one_address(self):
        run = self.python("""
            import numpy as np
            from conformance.harness.arrays import build, launch
            program = build('''constant int table[4] = {10, 20, 30, 40};
                constant int *global cursor;
                constant char *global name;
                constant char *own_name(void) { return "name"; }
                kernel void set(global int *out) { cursor = table + 2; name = own_name(); }
                kernel void get(global int *out) {
                    out[0] = cursor - table; out[1] = name == own_name(); }''')
            out = np.zeros(2, np.int32)
            launch(program.set, 1, None, out)
            launch(program.get, 1, None, out)
            print(*out)""")
        self.assertEqual((run.stdout, run.stderr), ("2 1\n", ""))
