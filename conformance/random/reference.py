"""The expected output of random kernels: GCC compiles them as C, and reference.c runs them."""

import re
import subprocess
import tempfile
from pathlib import Path

from conformance.harness.paths import BUILD, ROOT
from conformance.harness.server import Job

# Undefined behaviour would be the generator's fault, and must not be laid at Heddle's door.
# Without -frounding-math, GCC folds 0 - (half)n to -(half)n, which is -0 for 0.
COMPILE = ["gcc", "-w", "-Werror=implicit-function-declaration", "-pipe", "-I", str(ROOT),
           "-ffp-contract=off", "-fexcess-precision=16", "-frounding-math",
           "-fsanitize=signed-integer-overflow,shift-exponent,bounds,integer-divide-by-zero",
           "-fsanitize-undefined-trap-on-error", "-include", "conformance/random/opencl.h"]
LIBRARY = BUILD / "conformance/random_reference.o"

# What the preprocessor cannot turn into C.
REWRITES = [
    (r"__local", "static"),
    (r"\b(left)\.s([0-9a-f]{2,})", r'\1[DIGIT("\2", k)]'),
    (r"\.s([0-9a-f])\b", r"[0x\1]"),
    (r"\b(vload|vstore)(\d+)\(", r"\1(\2, "),
    (r"\bconvert_([a-z]+)\d*_sat(\w*)\(", r"SATURATING(\1, ROUND\2, "),
    (r"\bconvert_([a-z]+)\d*\(", r"(\1)("),
    (r"dividend (.) divisor", r"divide(dividend, \1, divisor)"),
    (r"sub_group_inverse_ballot\(sub_group_ballot", "("),
    (r"\b(\w+_group)_(?:non_uniform_)?(\w*reduce|scan_..clusive)_(\w+)\(", r"\2(\1, \3, "),
]
CROSSES_LANES = re.compile(r"\b(sub_group_|work_group_|function\d)")


class InvalidKernel(Exception):
    pass


def by_component(formula: re.Match[str]) -> str:
    """A formula of vectors, as a loop. Products are wide, since narrow ones would be signed."""
    text = re.sub(r"\b(left|right|other)\b(?!\.)", r"\1[k]", formula[1]).replace("*", "* 1ul *")
    return f"EACH_COMPONENT(k, result) result[k] = {text};"


def in_step(source: str) -> str:
    """Makes lanes reach a cross-lane function together just if the source's control flow says so.

    Work-items wait there, and those at the lowest line go on first. So they must also wait where
    they go back to lower lines: at a call, and before each iteration, as if at the loop's end.
    """
    lines = source.splitlines()
    for n, line in enumerate(lines):
        if loop := re.fullmatch(r"( *)(for|while|do)\b.*\{", line):
            end = next(m for m in range(n, len(lines)) if lines[m].startswith(loop[1] + "}"))
            if any(map(CROSSES_LANES.search, lines[n:end])):
                lines[n] += f" converge(__LINE__ + {end - n}, 0);"
        elif re.search(r"= function\d", line):
            lines[n] = "converge(__LINE__, 0);" + line
    return "\n".join(lines)


def as_c(job: Job, number: int) -> tuple[str, str]:
    """The kernel with names of its own, and the call that runs it."""
    text = re.sub(r"\b(test|record\d+|function\d+)\b", rf"\1_{number}", in_step(job.source))
    text = re.sub(r"(?<=  )result = (.*);", by_component, text)
    for pattern, replacement in REWRITES:
        text = re.sub(pattern, replacement, text)
    width = re.search(r"sub_group_size\((\d+)", text)
    extents = [*job.global_size, 1, 1][:3] + [*job.local_size, 1, 1][:3] + [*job.offset, 0, 0][:3]
    fields = ", ".join(map(str, [*extents, width[1] if width else 0]))
    return text, f"run((void *)test_{number}, &(struct range){{{fields}}}, {len(job.out)});"


def evaluate(jobs: list[Job]) -> list[bytes]:
    """Many at once, since starting GCC takes longer than compiling one."""
    kernels, calls = zip(*(as_c(job, number) for number, job in enumerate(jobs)))
    source = "\n".join([*kernels, "int main(void) {", *calls, "}"])
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "reference")
        command = [*COMPILE, "-o", str(program), "-xc", "-", "-xnone", str(LIBRARY), "-lm"]
        step(command, source.encode())
        output = step([str(program)], b"".join(job.input for job in jobs))
    size = len(jobs[0].out)
    return [output[at:at + size] for at in range(0, len(output), size)]


def step(command: list[str], given: bytes) -> bytes:
    done = subprocess.run(command, input=given, capture_output=True)
    if done.returncode:
        raise InvalidKernel(f"{command[0]} ends with {done.returncode}\n{done.stderr.decode()}")
    return done.stdout
