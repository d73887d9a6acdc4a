"""Kernel text that says which of its pieces may be simplified, and the shrinker that does it.

A piece is written «kind¦text». Its kind is a type, or empty for a statement. A kernel stays valid
when a piece gives way to the plainest of its kind, or to one of its kind from inside it, so long
as it still compiles. A `pinned` statement can go, but what it holds would race outside it.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

MARK = re.compile("«([^¦]*)¦|»")


def value(kind: str, text: str) -> str:
    return f"«{kind}¦{text}»"


def optional(*lines: str) -> str:
    return value("", "\n".join(lines) + "\n")


def pinned(line: str) -> str:
    return value("pinned", line + "\n")


def plain(marked: str) -> str:
    """The text without its marks, indented."""
    lines, depth = [], 0
    for line in filter(None, MARK.sub("", marked).splitlines()):
        depth -= line.startswith("}")
        lines.append("    " * depth + line + "\n")
        depth += line.endswith("{")
    return "".join(lines)


@dataclass
class Piece:
    kind: str
    start: int
    end: int = 0

    def is_statement(self) -> bool:
        return self.kind in ("", "pinned")


def pieces(marked: str) -> list[Piece]:
    """Statements first, and outer pieces before those inside them."""
    found = []
    unclosed: list[Piece] = []
    for mark in MARK.finditer(marked):
        if mark[0] == "»":
            unclosed.pop().end = mark.end()
        else:
            found.append(Piece(mark[1], mark.start()))
            unclosed.append(found[-1])
    return sorted(found, key=lambda piece: not piece.is_statement())


def replacements(marked: str, piece: Piece) -> Iterator[str]:
    yield "" if piece.is_statement() else f"({piece.kind})1"
    inside, end = marked[piece.start + 1:piece.end - 1], 0
    for inner in pieces(inside):
        if inner.kind in (piece.kind, "pinned") and inner.start >= end:
            end = inner.end
            if inner.kind != "pinned":
                yield inside[inner.start:inner.end]


def shrink(marked: str, still_fails: Callable[[str], bool]) -> str:
    """Simplifies pieces until no single step keeps the failure."""
    before = None
    while marked != before:
        before, position = marked, 0
        while position < len(remaining := pieces(marked)):
            piece = remaining[position]
            head, tail = marked[:piece.start], marked[piece.end:]
            tries = (head + simpler + tail for simpler in replacements(marked, piece))
            if smaller := next(filter(still_fails, tries), None):
                marked = smaller
            else:
                position += 1
    return marked
