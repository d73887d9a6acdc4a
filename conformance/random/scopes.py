"""What a statement may use where it stands: places to read and write, indices, and jumps."""

from dataclasses import dataclass, replace

from conformance.random.indices import Index

INTEGERS = {"char": 1, "uchar": 1, "short": 2, "ushort": 2, "int": 4, "uint": 4,
            "long": 8, "ulong": 8}
REALS = {"half": 2, "float": 4, "double": 8}
BYTES = INTEGERS | REALS


@dataclass(frozen=True)
class Place:
    """Something to read. With a length, its text has `{}` for an index."""

    text: str
    kind: str  # the name of its type
    length: int = 0
    space: str = ""  # its address space, if a pointer can reach it
    uniform: bool = False  # the same in a whole work-group, and must stay so
    writable: bool = True

    def is_free(self) -> bool:
        """Whether each work-item may write what it likes there."""
        return self.writable and not self.uniform


@dataclass(frozen=True)
class Scope:
    places: tuple[Place, ...] = ()  # of scalars
    wholes: tuple[Place, ...] = ()  # of vectors and structs
    leaders_places: tuple[Place, ...] = ()  # shared, and for now only the group's leader's
    note: Place | None = None  # a variable that only the leader uses
    indices: tuple[Index, ...] = ()
    uniform_indices: tuple[Index, ...] = ()
    converged: bool = False  # all the live work-items of a group come here together
    in_step: bool = True  # the source alone says which lanes come here together
    jumps: tuple[str, ...] = ()
    uniform_jumps: tuple[str, ...] = ()  # those that the whole group must take, or none of it
    team: str = ""  # the named barrier that the work-item is a member of
    tiles: tuple[str, ...] = ()  # the shared arrays that are in use
    depth: int = 0

    def diverged(self) -> "Scope":
        return replace(self, converged=False, uniform_jumps=())

    def sealed(self) -> "Scope":
        return replace(self, jumps=(), uniform_jumps=())

    def sealed_but_for_returns(self) -> "Scope":
        return replace(self.sealed(), jumps=tuple(j for j in self.jumps if j.endswith("return;")))

    def with_places(self, *places: Place) -> "Scope":
        return replace(self, places=self.places + tuple(p for p in places if p.kind in BYTES),
                       wholes=self.wholes + tuple(p for p in places if p.kind not in BYTES))

    def with_index(self, index: Index, uniform: bool) -> "Scope":
        # Repeated, so that the innermost counters are the likeliest.
        if uniform:
            return replace(self, uniform_indices=self.uniform_indices + (index,) * 3)
        return replace(self, indices=self.indices + (index,) * 3)

    def with_jumps(self, *jumps: str) -> "Scope":
        """These hide the enclosing jumps of the same text."""
        free = tuple(jump for jump in self.jumps if jump not in jumps)
        uniform = tuple(jump for jump in self.uniform_jumps if jump not in jumps)
        if self.converged:
            return replace(self, jumps=free, uniform_jumps=uniform + jumps)
        return replace(self, jumps=free + jumps)

    def uniform_part(self) -> "Scope":
        return replace(self, places=tuple(p for p in self.places if p.uniform),
                       wholes=tuple(p for p in self.wholes if p.uniform), indices=())
