"""Random atomics, alone and in loops where lanes take turns, with results that no order changes."""

from random import Random

from conformance.random.data_types import scalar
from conformance.random.indices import hidden
from conformance.random.scopes import Scope
from conformance.random.unspecified import Unspecified

LOCKED = "while (atomic_cmpxchg(cell, 0, 1));\ncell[1] += {};\natomic_xchg(cell, 0);"
SWAPPED = "uint old;\ndo old = *cell; while (atomic_cmpxchg(cell, old, old + amount) != old);"


class Atomics(Unspecified):
    def __init__(self, random: Random) -> None:
        super().__init__(random)
        self.simple += self.some(self.atomic)
        self.simple += [self.spin] * self.chance(0.15)
        self.simple += [self.atomic_loop] * self.chance(0.1)

    def atomic(self, scope: Scope) -> str | None:
        """A region sees one kind of operation."""
        kind, index = self.random.choice(["int", "uint"]), self.index(scope, 256)
        region = self.region(scalar(kind), index.count)
        function = self.random.choice(["add", "xor", "or", "min", "max"])
        operand = self.expression(scope, kind)
        return region and f"atomic_{function}({region} + {index.text}, {operand});"

    def shared_cell(self, scope: Scope) -> str | None:
        """The first of two words, which any work-items may share."""
        index = self.index(scope, 64)
        region = self.region(scalar("uint"), 2 * index.count)
        return region and f"{region}[2 * {index.text}]"

    def spin(self, scope: Scope, addition: str = "") -> str | None:
        """An addition under a lock, or by compare-and-swap."""
        cell, amount = self.shared_cell(scope), self.expression(scope, "uint")
        addition = addition or self.random.choice([LOCKED.format("amount"), SWAPPED])
        return cell and (f"{{\nvolatile global uint *cell = &{cell};\n"
                         f"uint amount = {amount};\n{addition}\n}}")

    def atomic_loop(self, scope: Scope) -> str | None:
        """A finite loop that uses what its atomics read, and often outlasts a turn."""
        if self.chance(0.3):
            cell, step = self.shared_cell(scope), "(atomic_add(cell, 1) >> 31)"
        else:
            cell, step = self.owned(scalar("uint")), self.random.choice([
                "atomic_add(cell, k)", "atomic_xchg(cell, total)", "atomic_max(cell, k / 64)",
                "atomic_or(cell, 0)", "atomic_cmpxchg(cell, k, k + 1)", "*cell",
                "atomic_fetch_add_explicit((global atomic_uint *)cell, 3, memory_order_relaxed)"])
        most = self.random.choice([8, 100, 1200, 1200]) // max(scope.depth - 1, 1)
        trips = self.random.choice([str(most), hidden(self.random, most),
                                    f"{self.index(scope, 5).text} * {most // 4}"])
        return cell and "\n".join([
            "{", f"volatile global uint *cell = &{cell};", f"uint total = 1, trips = {trips};",
            f"for (uint k = 0; k < trips; k++) total = total * 3 + {step};",
            self.absorb(scope, "total"), "}",
        ])
