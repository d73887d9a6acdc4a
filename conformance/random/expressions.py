"""Random expressions of every scalar type, each with one right value.

Reals get only the operations that are rounded exactly. They may be NaN, whose bits are not
specified, so those bits never reach an integer or `out`.
"""

from random import Random

from conformance.random.indices import Index, any_index, fitted
from conformance.random.pieces import value
from conformance.random.scopes import BYTES, INTEGERS, REALS, Place, Scope

BUFFER_BYTES = 1 << 17  # of `in`, and of `out`
BUILT_INS = ["min", "max", "add_sat", "sub_sat", "hadd", "mul_hi", "rotate"]
REAL_BUILT_INS = ["sqrt", "fabs", "floor", "ceil", "trunc", "rint", "round"]
ROUNDINGS = ["", "", "_rte", "_rtp", "_rtn"]
REAL_PREAMBLE = """#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL FP_CONTRACT OFF
#define no_nan(x) (isnan(x) ? 0 : (x))"""


def unsigned(kind: str) -> str:
    return {1: "uchar", 2: "ushort", 4: "uint", 8: "ulong"}[BYTES[kind]]


def bits_of(text: str, kind: str) -> str:
    return f"as_{unsigned(kind)}(no_nan({text}))" if kind in REALS else text


def input_array(kind: str, size: int) -> Place:
    return Place(f"((global const {kind} *)in)[{{}}]", kind, BUFFER_BYTES // max(size, 8), "global",
                 uniform=True, writable=False)


