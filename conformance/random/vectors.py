"""Random arithmetic on vector types, and their loads and stores.

It all has the form `result = FORMULA;` over `left`, `right` and `other`, which the reference
computes one component at a time.
"""

from random import Random

from conformance.random.data_types import Type
from conformance.random.expressions import BUILT_INS, REAL_BUILT_INS, ROUNDINGS
from conformance.random.memory import Memory
from conformance.random.scopes import BYTES, REALS, Scope


class Vectors(Memory):
    def __init__(self, random: Random) -> None:
        super().__init__(random)
        self.vectors = [each for each in self.types if each.components]
        self.simple += [self.vector_arithmetic] * len(self.vectors)

    def vload(self, scope: Scope, kind: str, length: int) -> str:
        return f"vload{length}({self.index(scope, 512).text}, (global const {kind} *)in + 1)"

    def operand(self, scope: Scope, vector: Type) -> str:
        kind, length, roll = vector.component, vector.components, self.random.random()
        if roll < 0.2 and length <= 4:
            components = ", ".join(self.expression(scope, kind, 0) for _ in range(length))
            return f"({vector.name}){{{components}}}"
        return self.vload(scope, kind, length) if roll < 0.4 else self.value(scope, vector)

    def formula(self, vector: Type, other: str) -> str:
        choose, kind, length = self.random.choice, vector.component, vector.components
        order = "".join(f"{self.random.randrange(length):x}" for _ in range(length))
        a, b = choose(["left", "left", f"left.s{order}"]), choose(["right", "right", "each"])
        test, mask = f"left {choose(['<', '>=', '==', '!='])} right", 8 * BYTES[kind] - 1
        forms = [f"left.s{order}", f"{test} ? {a} : right", f"select({a}, right, {test})"]
        if kind in REALS or other not in REALS:
            forms += [f"convert_{vector.name}(other)"]
        if kind in REALS:
            forms += [f"{a} {choose('+-*/')} {b}" for _ in range(4)]
            return choose([*forms, f"{choose(REAL_BUILT_INS)}({a})", f"fma({a}, right, left)"])
        if kind.startswith("u"):
            forms += [f"{a} {choose('+-*')} {b}" for _ in range(3)]
            forms += [f"{a} << (right & ({kind}){mask})"]
        return choose([*forms, f"{a} {choose('&|^')} {b}", f"{a} >> (right & ({kind}){mask})",
                       f"{a} {choose('/%')} ({kind}){choose([3, 7, 8])}",
                       f"{choose(BUILT_INS)}({a}, right)", f"{choose(['popcount', 'clz'])}({a})",
                       f"convert_{vector.name}_sat{choose(ROUNDINGS) * (other in REALS)}(other)"])

    def vector_store(self, vector: Type) -> list[str]:
        """Ways to put the result in `out`."""
        if not (element := self.owned(vector)):
            return []
        kind, length = vector.component, vector.components
        stores = [f"vstore{length}(result, 0, (global {kind} *)&{element});",
                  f"{element}.s{self.random.randrange(length):x} = result.s0;"]
        stores += [f"{element} = result;"] * (length != 3)
        return ["left = result;\nresult = no_nan(left);\n" * (kind in REALS) + s for s in stores]

    def vector_arithmetic(self, scope: Scope) -> str:
        vector, other = self.random.choice(self.vectors), self.any_kind()
        kind, length = vector.component, vector.components
        formula = self.formula(vector, other)
        operands = {"right": (vector.name, self.operand(scope, vector)),
                    "each": (kind, self.expression(scope, kind, 1)),
                    "other": (f"{other}{length}", self.vload(scope, other, length))}
        ends = [f"{self.access(scope, place)} = result;" for place in scope.wholes[-6:]
                if place.kind == vector.name and place.is_free()]
        ends += [self.absorb(scope, f"result.s{self.random.randrange(length):x}", kind)]
        ends += self.vector_store(vector)
        return "\n".join([
            "{", f"{vector.name} left = {self.operand(scope, vector)}, result;",
            *(f"{held} {name} = {text};" for name, (held, text) in operands.items()
              if name in formula),
            f"result = {formula};", self.random.choice(ends), "}",
        ])
