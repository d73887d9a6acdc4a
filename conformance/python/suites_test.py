"""What a test suite needs of --check: who made a report, suppressions, SARIF and coverage."""

import collections
import json
import sys

from conformance.harness.commands import CommandTest

SCRIPT = '''
import os, sys
import numpy as np, pyopencl as cl
context = cl.Context(cl.get_platforms()[0].get_devices())
queue = cl.CommandQueue(context)
program = cl.Program(context, """int next(global int *p, int i) {
    return p[i + 1] * 2; /* é */
}
kernel void scan(global int *p, global int *out) {
    int i = get_global_id(0);
    if (i < 3)
        out[i] = next(p, i);
    else if (i > 100)
        out[i] = 1;
}
kernel void unused(global int *p) {
    p[0] = 1;
}""").build()
def zeros(words):
    return cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.zeros(words, np.int32))
program.scan(queue, (8,), None, zeros(8), zeros(8)).wait()
os.environ["PYTEST_CURRENT_TEST"] = "test_a.py::test_scan (call)"
event = program.scan(queue, (8,), None, zeros(3), zeros(8))
del os.environ["PYTEST_CURRENT_TEST"]
event.wait()
print(os.getpid())
'''


class Suites(CommandTest):
    def twice(self, *flags):
        self.write("a.py", SCRIPT)
        return self.heddle(*flags, "sh", "-c", '"$0" a.py & "$0" a.py; wait', sys.executable)

    def test_a_report_names_its_launch_process_and_test(self):
        run = self.python(SCRIPT, "--check")
        self.assertIn(f"  in launch 2 of process {run.stdout.strip()}, running "
                      "test_a.py::test_scan (call)\n", run.stderr)
        run = self.python(SCRIPT, "--check", "--log-format=json")
        report = json.loads(run.stderr.splitlines()[0])
        self.assertEqual([report[key] for key in ("launch", "process", "test")],
                         [2, int(run.stdout), "test_a.py::test_scan (call)"])

    def test_a_printed_entry_suppresses_its_report_however_it_is_saved(self):
        printed = self.python(SCRIPT, "--check", "--print-suppressions").stderr
        entry = printed[printed.index("{\n"):printed.index("}\n") + 1]
        for text in entry, "\ufeff# a note\r\n" + entry.replace("\n", "\r\n") + "\r\n":
            (self.folder / "known").write_bytes(text.encode())
            run = self.python(SCRIPT, "--check", "--suppressions=known")
            self.assertEqual((run.returncode, run.stderr), (0, ""))

    def test_every_key_of_an_entry_must_match(self):
        for keys, status in ("function: scan\nkernel: s*", 0), ("function: next\nkind: data*", 1):
            self.write("known", "{\nits name\n" + keys + "\n}\n")
            self.assertEqual(self.python(SCRIPT, "--check", "--suppressions=known").returncode,
                             status)

    def test_a_wrong_file_of_suppressions_is_refused(self):
        for text, words in (("{\nkind: a\nkernal: b\n}", "known:3: expected kind"),
                            ("{\n}", "would hide every report"), ("{\nkind: a", "lacks its }")):
            run = self.heddle("--suppressions", self.write("known", text), "true")
            self.assertEqual(run.returncode, 2)
            self.assertIn(words, run.stderr)

    def test_a_probe_for_an_unknown_query_is_no_fault(self):
        run = self.python("""
            import ctypes, pyopencl as cl
            device = ctypes.c_void_p(cl.get_platforms()[0].get_devices()[0].int_ptr)
            print(ctypes.CDLL("libOpenCL.so.1").clGetDeviceInfo(device, 0x4000, 0, None, None))
            """, "--check")
        self.assertEqual((run.returncode, run.stdout, run.stderr), (0, "-30\n", ""))

    def test_a_filter_needs_a_match_in_only_one_process(self):
        self.write("a.py", SCRIPT)
        run = self.heddle("--check=races", "--check-kernel=sc*", "sh", "-c",
                          'clinfo -l; "$0" a.py', sys.executable)
        self.assertEqual((run.returncode, run.stderr), (0, ""))

    def test_processes_share_one_sarif_file(self):
        def results():
            return json.loads((self.folder / "out.sarif").read_text())["runs"][0]["results"]

        self.twice("--check", "--sarif=out.sarif")
        self.assertEqual([result["ruleId"] for result in results()], ["out of bounds"] * 2)
        place = results()[0]["locations"][0]["physicalLocation"]
        self.assertEqual((place["artifactLocation"]["uri"], place["region"]["startLine"]),
                         ("%3Csource%3E", 2))
        self.heddle("--check", "--sarif=out.sarif", "true")
        self.assertEqual(results(), [])

    def test_the_coverage_of_processes_adds_up(self):
        self.twice("--check", "--coverage=out.info")
        counts, paths = collections.Counter(), set()
        for line in (self.folder / "out.info").read_text().splitlines():
            key, _, rest = line.partition(":")
            if key == "SF":
                paths.add(rest)
            elif rest:
                *place, count = map(int, rest.split(","))
                counts[(place[0], place[2]) if key == "BRDA" else place[0]] += int(count)
        (path,) = paths
        with open(path) as source:
            self.assertEqual(source.readlines()[1], "    return p[i + 1] * 2; /* é */\n")
        wanted = {2: 12, 5: 32, 7: 12, 8: 20, 9: 0, 12: 0, (6, 0): 12, (6, 1): 20, (8, 0): 0}
        self.assertEqual({key: dict(counts).get(key) for key in wanted}, wanted)
