"""Random pointers: into any address space, generic, far outside their object, and walking."""

from dataclasses import replace
from random import Random

from conformance.random.expressions import input_array
from conformance.random.indices import hidden
from conformance.random.pieces import optional
from conformance.random.scopes import BYTES, Place, Scope
from conformance.random.vectors import Vectors


class Pointers(Vectors):
    def __init__(self, random: Random) -> None:
        super().__init__(random)
        self.compound += self.some(self.pointer, self.moved_pointer, self.walk)

    def reachable(self, scope: Scope, kind: str = "") -> Place:
        """A scalar that has an address, of this type if one is given."""
        places = [p for p in scope.places if p.space and kind in ("", p.kind)]
        kind = kind or self.any_kind()
        return self.random.choice([*places * 2, input_array(kind, BYTES[kind])])

    def through(self, scope: Scope, declaration: str, place: Place) -> str:
        """A block that uses a place behind a new pointer."""
        inner = scope.with_places(*[place] * 4)
        body = self.block(inner)
        if place.space == "generic":
            body += "".join(optional(self.narrowed(inner, place, space))
                            for space in ("global", "local", "private") if self.chance(0.5))
        last = self.absorb(scope, self.access(scope, place), place.kind)
        return f"{{\n{declaration}\n{body}{optional(last)}}}"

    def narrowed(self, scope: Scope, place: Place, space: str) -> str:
        """Finds that a generic pointer leads into an address space, and uses it as such."""
        name, address = self.name("p"), f"&{self.access(scope, place)}"
        narrow = replace(place, text=f"(*{name})", length=0, space=space)
        cast = self.random.choice([f"({space} {place.kind} *)", f"to_{space}"])
        declaration = f"{space} {place.kind} *{name} = {cast}({address});"
        return f"if (to_{space}({address})) {self.through(scope.diverged(), declaration, narrow)}"

    def pointer(self, scope: Scope) -> str:
        """Points to one of two places."""
        first, name = self.reachable(scope), self.name("p")
        second = self.reachable(scope, first.kind)
        space = first.space if first.space == second.space and self.chance(0.6) else "generic"
        pointer = f"{space} {first.kind} *"
        choice = " : ".join(f"({pointer})&{self.access(scope, p)}" for p in (first, second))
        place = Place(f"(*{name})", first.kind, 0, space,
                      writable=first.is_free() and second.is_free())
        return self.through(scope, f"{pointer}{name} = {self.condition(scope)} ? {choice};", place)

    def moved_pointer(self, scope: Scope) -> str:
        """Leaves its object, perhaps by billions of elements, and an index leads back."""
        place, name, steps = self.reachable(scope), self.name("p"), self.random.randint(1, 7)
        step = self.random.choice(["1", "-3L", "1000", "0x10000000", "3000000000L", "-0x80000000L",
                                   "0x10000000000L"])
        counts = [str(steps), hidden(self.random, steps), hidden(self.random, steps)]
        away, back = (f"{count} * {step}" for count in self.random.sample(counts, 2))
        is_row = place.text.endswith("[{}]")
        start = place.text.format(0) if is_row else self.access(scope, place)
        moved = replace(place, text=f"{name}[{back}{' + {}' * is_row}]",
                        length=place.length * is_row, uniform=False, writable=place.is_free())
        pointer = f"{place.space} {place.kind} *"
        return self.through(scope, f"{pointer}{name} = ({pointer})&{start} - {away};", moved)

    def walk(self, scope: Scope) -> str:
        """A pointer that a loop advances, by the same step in every lane or not."""
        seen, inner = self.decide(scope)
        name, turn, kind = self.name("p"), self.name("i"), self.any_kind()
        inner = inner.with_places(*[Place(f"(*{name})", kind, writable=False)] * 4)
        start = f"(global const {kind} *)in + {self.index(scope, 4096).text}"
        step = self.index(self.decide(scope)[0], 1024).text
        return (f"{{\nglobal const {kind} *{name} = {start};\n"
                f"for (int {turn} = {self.index(seen, 4).text}; {turn} < 4; {turn}++, "
                f"{name} += {step}) {{\n{self.block(inner.with_jumps('break;', 'continue;'))}}}\n"
                f"{optional(self.absorb(scope, f'*{name}', kind))}}}")
