"""The presets of real GPUs against their published figures, sampling, --predict, and the page."""

import json
import re
import shutil

from conformance.harness.commands import CommandTest

# GB/s, GFLOP/s of float, and the cycles of local memory, L1, L2 and DRAM.
PUBLISHED = {
    "volta": (900, 15700, 19, 28, 193, 375),
    "rtx-2080-ti": (616, 14200, 19, 32, 188, 434),
    "rtx-3090": (936, 35600, 29, 38, 262, 466),
    "a100": (1555, 19500, 29, 38, 262, 466),
    "h100": (3352, 66900, 29, 41, 263, 479),
}
KERNELS = """
    kernel void copy(global float4 *out, global const float4 *in) {
        out[get_global_id(0)] = in[get_global_id(0)];
    }
    kernel void multiply(global float *out) {
        float8 x = (float8)(1, 2, 3, 4, 5, 6, 7, 8) + get_local_id(0);
        for (int i = 0; i < 100; i++)
            _Pragma("unroll") for (int j = 0; j < 16; j++) x = fma(x, x, 0.25f);
        out[get_global_id(0)] = dot(x.lo, x.hi);
    }
    // Each load gives the address of the next, in a ring with a pointer in each line.
    #define CHASE(space, ring) \\
        for (int i = 0; i < span; i += 16) ring[i] = (ulong)&ring[(i + 16) % span]; \\
        space ulong *at = ring; \\
        for (int i = 0; i < steps; i += 16) \\
            _Pragma("unroll") for (int j = 0; j < 16; j++) at = (space ulong *)*at; \\
        *out = (ulong)at;
    kernel void chase(global ulong *out, int span, int steps) { CHASE(global, out) }
    kernel void chase_local(global ulong *out, int span, int steps) {
        local ulong ring[64];
        CHASE(local, ring)
    }
    kernel void triangle(global uint *out) {
        uint x = out[get_global_id(0)];
        for (int i = 0; i < get_group_id(0) / 8; i++) x = x * x + 1;
        out[get_global_id(0)] = x;
        if (get_global_id(0) == 5) printf("once\\n");
    }
    kernel void array(global int *out) {
        int own[2048];
        for (int i = 0; i < 2048; i += 64) own[i] = i;
        out[get_global_id(0)] = own[out[0]]; // </script><b>
    }
    kernel void columns(global float *out) {
        local float tile[32][32];
        int x = get_local_id(0) % 32, y = get_local_id(0) / 32;
        tile[y][x] = x;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_global_id(0)] = tile[x][y];
    }
"""


class Modelled(CommandTest):
    def run_kernel(self, core, kernel, items, local, *words):
        return self.heddle(f"--core={core}", self.write("k.cl", KERNELS), f"--kernel={kernel}",
                           f"--global={items}", f"--local={local}", *words)

    def profile(self, *words):
        run = self.run_kernel(*words, "--quiet", "--profile-json=p.json")
        self.assertEqual((run.returncode, run.stderr), (0, ""))
        return json.loads((self.folder / "p.json").read_text())["kernels"][0]

    def assert_near(self, value, wanted, share=0.1):
        self.assertAlmostEqual(value, wanted, delta=share * wanted)


class Presets(Modelled):
    def test_bandwidth_and_peak_rate(self):
        items = 1 << 23
        for core, (bandwidth, rate, *_) in PUBLISHED.items():
            with self.subTest(core=core):
                copy = self.profile(core, "copy", items, 256, f"zero:{items}", f"zero:{items}")
                self.assert_near(32 * items / copy["nanoseconds"], bandwidth)
                self.assertIn("DRAM bandwidth", copy["bound"])
                sums = self.profile(core, "multiply", 1 << 19, 256, f"zero:{1 << 19}")
                self.assert_near(2 * 8 * 1600 * (1 << 19) / sums["nanoseconds"], rate)

    def test_latencies(self):
        def step(core, kernel, *words):
            short, long = (self.profile(core, kernel, 1, 1, *words, str(steps))["cycles"]
                           for steps in (10000, 20000))
            return (long - short) / 10000

        for core, (_, _, *latencies) in PUBLISHED.items():
            chases = [("chase", f"zero:{span}", str(span)) for span in (1 << 9, 1 << 17, 1 << 23)]
            for words, wanted in zip([("chase_local", "zero:1", "64"), *chases], latencies):
                with self.subTest(core=core, words=words):
                    self.assert_near(step(core, *words), wanted)

    def test_a_private_array_limits_occupancy(self):
        occupancy = self.profile("a100", "array", 256, 256, "zero:256")["occupancy"]
        self.assertEqual((occupancy["limited_by"], occupancy["spilled_bytes"]), ("registers", 8192))
        self.assertLess(occupancy["possible"], 0.2)