class Expressions:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.kinds = random.choice([list(INTEGERS), list(INTEGERS), ["int", "uint"],
                                    ["int", *random.sample(list(INTEGERS), 2)]])
        reals = random.choice([["float"], ["float"], ["double"], list(REALS)])
        self.reals = reals * self.chance(0.55)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def kind(self) -> str:
        """Of integer."""
        return self.random.choice(self.kinds)

    def any_kind(self) -> str:
        return self.random.choice(self.reals) if self.reals and self.chance(0.5) else self.kind()

    def index(self, scope: Scope, count: int = 1 << 14) -> Index:
        sources = list(scope.indices * 2 + scope.uniform_indices)
        if self.chance(0.15):
            sources = [Index(f"({self.expression(scope, 'uint', 0)} & 31)", 32)]
        return fitted(self.random, any_index(self.random, sources), count)

    def access(self, scope: Scope, place: Place) -> str:
        if not place.length:
            return place.text
        if self.chance(0.25):
            return place.text.format(self.random.randrange(place.length))
        return place.text.format(self.index(scope, place.length).text)

    def converted(self, text: str, old: str, new: str) -> str:
        if old not in REALS or new in REALS:
            return f"({new})" * (old != new) + text
        if self.chance(0.6):
            return f"({new}){bits_of(text, old)}"
        return f"convert_{new}_sat{self.random.choice(ROUNDINGS)}({text})"

    def constant(self, kind: str) -> str:
        if kind in REALS:
            edges = [0.0, -0.0, 1.0, -1.0, 0.5, 2.0, 0.1, 3.0, 1e-7, 1e-40, 2.0**24, 2.0**31, 3e38]
            return f"({kind}){self.random.choice(edges)}"
        bits = 8 * BYTES[kind]
        number = self.random.choice([self.random.randrange(9), self.random.getrandbits(bits),
                                     (1 << self.random.choice([bits - 1, bits])) - 1,
                                     1 << bits - 1])
        return f"({kind}){number}" + ("u" if bits < 64 else "ul")

    def leaf(self, scope: Scope, kind: str) -> str:
        # Most bit patterns are too far apart in size for rounding to show.
        if kind in REALS and self.chance(0.4):
            return f"({kind})(({kind})(short){self.leaf(scope, self.kind())} * ({kind})0.001)"
        roll = self.random.random()
        if roll < 0.15:
            return self.constant(kind)
        if roll < 0.3:
            return f"({kind}){self.index(scope).text}"
        if roll < 0.5 or not scope.places:
            read = self.any_kind()
            place = input_array(read, BYTES[read])
        else:
            place = self.random.choice(scope.places)
        return self.converted(self.access(scope, place), place.kind, kind)

    def conversion(self, scope: Scope, kind: str, depth: int) -> str:
        old = self.any_kind()
        return self.converted(self.expression(scope, old, depth), old, kind)

    def real_operation(self, scope: Scope, kind: str, depth: int) -> str:
        choose = self.random.choice
        a, b, c = (self.expression(scope, kind, depth - 1) for _ in range(3))
        forms = [
            *[lambda: f"{a} {choose('++--**/')} {b}"] * 5,
            *[lambda: f"{a} * {b} {choose('+-')} {c}"] * 2,
            lambda: f"fma({a}, {b}, {c})",
            lambda: f"{choose(['-', *REAL_BUILT_INS])}({a})",
            # Adding 0 removes -0 and signalling NaNs, for which these have two answers.
            lambda: f"{choose(['fmin', 'fmax'])}({a} + 0, {b} + 0)",
            lambda: f"copysign({a}, no_nan({b}))",
            lambda: f"{self.condition(scope, depth - 1)} ? {a} : {b}",
            lambda: self.conversion(scope, kind, depth),
        ]
        return f"({kind})({choose(forms)()})"

    def integer_operation(self, scope: Scope, kind: str, depth: int) -> str:
        """Signed arithmetic that could overflow is done without sign."""
        choose, bits = self.random.choice, 8 * BYTES[kind]
        a, b = (self.expression(scope, kind, depth - 1) for _ in range(2))
        wide = "ulong" if bits == 64 else "uint"
        divisors = [p for p in scope.places if p.kind == kind and not p.length]
        divisor = choose(divisors).text if divisors else "3"
        forms = [
            *[lambda: f"({wide}){a} {choose('+-*')} ({wide}){b}"] * 5,
            *[lambda: f"{a} {choose('&|^^')} {b}"] * 2,
            lambda: f"({wide}){a} << ({b} & {bits - 1})",
            lambda: f"{a} >> {choose([f'({b} & {bits - 1})', str(self.random.randrange(bits))])}",
            lambda: f"{a} {choose('/%')} ({kind}){choose([2, 3, 7, 8, 10, 100, -4, -7])}",
            lambda: f"{divisor} > 0 ? {a} {choose('/%')} {divisor} : {b}",
            lambda: f"{self.condition(scope, depth - 1)} ? {a} : {b}",
            lambda: self.condition(scope, depth - 1),
            *[lambda: self.conversion(scope, kind, depth)] * (1 + 2 * bool(self.reals)),
            lambda: f"{choose(BUILT_INS)}({a}, {b})",
            lambda: f"{choose(['~', '!', 'popcount', 'clz'])}({a})",
        ]
        return f"({kind})({choose(forms)()})"

    def expression(self, scope: Scope, kind: str, depth: int = 2) -> str:
        if self.chance(0.1):
            scope = scope.uniform_part()
        is_leaf = depth <= 0 or self.chance(0.35)
        operation = self.real_operation if kind in REALS else self.integer_operation
        return value(kind, self.leaf(scope, kind) if is_leaf else operation(scope, kind, depth))

    def condition(self, scope: Scope, depth: int = 1) -> str:
        choose, kind, index = self.random.choice, self.kind(), self.index(scope)
        compare, limit = choose(["<", "<", "<=", ">", ">=", "==", "!="]), choose(range(index.count))
        compared = self.any_kind()
        forms = [
            *[lambda: f"{index.text} {compare} {limit}"] * 2,
            lambda: f"{index.text} {compare} {self.index(scope.uniform_part()).text}",
            lambda: f"(uint){index.text} - {limit // 2}u {compare} {limit}u",
            lambda: f"{limit} - (int){index.text} {compare} 0",
            lambda: f"{index.text} % {choose([2, 3, 4])} == 0",
            *[lambda: f"({self.expression(scope, kind, depth)} & {choose([1, 2, 3])}) != 0"] * 2,
            lambda: f" {compare} ".join(self.expression(scope, compared, depth) for _ in "ab"),
        ]
        if depth > 0:
            forms += [lambda: choose([" && ", " || "]).join(self.condition(scope, 0) for _ in "ab")]
        return value("bool", f"({choose(forms)()})")
