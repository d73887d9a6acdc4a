"""Heddle in a project's own tests: the CMake package and the pytest plug-in."""

import sys

from conformance.harness.commands import CommandTest
from conformance.harness.paths import BUILD

SUITE = """
    import subprocess, sys
    import numpy as np, pyopencl as cl, pytest

    queue = cl.CommandQueue(cl.create_some_context(False))
    kernel = cl.Program(queue.context, '''kernel void k(global int *p, int step) {
        for (int i = 0; i < 20000; i++) p[get_global_id(0) * step] += i;
    }''').build().k
    buffer = cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.zeros(8, "i"))

    def launch(step):
        return kernel(queue, (8,), None, buffer, np.int32(step))

    @pytest.fixture
    def racy_ending():
        yield
        launch(0).wait()

    def test_clean(): launch(1).wait()
    def test_racy(): launch(0).wait()
    def test_clean_after(): launch(1).wait()
    def test_same_race_again(): launch(0).wait()
    def test_does_not_wait(): launch(0)
    def test_clean_after_that(): launch(1).wait()
    def test_child(): subprocess.run([sys.executable, "-c", "import test_it; test_it.test_racy()"])
    @pytest.mark.xfail
    def test_expected_to_fail(): launch(0).wait(); assert False
    def test_fixture(racy_ending): pass
"""

PROJECT = """
    cmake_minimum_required(VERSION 3.18)
    project(Some C)
    find_package(Heddle 0.1 REQUIRED)
    enable_testing()
    add_executable(words words.c)
    heddle_add_test(NAME target COMMAND words "a;b" "" NAME)
    foreach(step 0 1)
        heddle_add_test(NAME step${step} OPTIONS --check --global 8
                        WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} COMMAND k.cl zero:8 ${step})
    endforeach()
"""

WORDS = """
    #include <stdlib.h>
    #include <string.h>
    int main(int count, char **words)
    {
        return count != 4 || strcmp(words[1], "a;b") || *words[2] || strcmp(words[3], "NAME") ||
               !strstr(getenv("OCL_ICD_VENDORS"), "moved tree");
    }
"""


class Projects(CommandTest):
    def test_pytest_fails_just_the_tests_with_reports(self):
        self.write("test_it.py", SUITE)
        run = self.heddle("--check", sys.executable, "-m", "pytest", "-rfE")
        blamed = [line.split()[1].split("::")[1] for line in run.stdout.splitlines()
                  if line.startswith(("FAILED ", "ERROR "))]
        self.assertEqual(blamed, ["test_racy", "test_same_race_again", "test_does_not_wait",
                                  "test_child", "test_expected_to_fail", "test_fixture"])
        self.assertEqual(run.stdout.count("\nheddle: data race"), 6, run.stdout)

    def test_pytest_after_an_earlier_user_of_opencl_and_a_forked_child(self):
        self.write("test_it.py", SUITE)
        self.write("early.py", "import pyopencl; pyopencl.get_platforms()[0].get_devices()")
        self.write("conftest.py", """
            import atexit, os
            if not os.fork():
                atexit._run_exitfuncs()
                os._exit(0)
            os.wait()""")
        run = self.heddle("--check", sys.executable, "-m", "pytest", "-p", "early", "-k", "racy")
        self.assertIn("FAILED test_it.py::test_racy", run.stdout)

    def test_pytest_passes_clean_tests_and_keeps_the_path(self):
        self.write("test_it.py", SUITE)
        run = self.heddle("--check", sys.executable, "-m", "pytest", "-k", "clean")
        self.assertEqual((run.returncode, run.stderr), (0, ""), run.stdout)
        run = self.heddle("printenv", "PYTHONPATH", env={"PYTHONPATH": "mine"})
        self.assertEqual(run.stdout, f"mine:{BUILD}/lib/heddle/python\n")

    def test_ctest_runs_tests_under_a_moved_tree(self):
        self.write("CMakeLists.txt", PROJECT)
        self.write("words.c", WORDS)
        self.write("k.cl", "kernel void k(global int *p, int s) { p[get_global_id(0) * s]++; }")
        self.command("cmake", "--install", BUILD, "--component", "Unspecified", "--prefix", "tree")
        tree = (self.folder / "tree").rename(self.folder / "moved tree")
        for words in ["-G", "Ninja", "-B", "b", f"-DCMAKE_PREFIX_PATH={tree}"], ["--build", "b"]:
            run = self.command("cmake", *words)
            self.assertEqual(run.returncode, 0, run.stdout + run.stderr)
        self.assertRegex(self.command("ctest", "--test-dir", "b").stdout,
                         r"(?s)target \.+ +Passed.*step0 \.+\*+Failed.*step1 \.+ +Passed")