class Sampling(Modelled):
    def test_a_sample_of_an_irregular_kernel_is_close_and_leaves_no_trace(self):
        words = "rtx-2080-ti", "triangle", 1 << 19, 64, f"count:{1 << 19}"
        sampled, whole = self.profile(*words), self.profile(*words, "--sample=off")
        self.assertLess(sampled["modelled_work_groups"], whole["modelled_work_groups"])
        self.assertEqual(whole["modelled_work_groups"], sampled["work_groups"])
        self.assertGreater(sampled["sample_error"], 0)
        self.assert_near(sampled["cycles"], whole["cycles"], 0.15)
        self.assertEqual(self.run_kernel(*words, "--predict").stdout,
                         self.run_kernel(*words).stdout)

    def test_a_wild_pointer_does_what_it_does_without_the_model(self):
        source = self.write("wild.cl", """
            kernel void beside(global int *out, int past, int is_local) {
                local int tile[256];
                int *either = is_local ? (int *)tile : (int *)out;
                either[get_local_id(0) + past] = 7;
                barrier(CLK_LOCAL_MEM_FENCE);
                out[get_global_id(0)] = tile[1];
            }
            kernel void nowhere(global int *out, long at) { *out = *(private int *)at; }
        """)
        for words in ("--kernel=beside --global=1048576 --local=256 zero:1048576 1 1",
                      "--kernel=nowhere zero:1 8"):
            plain, modelled = (self.heddle("--core=a100", f"--predict={state}", source, "--quiet",
                                           "--build-options=-cl-std=CL2.0", *words.split())
                               for state in ("off", "on"))
            self.assertEqual(modelled.returncode, plain.returncode, words)

    def test_a_sample_takes_back_no_atomic_of_the_host(self):
        run = self.python("""
            import numpy as np, pyopencl as cl
            queue = cl.CommandQueue(cl.create_some_context(False))
            kernel = cl.Program(queue.context, '''kernel void k(global int *p) {
                if (!get_local_id(0)) atomic_inc(p); }''').build().k
            count = np.zeros(1, np.int32)
            kernel(queue, (1 << 26,), (256,), cl.SVM(count)).wait()
            print(count[0])
        """, "--core=a100", "--profile")
        self.assertEqual(run.stdout, "262144\n")
        self.assertNotIn("  sample ", run.stderr)

    def test_events_have_modelled_times_and_the_device_its_limits(self):
        run = self.python("""
            import numpy as np, pyopencl as cl
            context = cl.create_some_context(False)
            device = context.devices[0]
            queue = cl.CommandQueue(context, device, cl.command_queue_properties.PROFILING_ENABLE)
            data = cl.Buffer(context, 0, 120 << 20)
            kernel = cl.Program(context, "kernel void k(global float4 *p) {"
                                         "p[get_global_id(0)] = 1; }").build().k
            events = [cl.enqueue_copy(queue, data, np.zeros(120 << 20, np.uint8)),
                      kernel(queue, (120 << 16,), (256,), data)]
            queue.finish()
            print(device.max_compute_units, device.local_mem_size, device.max_clock_frequency,
                  *(moment - events[0].profile.start for each in events
                    for moment in (each.profile.start, each.profile.end)))
        """, "--predict", "--core=rtx-3090")
        *limits, _, copied, started, ended = map(int, run.stdout.split())
        self.assertEqual((limits, started), ([82, 48 << 10, 1695], copied))
        self.assert_near((120 << 20) / copied, 24)
        self.assert_near((120 << 20) / (ended - started), 936)


class Advice(Modelled):
    def test_the_profile_opens_with_the_bound_and_the_line(self):
        text = self.run_kernel("a100", "columns", 1 << 20, 1024, f"zero:{1 << 20}", "--quiet",
                               "--profile").stderr.splitlines()
        self.assertRegex("\n".join(text[1:4]), r"time +\d+\.\d us at 1410 MHz\n.*port to memory.*\n"
                                               r".*k.cl:38 .*conflicts 32 ways")

    def test_the_page_sets_two_runs_side_by_side(self):
        if not shutil.which("chromium"):
            self.skipTest("Chromium is not installed")
        words = "array", 256, 256, "zero:256"
        self.profile("a100", *words)
        self.run_kernel("h100", *words, "--profile-html=p.html", "--profile-baseline=p.json")
        page = self.command("chromium", "--headless", "--no-sandbox", "--disable-gpu", "--dump-dom",
                            "--disable-background-networking", f"--user-data-dir={self.folder}/c",
                            (self.folder / "p.html").as_uri()).stdout
        shown = re.search("<main>(.*)</main>", page, re.DOTALL)[1]
        for text in "Limited by registers", "// &lt;/script&gt;&lt;b&gt;", "times the other run":
            self.assertEqual(shown.count(text), 2, text)
        refusal = self.heddle("--profile-html=p.html", "--profile-baseline=k.cl", "true")
        self.assertIn("it is not from --profile-json", refusal.stderr)
