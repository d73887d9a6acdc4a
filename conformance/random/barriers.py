"""Random statements in which work-items meet: barriers and named barriers.

All are built on one exchange: write, meet, read, meet. A work-item's nth exchange pairs with the
nth of every other member that gets so far, so it is free of races under any control flow.
"""

from dataclasses import replace
from random import Random

from conformance.random.atomics import Atomics
from conformance.random.indices import Index, own_index
from conformance.random.pieces import optional, pinned
from conformance.random.scopes import Place, Scope

BARRIER = "barrier(CLK_LOCAL_MEM_FENCE);"


class Barriers(Atomics):
    def __init__(self, random: Random) -> None:
        super().__init__(random)
        self.arrays: list[str] = []  # the declarations of local memory
        self.tiles: list[tuple[Place, str]] = []  # a local array, and how a work-item writes it
        self.has_exits = self.chance(0.35)
        # OpenCL leaves barrier() undefined in divergent code; Heddle makes the calls meet.
        self.strays = self.chance(0.1)
        self.steady = ""  # the arguments of a named barrier whose teams never change

    def allow_meetings(self) -> None:
        self.simple += [self.exchange] * (3 if self.strays else self.random.choice([0, 2, 4]))
        if not self.strays and self.chance(0.25):
            self.form_steady_teams()
            return
        if not self.strays:
            self.simple += [self.team_exchange] * 5
            self.compound += self.some(self.team) * 2
        if not self.strays and not self.has_exits and self.chance(0.3):
            self.simple += [self.counted]

    def afterwards(self, scope: Scope) -> str:
        """What all run after a named barrier that only some used, before barrier() gathers them."""
        return ""

    def local_array(self, kind: str, length: int) -> str:
        name = self.name("tile")
        self.arrays.append(optional(
            f"__local {kind} {name}[{length}];",
            f"for (int k = item; k < {length}; k += items) "
            f"{name}[k] = ((global const {kind} *)in)[k];", BARRIER))
        return name

    def local_integers(self, kind: str, length: int) -> Place:
        return Place(self.local_array(kind, length) + "[{}]", kind, length)

    def new_tile(self) -> tuple[Place, str]:
        if self.chance(0.25):
            return self.local_integers("uint", self.random.choice([1, 8, 37])), ""
        index = own_index(self.random, Index("item", self.range.items), 1024)
        return self.local_integers(self.kind(), index.count), index.text

    def exchange(self, scope: Scope) -> str | None:
        if not (scope.converged or self.strays):
            return None
        if not self.tiles or len(self.tiles) < 2 and self.chance(0.3):
            self.tiles.append(self.new_tile())
        tile, own = self.random.choice(self.tiles)
        operand = self.expression(scope, tile.kind)
        write = f"atomic_add(&{self.access(scope, tile)}, {operand});"
        write = f"{tile.text.format(own)} = {operand};" if own else write
        read = self.absorb(scope, self.access(scope, tile))
        write, read = (f"if {self.condition(scope)} " * self.chance(0.3) + s for s in (write, read))
        return "\n".join([pinned(write), BARRIER, pinned(read), BARRIER])

    def some_teams(self, last: str) -> tuple[str, str, str]:
        """A work-item's team, its partner in it, and the team's size."""
        size, teams = self.random.choice([2, 4, 16, 64]), self.random.choice([1, 2, 3, 5])
        return self.random.choice([
            (f"item % {teams}", f"item + {teams} <= {last} ? item + {teams} : item % {teams}",
             f"({last} - item % {teams}) / {teams} + 1"),
            (f"item / {size}", f"min((int)item ^ {self.random.randrange(1, size)}, {last})",
             f"min({size}, (int)({last} + 1 - item / {size} * {size}))")])

    def form_steady_teams(self) -> None:
        """With these alone, the compiler may be able to do without the gateway."""
        number, self.partner, size = self.some_teams("(items - 1)")
        self.team_tile = self.local_integers(self.kind(), self.range.items)
        if self.has_exits or self.chance(0.4):
            self.steady = number
            self.arrays.append(f"named_barrier_register({number}, true);")
        else:
            self.steady = f"{number}, {size}"
        self.simple += [self.steady_exchange] * 12

    def steady_exchange(self, scope: Scope) -> str | None:
        if not scope.converged:
            return None
        tile, sync = self.team_tile, f"named_barrier_sync({self.steady});"

        def exchange() -> str:
            write = f"{tile.text.format('item')} = {self.expression(scope, tile.kind)};"
            split = (f"named_barrier_arrive({self.steady});\n{pinned('sum += 5;')}"
                     f"named_barrier_wait({self.steady.partition(',')[0]});")
            return "\n".join([pinned(write), split if self.chance(0.3) else sync,
                              pinned(self.absorb(scope, tile.text.format(self.partner))), sync])

        if self.chance(0.85):
            return exchange()
        return f"if {self.condition(scope)} {{\n{exchange()}\n}} else {{\n{exchange()}\n}}"

    def team(self, scope: Scope) -> str | None:
        """Splits the group into teams, each with a named barrier, which some do not join."""
        if not scope.converged:
            return None
        name = self.name("team")
        number, partner, _ = self.some_teams(str(self.range.items - 1))
        tile = self.local_integers(self.kind(), self.range.items)
        joins = self.condition(scope) if self.chance(0.4) else "true"
        inner = replace(scope.diverged().sealed_but_for_returns(), team=name, in_step=False)
        return "\n".join([
            "{", f"uint {name} = {number}, {name}_partner = {partner};",
            f"local {tile.kind} *{name}_tile = &{tile.text.format(0)};",
            f"bool joins = {joins};", f"named_barrier_register({name}, joins);", "if (joins) {",
            self.block(inner) + self.block(inner), f"named_barrier_leave({name});", "}",
            self.afterwards(scope), BARRIER, "}",
        ])

    def team_exchange(self, scope: Scope) -> str | None:
        if not (team := scope.team):
            return None
        meet = sync = f"named_barrier_sync({team});"
        if self.chance(0.3):
            work = self.statement(replace(scope.sealed(), team=""))
            meet = f"named_barrier_arrive({team});\n{work}named_barrier_wait({team});"
        write = f"{team}_tile[item] = {self.expression(scope, self.kind())};"
        read = self.absorb(scope, f"{team}_tile[{team}_partner]")
        return "\n".join([pinned(write), meet, pinned(read), sync])

    def counted(self, scope: Scope) -> str | None:
        """The first few work-items meet from both arms of a branch, with no registration."""
        if not scope.converged:
            return None
        tile = self.local_integers(self.kind(), self.range.items)
        count = f"min((uint)items, {self.random.randint(1, self.range.items)}u)"
        sync = f"named_barrier_sync({self.random.randrange(200, 256)}, {count});"
        arms = ["\n".join([f"{tile.text.format('item')} = {self.expression(scope, tile.kind)};",
                           sync, pinned(self.absorb(scope, self.access(scope, tile)))])
                for _ in "ab"]
        return (f"if (item < {count}) {{\nif {self.condition(scope)} {{\n{arms[0]}}} else {{\n"
                f"{arms[1]}}}\n}}\n{self.afterwards(scope)}{BARRIER}")
