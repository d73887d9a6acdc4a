"""A whole random kernel and its range, from a seed, in the form of harness/cases.py.

The generator is a chain of classes, a file each, and each adds its kinds of statement: expressions,
statements, memory, vectors, pointers, unspecified, atomics, barriers, sharing, sub_groups.
"""

import re
from dataclasses import replace
from random import Random

from conformance.random.data_types import scalar
from conformance.random.expressions import BUFFER_BYTES, REAL_PREAMBLE
from conformance.random.indices import INPUT
from conformance.random.pieces import optional
from conformance.random.scopes import Place, Scope
from conformance.random.sub_groups import SubGroups

OPTIONS = "-cl-std=CL3.0 -cl-fp32-correctly-rounded-divide-sqrt -w"


class Kernel(SubGroups):
    def __init__(self, random: Random) -> None:
        super().__init__(random)
        identity = self.identities[0]
        self.result = f"{self.region(scalar('uint'), identity.count)}[{identity.text}] = sum;"
        self.buffers = "global int *out, global const int *in"
        self.buffers += ", global int *alias" * self.has_alias

    def body(self, scope: Scope, statements: int) -> str:
        lines, variables = [], []
        scope = replace(scope, indices=scope.indices + (self.identities[0],))
        for _ in range(self.random.randint(1, 3)):
            declaration, places = self.variable(scope)
            lines.append(optional(declaration))
            variables += places
            scope = scope.with_places(*places * 2)
        self.budget = statements
        while self.budget > 0:
            lines.append(self.statement(scope))
        return "".join(lines) + self.fold(variables)

    def function(self) -> str:
        """A function that the kernel may then call. It takes a generic pointer and any value."""
        name, kind, given = self.name("function"), self.kind(), self.random.choice(self.types)
        places = [Place("(*shared)", kind, space="generic"), *given.places("given", "private")]
        scope = replace(self.range.scope(), jumps=("return sum;",)).with_places(*places)
        body = self.body(scope, self.random.randint(2, 5)) + self.fold(places[1:])

        def call(scope: Scope) -> str | None:
            if "sub_group_" in body and not scope.in_step:
                return None
            place = self.reachable(scope, kind)
            shared = self.access(scope, place) if place.is_free() else "passed"
            arguments = (f"out, in, {'alias, ' * self.has_alias}&{shared}, "
                         f"{self.value(scope, given)}, {self.expression(scope, 'uint')}")
            return (f"{{\n{kind} passed = {self.expression(scope, kind)};\n"
                    f"uint returned = {name}({arguments});\n"
                    f"{self.absorb(scope, '(returned + (uint)passed)')}\n}}")

        self.simple += [call] * 8
        parameters = f"{self.buffers}, {kind} *shared, {given.name} given, uint sum"
        return optional("__attribute__((noinline))" * self.chance(0.8),
                        f"uint {name}({parameters}) {{",
                        self.range.declarations(self.random) + body + "return sum;", "}")

    def text(self, seed: int) -> str:
        function = self.function() if self.chance(0.2) else ""
        self.allow_meetings()
        exits = (f"{self.result}\nreturn;",) * self.has_exits
        scope = replace(self.range.scope(), converged=True, jumps=exits)
        body = self.body(scope, self.random.choice([3, 5, 8, 12]))
        width = f"__attribute__((intel_reqd_sub_group_size({self.width})))"
        text = "\n".join([
            f"// Random kernel {seed}.", f"// {self.range.header()} words={BUFFER_BYTES // 4}",
            f"// options: {OPTIONS}" + " -cl-opt-disable" * self.chance(0.05), f"// input: {INPUT}",
            REAL_PREAMBLE, *map(optional, dict.fromkeys(t.definition for t in self.types)),
            function, width * ("sub_group_" in function + body),
            f"kernel void test({self.buffers}) {{", self.range.declarations(self.random),
            "uint sum = 1;", *self.arrays, body, optional(self.result), "}",
        ])
        # Each access to `out` goes through either name.
        names = ["out"] + ["alias"] * self.has_alias
        return re.sub(r"(?<=\*\))out\b", lambda _: self.random.choice(names), text)


def generate(seed: int) -> str:
    """The text has the marks of pieces.py."""
    return Kernel(Random(seed)).text(seed)
