"""Random functions across lanes, in any branch or loop, and after what drives lanes apart.

Each must see just the lanes that the source's control flow brings to it together.
"""

from random import Random

from conformance.random.atomics import LOCKED
from conformance.random.barriers import BARRIER
from conformance.random.expressions import unsigned
from conformance.random.indices import Index
from conformance.random.pieces import optional
from conformance.random.scopes import Place, Scope
from conformance.random.sharing import Sharing

LANE = "get_sub_group_local_id()"
FORMS = ["reduce", "scan_inclusive", "scan_exclusive"]


class SubGroups(Sharing):
    def __init__(self, random: Random) -> None:
        super().__init__(random)
        # The kernel requires it, since the answer depends on it. With 0, sub-groups go unused.
        self.width = random.choice([8, 16, 32, 64]) if self.chance(0.3) and not self.strays else 0
        if self.width:
            self.simple += [self.across_lanes] * 3 + [self.after_turns] * self.chance(0.7) * 3
            self.simple += [self.vote_under_lock] * self.chance(0.15)

    def allow_meetings(self) -> None:
        super().allow_meetings()
        if not self.strays and not self.has_exits and self.chance(0.3):
            self.simple += [self.collective] * 2

    def afterwards(self, scope: Scope) -> str:
        return optional(self.width and self.across_lanes(scope.diverged().sealed()) or "")

    def used(self, scope: Scope, kind: str, call: str) -> str:
        """The result may steer further statements, in which the compiler knows how it varies."""
        name = self.name("c")
        place = Place(name, kind, writable=False)
        rest = self.block(scope.with_places(*[place] * 6)) if self.chance(0.25) else ""
        return f"{{\n{kind} {name} = {call};\n{optional(self.absorb(scope, name, kind))}{rest}}}"

    def combination(self, scope: Scope, function: str, kind: str, operations: list[str],
                    cluster: str = "") -> str:
        operation = self.random.choice(operations)
        kind = unsigned(kind) if operation == "add" else kind
        operand = self.expression(scope, kind, 1)
        return self.used(scope, kind, f"{function}_{operation}({operand}{cluster})")

    def collective(self, scope: Scope) -> str | None:
        if not scope.converged:
            return None
        group = self.random.choice(["work_group"] + ["sub_group"] * 2 * bool(self.width))
        kind = self.kind() if group == "sub_group" else self.random.choice(["int", "uint", "long"])
        return self.combination(scope, f"{group}_{self.random.choice(FORMS)}", kind,
                                ["add", "add", "min", "max"])

    def non_uniform(self, scope: Scope) -> str:
        function, cluster = self.random.choice([
            *((f"non_uniform_{form}", "") for form in FORMS),
            ("clustered_reduce", f", {self.random.choice([1, 2, 4, 8])}")])
        return self.combination(scope, f"sub_group_{function}", self.kind(),
                                ["add", "add", "min", "max", "and", "or", "xor"], cluster)

    def vote(self, scope: Scope) -> str:
        test, function = self.condition(scope), self.random.choice(["any", "all"])
        vote = self.random.choice([test, "(1)"])
        return self.used(scope, "uint", self.random.choice([
            f"sub_group_ballot{vote}.s{self.random.randrange(self.width) // 32}",
            f"sub_group_ballot_bit_count(sub_group_ballot{vote})",
            f"sub_group_ballot_exclusive_scan(sub_group_ballot{vote})",
            f"sub_group_non_uniform_{function}{test} != 0",
            f"sub_group_broadcast_first({self.expression(scope, 'uint', 1)})",
            "sub_group_elect() != 0"]))

    def shuffle(self, scope: Scope) -> str:
        """What it reads from an absent lane is dropped. The ballot that tells comes second, so that
        the shuffle must gather its lanes itself."""
        function, source = self.random.choice([
            ("shuffle", "by"), ("shuffle_xor", f"{LANE} ^ by"), ("shuffle_up", f"{LANE} - by"),
            ("shuffle_down", f"{LANE} + by"), ("non_uniform_broadcast", "by"),
            ("rotate", f"({LANE} + by) % {self.width}")])
        seen = self.decide(scope)[0] if "shuffle" in function else scope.uniform_part()
        kind, is_whole = self.any_kind(), scope.converged and not self.has_exits
        return "\n".join([
            "{", f"uint by = {self.index(seen, self.width).text}, source = {source};",
            f"{kind} moved = sub_group_{function}({self.expression(scope, kind, 1)}, by);",
            "uint4 present = sub_group_ballot(1);" * (not is_whole),
            "if (source < get_sub_group_size()"
            + " && sub_group_ballot_bit_extract(present, source)" * (not is_whole) + ") {",
            self.absorb(scope, "moved", kind), "}", "}",
        ])

    def across_lanes(self, scope: Scope) -> str | None:
        if not scope.in_step:
            return None
        scope = scope.with_index(Index(LANE, self.width), uniform=False)
        return self.random.choice([self.non_uniform, self.vote, self.shuffle])(scope)

    def after_turns(self, scope: Scope) -> str | None:
        """Some lanes or all go through a loop in which they give up their turn."""
        if not scope.in_step:
            return None
        loop = (self.spin(scope) if self.chance(0.3) else self.atomic_loop(scope)) or ""
        if self.chance(0.4):
            loop = f"if {self.condition(scope)} {{\n{optional(loop)}}}"
        return optional(loop) + optional(self.across_lanes(scope) or "")

    def vote_under_lock(self, scope: Scope) -> str | None:
        """The holder cannot wait for lanes that spin, and finds its own vote whoever else is there.
        Any other ballot could give up on those lanes too, so a barrier follows."""
        if not scope.converged:
            return None
        vote = "sub_group_inverse_ballot(sub_group_ballot(amount & 1)) ? amount : 1"
        spin = self.spin(scope, LOCKED.format(vote))
        return spin and f"{spin}\n{BARRIER}"
