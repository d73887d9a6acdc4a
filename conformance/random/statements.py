"""Random statements that work-items run on their own: assignments, branches, loops and jumps."""

from collections.abc import Callable
from dataclasses import replace
from itertools import count
from random import Random

from conformance.random.expressions import Expressions
from conformance.random.indices import Index
from conformance.random.pieces import optional
from conformance.random.scopes import INTEGERS, REALS, Place, Scope

# Gives None where its kind of statement may not stand.
Maker = Callable[[Scope], str | None]
DEEPEST = 4


class Statements(Expressions):
    def __init__(self, random: Random) -> None:
        super().__init__(random)
        self.numbers = count()
        self.budget = 0
        self.simple: list[Maker] = [self.assignment] * 3 + [self.jump] * 2
        self.compound: list[Maker] = [self.branch] * 2
        self.compound += self.some(self.loop, self.loop, self.loop, self.switch, self.skip,
                                   self.tangle)

    def some(self, *makers: Maker) -> list[Maker]:
        """A kernel uses few kinds of statement, so that each meets itself and the others often."""
        return [maker for maker in makers if self.chance(0.5)]

    def name(self, stem: str) -> str:
        return f"{stem}{next(self.numbers)}"

    def statement(self, scope: Scope) -> str:
        self.budget -= 1
        while True:
            nests = self.budget > 0 and scope.depth < DEEPEST and self.chance(0.5)
            makers = self.compound if nests else self.simple
            if text := self.random.choice(makers)(replace(scope, depth=scope.depth + 1)):
                return optional(text)

    def block(self, scope: Scope) -> str:
        length = self.random.choice([1, 1, 2, 2, 3]) if self.budget > 0 else 1
        return "".join(self.statement(scope) for _ in range(length))

    def target(self, scope: Scope) -> Place:
        return self.random.choice([p for p in scope.places if p.is_free() and p.kind in INTEGERS])

    def absorb(self, scope: Scope, text: str, kind: str = "") -> str:
        """Makes a value count towards the result. A real must name its type."""
        place = self.target(scope)
        return f"{self.access(scope, place)} ^= {self.converted(text, kind, place.kind)};"

    def assignment(self, scope: Scope) -> str:
        place = self.random.choice([p for p in scope.places
                                    if p.writable and (scope.converged or not p.uniform)])
        scope = scope.uniform_part() if place.uniform else scope
        operators = ["=", "*=" if place.kind in REALS else "^="]
        operators += ["+=", "-="] * (place.kind not in ("int", "long"))
        operator = self.random.choice(operators)
        return f"{self.access(scope, place)} {operator} {self.expression(scope, place.kind)};"

    def decide(self, scope: Scope) -> tuple[Scope, Scope]:
        """What a decision may depend on, and the scope of the code that it controls."""
        return (scope.uniform_part(), scope) if self.chance(0.4) else (scope, scope.diverged())

    def branch(self, scope: Scope) -> str:
        seen, inner = self.decide(scope)
        text = f"if {self.condition(seen)} {{\n{self.block(inner)}}}"
        return text + (f" else {{\n{self.block(inner)}}}" if self.chance(0.5) else "")

    def jump(self, scope: Scope) -> str | None:
        if not (jumps := scope.jumps + scope.uniform_jumps):
            return None
        jump = self.random.choice(jumps)
        is_uniform = jump in scope.uniform_jumps or self.chance(0.2)
        condition = self.condition(scope.uniform_part() if is_uniform else scope)
        last_words = optional(self.assignment(scope.diverged())) * self.chance(0.5)
        return f"if {condition} {{\n{last_words}{jump}\n}}"

    def loop(self, scope: Scope) -> str:
        seen, inner = self.decide(scope)
        inner = inner if self.chance(0.6) else inner.diverged()
        i, kind, bound = self.name("i"), self.kind(), self.index(seen, 5)
        trips = self.random.choice([bound.text, bound.text, str(self.random.randint(1, 4))])
        first = self.index(seen, 9).text
        head, tail, values = self.random.choice([
            (f"for ({i} = 0; {i} < {trips}; {i}++) {{", "}", 5),
            (f"for ({i} = 0; {i} < {trips}; {i}++) {{", "}", 5),
            (f"for ({i} = {first}; {i} < 9; {i} += 3) {{", "}", 12),
            (f"for ({i} = 8; {i} > {trips}; {i} >>= 1) {{", "}", 9),
            (f"while ({i}++ < 3 && {self.condition(seen)}) {{", "}", 5),
            ("do {", f"}} while (++{i} < 4 && {self.condition(seen)});", 5),
            ("for (;;) {", "}", 6),
        ])
        if head == "for (;;) {":
            head += f"\nif (++{i} > 4 || {self.condition(seen)}) break;"
        # The counter of a loop that the group does not keep step in only looks uniform.
        inner = inner.with_index(Index(i, values), uniform=seen is not scope)
        body = self.block(inner.with_jumps("break;", "continue;"))
        after = optional(self.absorb(scope, i)) * self.chance(0.4)
        return f"{{\n{kind} {i} = 0;\n{head}\n{body}{tail}\n{after}}}"

    def switch(self, scope: Scope) -> str:
        seen, inner = self.decide(scope)
        labels = [f"case {n}" for n in range(6)] + ["default"]
        arms = [optional(f"{label}:;", self.block(inner.with_jumps("break;")),
                         "break;" * self.chance(0.7))
                for label in self.random.sample(labels, self.random.randint(1, 4))]
        return f"switch ({self.index(seen, 7).text}) {{\n{''.join(arms)}}}"

    def skip(self, scope: Scope) -> str:
        label = self.name("end")
        inner = self.decide(scope)[1].with_jumps(f"goto {label};")
        return f"{self.block(inner)}{self.block(inner)}{label}:;"

    def tangle(self, scope: Scope) -> str:
        """A loop with two entries, which makes the flow irreducible."""
        seen, inner = self.decide(replace(scope, in_step=False))
        turns, top, middle = self.name("turns"), self.name("top"), self.name("middle")
        return "\n".join([
            "{", f"int {turns} = 0;", f"if {self.condition(seen)} goto {middle};",
            f"{top}:;", self.block(inner), f"{middle}:;", self.block(inner),
            f"if ({turns}++ < 2 && {self.condition(seen)}) goto {top};", "}",
        ])
