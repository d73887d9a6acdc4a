"""A random range of one to three dimensions, and the ways to name a work-item in it."""

from math import prod
from random import Random

from conformance.random.indices import SETTING, Index
from conformance.random.pieces import optional
from conformance.random.scopes import Place, Scope


class Range:
    def __init__(self, random: Random) -> None:
        dimensions = random.choice([1, 1, 1, 2, 2, 3])
        sizes = {1: [[1, 5, 8, 13, 24, 32, 32, 33, 64, 64, 64, 96, 100, 128, 256]],
                 2: [[1, 2, 4, 5, 8, 8, 12, 16, 16, 32, 64], [1, 2, 3, 4, 4, 8]],
                 3: [[1, 2, 3, 4, 8, 16], [1, 2, 3, 4], [2, 3, 4]]}[dimensions]
        self.local = [random.choice(choices) for choices in sizes]
        self.items = prod(self.local)  # in a whole work-group
        self.groups = [1] * dimensions
        for _ in range(random.randint(0, 3) if self.items < 200 else 1):
            self.groups[random.randrange(dimensions)] += 1
        is_ragged = random.random() < 0.15
        self.sizes = [local * groups - random.randrange(local) * is_ragged
                      for local, groups in zip(self.local, self.groups)]
        offsets = random.choice([[0]] * 6 + [[0, 1, 7, 250]] * 3 + [[3, 2**31 - 9, 2**32 - 9]])
        self.offset = [random.choice(offsets) for _ in self.local]

    def header(self) -> str:
        extents = {"global": self.sizes, "local": self.local, "offset": self.offset}
        return " ".join(f"{name}={','.join(map(str, e))}" for name, e in extents.items())

    def nested(self, term: str, size: str, step: int = -1) -> str:
        """A term for each dimension as one number, with the last the highest unless step is 1."""
        highest, *others = range(len(self.sizes))[::step]
        text = term.format(highest)
        for d in others:
            text = f"({text} * {size.format(d, self.sizes[d])} + {term.format(d)})"
        return text

    def group(self) -> Index:
        return Index(self.nested("get_group_id({})", "get_num_groups({0})"), prod(self.groups))

    def identities(self, random: Random) -> list[Index]:
        """Ways to give each work-item a number of its own."""
        total, group = prod(self.sizes), self.group()
        size = random.choice(["{1}", "(int)get_global_size({0})"])
        return [*[Index(self.nested("x{}", size), total)] * 3,
                Index(self.nested("x{}", size, 1), total),
                Index("get_global_linear_id()", total),
                Index(f"({group.text} * {self.items} + item)", group.count * self.items)]

    def declarations(self, random: Random) -> str:
        def kind() -> str:
            return random.choice(["int", "int", "uint", "size_t"])

        lines = [f"{kind()} x{d} = get_global_id({d})" + f" - {offset}L" * bool(offset) + ";"
                 for d, offset in enumerate(self.offset)]
        item = "get_local_id(0)" if len(self.local) == 1 else "get_local_linear_id()"
        items = " * ".join(f"get_local_size({d})" for d in range(len(self.local)))
        return "".join(map(optional, [*lines, f"{kind()} item = {item};", f"int items = {items};"]))

    def scope(self) -> Scope:
        indices = [Index("item", self.items)]
        uniform = [Index(SETTING.format(9), 8), Index("3", 4), Index("items", self.items + 1)]
        for d, size in enumerate(self.sizes):
            indices += [Index(f"x{d}", size), Index(f"get_local_id({d})", self.local[d])]
            uniform += [Index(f"get_group_id({d})", self.groups[d])]
        places = (Place("get_global_id(0)", "ulong", writable=False), Place("sum", "uint"))
        return Scope(places, indices=tuple(indices), uniform_indices=tuple(uniform))
