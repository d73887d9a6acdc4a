"""Runs `kernel void test(out, in)` kernels in a process under the launcher, many in a row."""

import contextlib
import os
import re
import shlex
import struct
import subprocess
import tempfile
import threading
from dataclasses import dataclass

from conformance.harness.paths import BUILD, LAUNCHER

SERVER = BUILD / "conformance/kernel_server"
SECONDS = float(os.environ.get("CASE_SECONDS", 180))


@dataclass
class Job:
    source: str
    options: str
    global_size: tuple[int, ...]
    local_size: tuple[int, ...]  # empty lets the device choose
    offset: tuple[int, ...]
    out: bytes
    input: bytes

    def encode(self) -> bytes:
        parts = [self.source.encode(), self.options.encode(), self.out, self.input]
        words = [*map(len, parts), len(self.global_size)]
        for extent in self.global_size, self.local_size, self.offset:
            words += [*extent, 0, 0, 0][:3]
        return struct.pack(f"{len(words)}Q", *words) + b"".join(parts)


@dataclass
class Outcome:
    out: bytes
    messages: str  # all that the process printed during the job
    error: int = 0  # of the build or the launch
    death: str = ""  # "hangs" or "crashes", if the process gave no answer

    def problem(self) -> str:
        """Why this is not a clean run; empty if it is."""
        # Whether a wait is long enough for its notice depends on the machine.
        reported = re.search("^heddle:(?! long wait)", self.messages, re.MULTILINE)
        if not (self.death or self.error or reported):
            return ""
        summary = self.death or (f"fails with error {self.error}" if self.error else "is reported")
        return "\n    ".join([summary, *self.messages.splitlines()[:40]])


class Server:
    """The process starts with the first job, and again after a job that kills it."""

    def __init__(self, flags: str) -> None:
        self.command = [str(LAUNCHER), *shlex.split(flags), str(SERVER)]
        self.process: subprocess.Popen[bytes] | None = None

    def run(self, job: Job) -> Outcome:
        if not self.process:
            self.log = tempfile.TemporaryFile("a+b", buffering=0)
            pipe = subprocess.PIPE
            self.process = subprocess.Popen(self.command, stdin=pipe, stdout=pipe, stderr=self.log)
        assert self.process.stdin and self.process.stdout
        watchdog = threading.Timer(SECONDS, self.process.kill)
        watchdog.daemon = True
        watchdog.start()
        with contextlib.suppress(BrokenPipeError):
            self.process.stdin.write(job.encode())
            self.process.stdin.flush()
        answer = self.process.stdout.read(4 + len(job.out))
        watchdog.cancel()
        if len(answer) == 4 + len(job.out):
            return Outcome(answer[4:], self.new_messages(), struct.unpack_from("i", answer)[0])
        status, messages = self.stop()
        return Outcome(b"", messages, death="hangs" if status == -9 else f"crashes ({status})")

    def new_messages(self) -> str:
        self.log.seek(0)
        text = self.log.read().decode(errors="replace")
        self.log.truncate(0)
        return text

    def stop(self) -> tuple[int, str]:
        """Lets the process end. Returns its exit status and its last words."""
        if not self.process:
            return 0, ""
        process, self.process = self.process, None
        try:
            process.communicate(timeout=SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
        with self.log:
            return process.wait(), self.new_messages()
