"""Random litmus tests, and the outcomes that the axioms of RC11 give them.

The axioms are those of Lahav and others, "Repairing sequential consistency in C/C++11" (PLDI 2017).
They share nothing with Heddle's views, which they are to check.
"""

import itertools
import random
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Relation = NDArray[np.bool_]
Outcome = tuple[int, ...]  # what each read saw, and then the final value of each word

WORDS = 2
ORDERS = {"load": ["relaxed", "acquire", "seq_cst"], "store": ["relaxed", "release", "seq_cst"],
          "exchange": ["relaxed", "acquire", "release", "acq_rel", "seq_cst"],
          "fence": ["acquire", "release", "acq_rel", "seq_cst"]}


class Event(NamedTuple):
    thread: int  # -1 for a word's first value
    kind: str
    word: int  # -1 for a fence
    value: int
    order: str

    @property
    def reads(self) -> bool:
        return self.kind in ("load", "exchange")

    @property
    def writes(self) -> bool:
        return self.kind in ("store", "exchange")


def random_events(seed: int) -> list[Event]:
    dice = random.Random(seed)
    events: list[Event] = []
    strong = dice.random() / 2
    for thread, length in enumerate(dice.choice([(2, 2), (3, 3), (2, 2, 2), (1, 2, 3), (2, 3)])):
        word = dice.randrange(WORDS)
        for place in range(length):
            fences = 0 < place < length - 1 and dice.random() < 0.6
            kind = "fence" if fences else dice.choice(["load", "store"] * 2 + ["exchange"])
            order = "seq_cst" if dice.random() < strong else dice.choice(ORDERS[kind])
            word ^= not fences and dice.random() < 0.8
            events.append(Event(thread, kind, -1 if fences else word, len(events) + 1, order))
    return events


def closure(relation: Relation) -> Relation:
    while not np.array_equal(wider := relation | relation @ relation, relation):
        relation = wider
    return relation


def is_consistent(events: list[Event], rf: Relation, mo: Relation) -> bool:
    def where(*marks: bool) -> Relation:
        return np.diag(marks)

    same = np.eye(len(events), dtype=bool)
    sb = np.array([[i < j and a.thread in (b.thread, -1) and b.thread >= 0
                    for j, b in enumerate(events)] for i, a in enumerate(events)])
    loc = np.array([[a.word == b.word >= 0 for b in events] for a in events])
    fence = where(*(e.kind == "fence" for e in events))
    update = where(*(e.kind == "exchange" for e in events))
    write = where(*(e.writes for e in events))
    release = where(*(e.order in ("release", "acq_rel", "seq_cst") for e in events))
    acquire = where(*(e.order in ("acquire", "acq_rel", "seq_cst") for e in events))
    sc = where(*(e.order == "seq_cst" for e in events))

    rb = rf.T @ mo & ~same
    eco = closure(rf | mo | rb)
    sequence = write @ (same | sb & loc) @ write @ (same | closure(rf @ update))
    sw = release @ (same | fence @ sb) @ sequence @ rf @ (same | sb @ fence) @ acquire
    hb = closure(sb | sw)
    scb = sb | (sb & ~loc) @ hb @ (sb & ~loc) | hb & loc | mo | rb
    sc_fence = sc & fence
    psc = ((sc | sc_fence @ hb) @ scb @ (sc | hb @ sc_fence)
           | sc_fence @ (hb | hb @ eco @ hb) @ sc_fence)
    cycles = hb @ (same | eco) | eco | closure(psc) | closure(sb | rf)
    return not cycles.diagonal().any()


def executions(events: list[Event]) -> Iterator[tuple[Relation, Relation, Outcome]]:
    """The words' first values are the first events."""
    count = len(events)
    writes = [[i for i, e in enumerate(events) if e.writes and e.word == w] for w in range(WORDS)]
    readers = [i for i, e in enumerate(events) if e.reads]
    for orders in itertools.product(*(itertools.permutations(own[1:]) for own in writes)):
        chains = [(word, *order) for word, order in enumerate(orders)]
        mo = np.zeros((count, count), bool)
        for chain in chains:
            for pair in itertools.combinations(chain, 2):
                mo[pair] = True
        choices = [[chains[events[i].word][chains[events[i].word].index(i) - 1]]
                   if events[i].writes else writes[events[i].word] for i in readers]
        for sources in itertools.product(*choices):
            rf = np.zeros((count, count), bool)
            rf[list(sources), readers] = True
            yield rf, mo, tuple(events[i].value for i in (*sources, *(c[-1] for c in chains)))


def outcomes(events: list[Event]) -> dict[Outcome, bool]:
    """Every outcome that reading some write could give, and whether RC11 allows it."""
    events = [Event(-1, "store", word, 0, "relaxed") for word in range(WORDS)] + events
    allowed: dict[Outcome, bool] = {}
    for rf, mo, outcome in executions(events):
        allowed[outcome] = allowed.get(outcome) or is_consistent(events, rf, mo)
    return allowed


def statement(event: Event, result: int) -> str:
    how = f"memory_order_{event.order}, memory_scope_device"
    if event.kind == "fence":
        return f"atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, {how});"
    given = f"{event.value}, " * event.writes
    call = f"atomic_{event.kind}_explicit(words + {event.word}, {given}{how});"
    return f"seen[{result}] = {call}" if event.reads else call


def kernel(name: str, events: list[Event], listed: list[Outcome]) -> str:
    """The last work-item to end traps at line 1 + i of the file `name` for the outcome i."""
    threads, reads = events[-1].thread + 1, sum(event.reads for event in events)
    lines = [f"kernel void {name}(global atomic_int *words, global int *seen) {{"]
    lines += [f"if (get_global_id(0) == {event.thread}) "
              + statement(event, sum(e.reads for e in events[:i]))
              for i, event in enumerate(events)]
    lines += [f"if (atomic_fetch_add_explicit(words + {WORDS}, 1, memory_order_acq_rel)"
              f" != {threads - 1}) return;",
              *(f"seen[{reads + w}] = ((global int *)words)[{w}];" for w in range(WORDS)),
              f'#line 1 "{name}"']
    lines += [f"if ({' && '.join(f'seen[{i}] == {v}' for i, v in enumerate(outcome))})"
              " __builtin_trap();" for outcome in listed]
    return "\n".join([*lines, "__builtin_trap();", "}"])
