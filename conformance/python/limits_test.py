"""Nothing is lost in silence at the end of the printf buffer, or of the host's memory."""

from conformance.harness.commands import ENGINES, CommandTest


class Limits(CommandTest):
    def test_printf_writes_more_than_its_buffer_holds(self) -> None:
        self.write("k.cl", r"""
            kernel void k(global int *failed) {
                for (int i = 0; i < 5; i++)
                    *failed |= printf("%*d\n", i == 3 ? 5000000 : 1500000, i);
            }""")
        for engine in ENGINES:
            lines = self.heddle("--engine", engine, "k.cl", "zero:1").stdout.splitlines()
            self.assertEqual([line.strip() for line in lines], [*"01234", "failed = 0"])
            self.assertEqual(len(lines[3]), 5000000)

    def test_a_launch_that_runs_out_of_memory_is_reported(self) -> None:
        run = self.python("""
            import resource, pyopencl as cl
            context = cl.Context(cl.get_platforms()[0].get_devices())
            queue, gate = cl.CommandQueue(context), cl.UserEvent(context)
            kernel = cl.Program(context, '''kernel void k(global int *p) {
                volatile int large[1 << 20];
                large[*p] = 1;
                barrier(CLK_GLOBAL_MEM_FENCE);
                *p = large[*p];
            }''').build().k
            kernel(queue, (1024,), (1024,), cl.Buffer(context, 0, 4), wait_for=[gate])
            room = int(open("/proc/self/statm").read().split()[0]) * 4096 + (1 << 30)
            resource.setrlimit(resource.RLIMIT_AS, (room, room))
            gate.set_status(0)
            queue.finish()""")
        self.assertEqual(run.returncode, 1)
        self.assertIn("heddle: out of resources in kernel k: the host's memory ran out", run.stderr)
