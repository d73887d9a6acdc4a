"""Random variables of every type, and accesses to the parts of `out` that a work-item owns."""

from random import Random

from conformance.random.data_types import Type, scalar, some_types
from conformance.random.expressions import BUFFER_BYTES, bits_of, input_array
from conformance.random.indices import own_index
from conformance.random.pieces import optional
from conformance.random.ranges import Range
from conformance.random.scopes import BYTES, REALS, Place, Scope
from conformance.random.statements import Statements


class Memory(Statements):
    def __init__(self, random: Random) -> None:
        super().__init__(random)
        self.range = Range(random)
        self.identities = self.range.identities(random)
        self.types = some_types(random, [self.any_kind() for _ in range(8)])
        self.used_bytes = 0
        # The harness passes the buffer of `out` again as any further argument.
        self.has_alias = self.chance(0.25)
        self.simple += [self.revisit] * 2 * self.has_alias
        self.simple += [self.store, self.copy, *self.some(self.guarded_load, self.read_row)]
        self.compound += self.some(self.declaration, self.own_element, self.own_element,
                                   self.store_in_arms)

    def region(self, element: Type, count: int) -> str | None:
        """A pointer to a part of `out` that nothing else uses."""
        first = -(-self.used_bytes // element.size)
        if (first + count) * element.size > BUFFER_BYTES:
            return None
        self.used_bytes = (first + count) * element.size
        return f"((global {element.name} *)out + {first})"

    def owned(self, element: Type) -> str | None:
        """An element of `out` for each work-item."""
        index = own_index(self.random, self.random.choice(self.identities), 2048)
        region = self.region(element, index.count)
        return region and f"{region}[{index.text}]"

    def value(self, scope: Scope, wanted: Type, depth: int = 1) -> str:
        """An expression of any type."""
        if wanted.name in BYTES:
            return self.expression(scope, wanted.name, depth)
        if depth and self.chance(0.2):
            first, second = (self.value(scope, wanted, 0) for _ in "ab")
            return f"({self.condition(scope)} ? {first} : {second})"
        places = [p for p in scope.wholes if p.kind == wanted.name]
        return self.access(scope, self.random.choice([input_array(wanted.name, wanted.size),
                                                      *places[-2:]]))

    def variable(self, scope: Scope) -> tuple[str, list[Place]]:
        """A declaration that leaves nothing unset."""
        name, held, roll = self.name("v"), self.random.choice(self.types), self.random.random()
        length = self.random.choice([2, 3, 4, 8, 19] if held.size <= 8 else [2, 3])
        first = self.value(scope, held)
        if roll < 0.2:
            row = f"((global const {held.name} *)in)[{self.index(scope, 64).text} + k]"
            rest = self.random.choice([f" = {{{first}}};",
                                       f";\nfor (int k = 0; k < {length}; k++) {name}[k] = {row};"])
            return f"{held.name} {name}[{length}]{rest}", held.places(name, "private", length)
        if roll < 0.55:
            first = self.value(scope.uniform_part(), held)
        if roll < 0.4 and held.name in BYTES:
            return f"{held.name} {name} = {first};", [Place(name, held.name, uniform=True)]
        return f"{held.name} {name} = {first};", held.places(name, "private")

    def fold(self, places: list[Place]) -> str:
        """Makes all of their scalars count towards `sum`."""
        def line(place: Place) -> str:
            loop = f"for (int k = 0; k < {place.length}; k++) " * bool(place.length)
            halves = "{0} + ((ulong){0} >> 32)" if BYTES[place.kind] == 8 else "{0}"
            bits = halves.format(bits_of(place.text.format("k"), place.kind))
            return optional(f"{loop}sum = sum * 31 + (uint){bits};")

        return "".join(line(place) for place in places if place.kind in BYTES)

    def declaration(self, scope: Scope) -> str:
        text, places = self.variable(scope)
        body = self.block(scope.with_places(*places * 3))
        return f"{{\n{text}\n{body}{self.fold(places)}}}"

    def copy(self, scope: Scope) -> str | None:
        """Assigns a whole vector or struct."""
        if not (places := [p for p in scope.wholes if p.is_free()]):
            return None
        place = self.random.choice(places)
        held = next(each for each in self.types if each.name == place.kind)
        return f"{self.access(scope, place)} = {self.value(scope, held)};"

    def storable(self) -> Type:
        return self.random.choice([t for t in self.types if t.is_exact or t.name in REALS]
                                  or [scalar("int")])

    def stored(self, scope: Scope, held: Type) -> str:
        text = self.value(scope, held, 2)
        return f"no_nan({text})" if held.name in REALS else text

    def store(self, scope: Scope) -> str | None:
        held = self.storable()
        element = self.owned(held)
        return element and f"{element} = {self.stored(scope, held)};"

    def store_in_arms(self, scope: Scope) -> str | None:
        """Both arms of a branch end with a store to one element."""
        held, (seen, inner) = self.storable(), self.decide(scope)
        element = self.owned(held)
        first, second = (f"{self.block(inner) if self.chance(0.5) else ''}"
                         f"{element} = {self.stored(inner, held)};" for _ in range(2))
        return element and f"if {self.condition(seen)} {{\n{first}\n}} else {{\n{second}\n}}"

    def own_element(self, scope: Scope) -> str | None:
        """Reads and writes of one global element, which the compiler must keep in order."""
        held, name = self.random.choice(self.types), self.name("p")
        if not (element := self.owned(held)):
            return None
        if held.is_exact:
            return self.block(scope.with_places(*held.places(element, "global") * 4))
        # Its bytes cannot be compared, so its scalars count instead.
        places = held.places(f"(*{name})", "global")
        return "\n".join([
            "{", f"global {held.name} *{name} = &{element};",
            optional(f"*{name} = {self.value(scope, held)};"),
            self.block(scope.sealed().with_places(*places * 4)), self.fold(places),
            f"for (int k = 0; k < {held.size}; k++) ((global uchar *){name})[k] = 0;", "}",
        ])

    def revisit(self, scope: Scope) -> str | None:
        """Accesses to one global element in a row, where a compiler forwards and drops them."""
        kind = self.kind()
        element = self.owned(scalar(kind))
        steps = [lambda: f"{element} {self.random.choice(['=', '^='])} {self.leaf(scope, kind)};",
                 lambda: self.absorb(scope, f"{element}")]
        return element and "".join(optional(self.random.choice(steps)()) for _ in range(5))

    def read_row(self, scope: Scope) -> str:
        """Each work-item reads along a row of its own."""
        j, total, kind = self.name("j"), self.name("t"), self.kind()
        seen = self.decide(scope)[0]
        first, last = self.index(seen, 8).text, self.index(seen, 16).text
        bounds = self.random.choice([f"{first}; {j} < {last}", f"{first}; {j} <= {last}",
                                     f"0; {j} != {last}", f"0; {last} > {j}"])
        row = f"{self.index(scope, 128).text} * {self.random.choice(['5', '24', '(in[1] & 31)'])}"
        return (f"{{\nuint {total} = 0;\nfor ({self.kind()} {j} = {bounds}; {j}++)\n"
                f"{total} = {total} * 3 + (uint)((global const {kind} *)in)[{row} + {j}];\n"
                f"{self.absorb(scope, total)}\n}}")

    def guarded_load(self, scope: Scope) -> str:
        """The lanes that skip the load hold addresses far outside the buffer."""
        kind, index = self.kind(), self.index(scope, 4096)
        at = f"({self.random.choice(['uint', 'int', 'size_t', 'ushort'])})" + self.random.choice([
            f"({index.text} - {self.random.randrange(index.count)})",
            f"({self.random.randrange(index.count)} - {index.text})"])
        load = self.absorb(scope, f"((global const {kind} *)in)[{at}]")
        return f"if ({at} >= 0 && {at} < {self.random.randint(1, index.count)}) {load}"
