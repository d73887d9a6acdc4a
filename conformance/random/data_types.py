"""Scalars, vectors and random structs: their layout, and the places inside them."""

from dataclasses import dataclass
from random import Random

from conformance.random.scopes import BYTES, INTEGERS, Place


@dataclass(frozen=True)
class Type:
    name: str
    size: int
    alignment: int
    parts: tuple[Place, ...]  # the whole and what it holds, each as text to follow a name
    is_exact: bool  # every byte has one right value, unlike those of padding or of a NaN
    component: str = ""  # of a vector
    components: int = 0
    definition: str = ""  # of a struct

    def places(self, text: str, space: str, length: int = 0) -> list[Place]:
        """Those of an object, or with a length those of an array."""
        def inside(whole: str, part: Place, length: int) -> Place:
            return Place(whole + part.text, part.kind, length, part.space and space)

        if not length:
            return [inside(text, part, part.length) for part in self.parts]
        # A place has one index, so an array's own arrays are reached only at its two ends.
        return [*(inside(text + "[{}]", part, length) for part in self.parts if not part.length),
                *(inside(f"{text}[{end}]", part, part.length) for end in sorted({0, length - 1})
                  for part in self.parts if part.length)]


def whole(name: str) -> Place:
    return Place("", name, space="private")


def scalar(kind: str) -> Type:
    return Type(kind, BYTES[kind], BYTES[kind], (whole(kind),), kind in INTEGERS)


def vector(random: Random, kind: str) -> Type:
    length = random.choice([2, 2, 3, 3, 4, 4, 4, 8, 16])
    name, size = f"{kind}{length}", BYTES[kind] * (4 if length == 3 else length)
    named = [Place(f".s{n:x}", kind) for n in random.sample(range(length), min(length, 4))]
    return Type(name, size, size, (whole(name), *named), kind in INTEGERS and length != 3,
                kind, length)


def rounded_up(size: int, alignment: int) -> int:
    return size + -size % alignment


def struct(random: Random, name: str, types: list[Type]) -> Type:
    """Half of them have no padding but what is inside their fields."""
    small = [each for each in types if each.size <= 32]
    fields = [(random.choice(small), random.choice([0, 0, 0, 2, 3]))
              for _ in range(random.randint(1, 4))]
    is_dense, alignment = random.random() < 0.5, max(each.alignment for each, _ in fields)
    if is_dense:
        fields.sort(key=lambda field: -field[0].alignment)
    size = 0
    for each, length in fields:
        size = rounded_up(size, each.alignment) + each.size * max(length, 1)
    if is_dense and size % alignment:
        fields.append((scalar("uchar"), -size % alignment))
    parts, lines = [whole(name)], []
    for n, (each, length) in enumerate(fields):
        parts += each.places(f".f{n}", "private", length)
        lines.append(f"{each.name} f{n}{f'[{length}]' * bool(length)};")
    return Type(name, rounded_up(size, alignment), alignment, tuple(parts),
                is_dense and all(each.is_exact for each, _ in fields),
                definition=f"typedef struct {{ {' '.join(lines)} }} {name};")


def some_types(random: Random, kinds: list[str]) -> list[Type]:
    """Few vectors and structs, so that objects of the same type meet."""
    vectors = [vector(random, random.choice(kinds)) for _ in range(random.choice([0, 1, 1, 2]))]
    types = [scalar(random.choice(kinds)) for _ in range(6)] + vectors * 2
    for n in range(random.choice([0, 0, 1, 1, 2])):
        types += [struct(random, f"record{n}", types)] * 2
    return types
