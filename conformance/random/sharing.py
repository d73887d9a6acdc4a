"""Random use of local and global memory that a work-group shares, between barriers.

A phase lasts until a barrier, and gives out a tile in one of three ways: all may read all of it,
each has an element to itself, or the group's leader has it all. Any statement then uses those
places like variables. It reaches them only through a pointer that the phase declares, so the
shrinker cannot move it to where it would race.
"""

from dataclasses import dataclass, replace
from random import Random

from conformance.random.barriers import Barriers
from conformance.random.data_types import Type, scalar
from conformance.random.indices import SETTING, Index, own_index
from conformance.random.pieces import optional, pinned
from conformance.random.scopes import BYTES, Place, Scope

TILE_BYTES = 8192


@dataclass(frozen=True)
class Tile:
    pointer: str
    space: str
    element: Type
    length: int


class Sharing(Barriers):
    def __init__(self, random: Random) -> None:
        super().__init__(random)
        self.shared: list[Tile] = []
        self.leader = random.choice(["0", "0", "0", "items - 1", SETTING.format(3),
                                     str(random.randrange(self.range.items))])

    def allow_meetings(self) -> None:
        super().allow_meetings()
        if not self.strays and self.chance(0.4):
            self.compound += [self.phases] * 12
            self.simple += [self.as_leader] * 40

    def shared_tile(self) -> Tile:
        length = self.random.choice([1, 1, 1, 4, self.range.items, 2 * self.range.items + 7])
        element = self.random.choice([t for t in self.types if t.size * length <= TILE_BYTES]
                                     or [scalar("int")])
        group = self.range.group()
        if element.is_exact and self.chance(0.35):
            if region := self.region(element, group.count * length):
                return Tile(f"{region} + {group.text} * {length}", "global", element, length)
        return Tile(self.local_array(element.name, length), "local", element, length)

    def phases(self, scope: Scope) -> str | None:
        if not scope.converged:
            return None
        free = [tile for tile in self.shared if tile.pointer not in scope.tiles]
        if not free or self.chance(0.2):
            free = [self.shared_tile()]
            self.shared += free
        tile = self.random.choice(free)
        note = Place(self.name("note"), self.random.choice(
            [part.kind for part in tile.element.parts if part.kind in BYTES]))
        inner = replace(scope.sealed_but_for_returns(), tiles=scope.tiles + (tile.pointer,),
                        note=note)
        phases = "".join(self.phase(inner, tile) for _ in range(self.random.randint(1, 3)))
        last = self.for_leader(self.absorb(scope, note.text, note.kind))
        return f"{{\n{note.kind} {note.text} = 0;\n{phases}{last}}}"

    def phase(self, scope: Scope, tile: Tile) -> str:
        name, roll = self.name("p"), self.random.random()
        places = tile.element.places(name, tile.space, tile.length)
        if roll < 0.3:
            scope = scope.with_places(*[replace(p, uniform=True, writable=False)
                                        for p in places] * 4)
        elif roll < 0.7 and tile.length >= self.range.items:
            own = own_index(self.random, Index("item", self.range.items), tile.length)
            scope = scope.with_places(*tile.element.places(f"{name}[{own.text}]", tile.space) * 4)
        else:
            scope = replace(scope, leaders_places=tuple(places))
        return optional("{", f"{tile.space} {tile.element.name} *{name} = {tile.pointer};",
                        self.block(scope) + self.block(scope),
                        f"barrier(CLK_{tile.space.upper()}_MEM_FENCE);", "}")

    def for_leader(self, body: str) -> str:
        return pinned(f"if (item == {self.leader}) {{\n{body}\n}}")

    def as_leader(self, scope: Scope) -> str | None:
        """Short branches, mostly, since those are what a compiler flattens."""
        places = [p for p in scope.leaders_places if p.kind in BYTES]
        if not (places and scope.note):
            return None
        shared, note = self.random.choice(places), scope.note
        cell = self.access(scope.uniform_part(), shared)
        inner = replace(scope.diverged(), leaders_places=()).with_places(note)
        if self.chance(0.2):
            return self.for_leader(self.block(inner.with_places(*scope.leaders_places * 4)))
        read = self.for_leader(f"{note.text} = {self.converted(cell, shared.kind, note.kind)};")
        write = self.for_leader(f"{cell} = {self.expression(inner, shared.kind, 1)};")
        return self.random.choice([read, write, write + read, read + write, read + write])
