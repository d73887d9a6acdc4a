"""Index arithmetic in the shapes that a vectoriser tries to recognise, and some that only look so.

Each index knows its bound, so that it can go into an access with no mask to hide its shape.
"""

from dataclasses import dataclass
from random import Random

INPUT = "(i + 1) ** 3 * 0x9E3779B97F4A7C15 >> 40"  # in[i], as Python
# Read from memory, so that the compiler cannot know it, and the same for the whole launch.
SETTING = "(in[{}] & 7)"


@dataclass(frozen=True)
class Index:
    text: str
    count: int  # the value is at least 0 and less than this


def hidden(random: Random, number: int) -> str:
    """The number, in a form that the compiler cannot know."""
    i = random.randrange(9)
    return f"({SETTING.format(i)} + {number - (eval(INPUT, {'i': i}) & 7)})"


def permuted(random: Random, index: Index) -> Index:
    """One step that keeps different values different."""
    i, n = index.text, index.count
    k = random.choice([1, 1, 2, 3, 4, 5, 7, 8, 16, 31])
    setting = SETTING.format(random.randrange(9))
    span = 1 << max(n - 1, k, 7).bit_length()
    stride, row = random.choice([2, 2, 3, 4, 5, 8]), random.choice([2, 3, 4, 7, 8, 16, 32])
    rows = (n - 1) // row + 1
    steps = [
        (f"({i} + {k})", n + k),
        (f"({i} + {setting})", n + 7),
        (f"({i} * {stride} + {k})", n * stride + k),
        (f"({i} * ({setting} + 1))", n * 8),
        (f"({i} << 1 | {k & 1})", n * 2),
        (f"({n - 1} - {i})", n),
        (f"(~{i} & {span - 1})", span),
        (f"({i} ^ {k})", span),
        (f"({i} ^ {setting})", span),
        (f"({i} * {k | 1} & {span - 1})", span),
        (f"(({i} + {k}) % {n})", n),
        (f"(({i} - {k}) & {span - 1})", span),
        (f"({i} % {row} * {rows} + {i} / {row})", rows * row),
        (f"({i} / {row} * {row + k} + {i} % {row})", rows * (row + k)),
        (f"((uint){i} + {2**32 - k}u + {k + 1}u)", n + 1),
        (f"((int)((uint){i} - {k}u) + {k}L)", n),
        (f"((long)((uint){i} + {2**31 - k}u) - {2**31 - k}L)", n),
        (f"({random.choice(['int', 'uint', 'long', 'size_t'])}){i}", n),
    ]
    if n <= 256:
        steps += [(f"(uchar)({i} + {256 - k})", 256), (f"((char)({i} + {128 - k}) + 128)", 256)]
    if n <= 1 << 15:
        steps += [(f"({random.choice(['short', 'ushort'])}){i}", n)]
    return Index(*random.choice(steps))


def folded(random: Random, index: Index, other: Index) -> Index:
    """One step that may give several work-items the same value."""
    i, n, j, m = index.text, index.count, other.text, other.count
    k, limit = random.choice([2, 3, 4, 5, 7, 8, 16, 32, 64]), random.randrange(n)
    return Index(*random.choice([
        (f"({i} / {k})", (n - 1) // k + 1),
        (f"({i} % {k})", k),
        (f"({i} / ({SETTING.format(k)} + 1))", n),
        (f"({i} % ({SETTING.format(k)} + {k}))", k + 7),
        (f"({i} >> {k % 4})", (n - 1 >> k % 4) + 1),
        (f"({i} & {k - 1})", k),
        (f"({i} & ~{k - 1})", n),
        (f"({i} | {k - 1})", n + k),
        (f"(((int){i} - {limit}) / {k} + {limit})", n),
        (f"(((int){i} - {limit}) % {k} + {k})", 2 * k),
        (f"min((uint){i}, {limit}u)", limit + 1),
        (f"min((uint){i} - {k}u, {limit}u)", limit + 1),
        (f"max((int){i} - {k}, 0)", n),
        (f"clamp((int){i} - {k % 3 + 1}, 0, {limit})", limit + 1),
        (f"abs((int){i} - {limit})", n),
        (f"(uchar)({i} + {256 - k})", 256),
        (f"((ushort)({i} + {65536 - k}) % 1021)", 1021),
        (f"(((short)({i} + {32768 - k}) >> 6) + 512)", 1024),
        (f"((size_t)((uint){i} - {k}u) % 251)", 251),
        (f"({i} + {j})", n + m),
        (f"({i} + {j} * {k})", n + m * k),
        (f"({j} * {n} + {i})", n * m),
        (f"({i} + {m} - {j})", n + m),
        (f"({i} ^ {j})", 1 << max(n, m).bit_length()),
        (f"({i} < {limit} ? {i} : {j})", max(n, m)),
    ]))


def fitted(random: Random, index: Index, count: int) -> Index:
    """The index if it is below the count, or else brought there."""
    if index.count <= count:
        return index
    mask = (1 << count.bit_length() - 1) - 1
    forms = [f"({{}} % {count})", f"({{}} & {mask})", f"min((int){{}}, {count - 1})"]
    return Index(random.choice(forms).format(index.text), count)


def own_index(random: Random, identity: Index, count: int) -> Index:
    """A different element for each value of the identity, below the count if the identity is."""
    for _ in range(random.choice([0, 0, 1, 1, 2, 3])):
        if (step := permuted(random, identity)).count <= count:
            identity = step
    return identity


def any_index(random: Random, sources: list[Index]) -> Index:
    index = random.choice(sources)
    for _ in range(random.choice([0, 1, 1, 2, 3])):
        if random.random() < 0.5:
            index = permuted(random, index)
        else:
            index = folded(random, index, random.choice(sources))
        index = fitted(random, index, 1 << 14)
    return index
