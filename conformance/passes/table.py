"""The compiler's table of passes, and the dump of their results."""

import re

from conformance.harness.paths import ROOT

TABLE = (ROOT / "compiler/passes/passes.def").read_text()
PASSES = re.findall(r"^(?:FACT\(\w+,|PASS\(|OPTIONAL\() *(\w+)", TABLE, re.MULTILINE)
OPTIONAL = re.findall(r"^OPTIONAL\( *(\w+)", TABLE, re.MULTILINE)


def changes(dump: str, name: str) -> list[str]:
    """What a dump of the passes has after each run of this one that changed something."""
    return re.findall(rf"^; after {name}\n(.*?)(?=^; after |\Z)", dump, re.MULTILINE | re.DOTALL)
