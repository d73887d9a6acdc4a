"""Operations whose value OpenCL leaves open, used so that the kernel's answer stays the same.

LLVM calls the same operations poison or undefined behaviour, and would erase what follows them.
"""

from random import Random

from conformance.random.indices import hidden
from conformance.random.pieces import optional
from conformance.random.pointers import Pointers
from conformance.random.scopes import BYTES, Scope


def limits(kind: str) -> tuple[int, int]:
    count = 1 << 8 * BYTES[kind]
    return (0, count - 1) if kind.startswith("u") else (-count // 2, count // 2 - 1)


class Unspecified(Pointers):
    """Each source declares `loose`, and `valid`, which is true only if `loose` has one value."""

    def __init__(self, random: Random) -> None:
        super().__init__(random)
        self.simple += [self.unspecified] * self.random.choice([0, 0, 2])

    def perhaps(self, scope: Scope, kind: str, edge: str) -> str:
        """Often the edge, where the compiler sees it at once, in one arm, or not at all."""
        other = self.expression(scope, kind, 1)
        return self.random.choice([edge, edge, f"{self.condition(scope)} ? {edge} : {other}",
                                   f"{edge} + {hidden(self.random, 0)}", other])

    def quotient(self, scope: Scope, kind: str) -> list[str]:
        least = f"({kind}){limits(kind)[0] % 2**64}ul"
        divisor = self.random.choice(["0", f"({kind})-1"])
        return [f"{kind} dividend = {self.perhaps(scope, kind, least)};",
                f"{kind} divisor = {self.perhaps(scope, kind, divisor)};",
                f"{kind} loose = dividend {self.random.choice('/%')} divisor;",
                f"bool valid = divisor != 0 && (dividend != {least} || divisor != ({kind})-1);"]

    def truncation(self, scope: Scope, kind: str) -> list[str]:
        real, (least, most) = self.random.choice(self.reals or ["float"]), limits(kind)
        edge = self.random.choice(["-1.0", "3e9", "-1e20", "1e20", "(0.0 / 0.0)"])
        cast = self.random.choice([f"({kind})", f"convert_{kind}"])
        return [f"{real} real = {self.perhaps(scope, real, f'({real}){edge}')};",
                f"{kind} loose = {cast}(real);",
                f"bool valid = real >= {least}.0 && real < {most + 1}.0;"]

    def unset(self, scope: Scope, kind: str) -> list[str]:
        valid = self.random.choice([self.condition(scope)] * 3 + ["false"])
        write = f"= {self.expression(scope, kind)};"
        at = self.index(scope, 4).text
        return [f"bool valid = {valid};", *self.random.choice([
            [f"{kind} loose;", f"if (valid) loose {write}"],
            [f"{kind} row[4];", f"if (valid) row[{at}] {write}", f"{kind} loose = row[{at}];"]])]

    def unspecified(self, scope: Scope) -> str:
        kind = self.kind()
        source = self.random.choice([self.quotient, self.truncation, self.unset])
        other = self.expression(scope, kind, 1)
        zero = self.random.choice(["0", hidden(self.random, 0)])
        target = self.access(scope, self.target(scope))
        masked = self.random.choice([
            f"(valid ? loose : {other})", "(loose & -(long)valid)", "((ulong)loose * valid)",
            f"(loose & {zero} | {other})", "((loose | 1) & 1)", "(valid && loose > 3)",
            f"(in[loose & 15] & {zero} ^ {other})"])
        use = self.random.choice([
            *[self.absorb(scope, masked)] * 4, f"if (valid) {target} ^= loose;",
            f"if (loose > 3) {target} ^= 5; else {target} ^= 5 + {zero};",
            f"for (int k = loose & 3; k < 3; k++) {target} ^= {zero};"])
        return "\n".join(["{", *source(scope, kind), optional(use), "}"])
