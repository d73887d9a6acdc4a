"""Programs from SPIR-V: modules that clang makes of OpenCL C, and assembled ones for the rest."""

import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyopencl as cl

from conformance.harness.arrays import launch, queue
from conformance.harness.cases import CASES, Case
from conformance.harness.host import CLANG
from conformance.harness.paths import LAUNCHER

RESOURCES = LAUNCHER.resolve().parent

# A kernel `k` of one buffer. In its body, %own points at the work-item's element.
FRAME = """
    OpCapability Addresses
    OpCapability Kernel
    OpCapability Int64
    OpCapability Linkage
    OpCapability NamedBarrier
    OpCapability SubgroupDispatch
    {needs}
    OpMemoryModel Physical64 OpenCL
    OpEntryPoint Kernel %k "k" %ids
    {head}
    OpDecorate %ids BuiltIn GlobalInvocationId
    %void = OpTypeVoid
    %bool = OpTypeBool
    %int = OpTypeInt 32 0
    %long = OpTypeInt 64 0
    %float = OpTypeFloat 32
    %long3 = OpTypeVector %long 3
    %pointer = OpTypePointer CrossWorkgroup %int
    %input = OpTypePointer Input %long3
    %signature = OpTypeFunction %void %pointer
    %ids = OpVariable %input Input
    {declarations}
    %k = OpFunction %void None %signature
    %data = OpFunctionParameter %pointer
    %entry = OpLabel
    %id3 = OpLoad %long3 %ids
    %id = OpCompositeExtract %long %id3 0
    %own = OpInBoundsPtrAccessChain %pointer %data %id
    %x = OpLoad %int %own
    {body}
    OpStore %own %result
    OpReturn
    OpFunctionEnd
"""


def output_of(*command: str, given: str) -> bytes:
    return subprocess.run(command, input=given.encode(), stdout=subprocess.PIPE, check=True).stdout


def assemble(body: str, declarations: str = "", head: str = "", needs: str = "") -> bytes:
    assembler = shutil.which("spirv-as", path=f"{RESOURCES}:{os.environ['PATH']}")
    text = FRAME.format(body=body, declarations=declarations, head=head, needs=needs)
    return output_of(str(assembler),  "--target-env", "spv1.4", "-o", "-", "-", given=text)


def compile_to_spirv(source: str) -> bytes:
    extensions = "+SPV_KHR_bit_instructions,+SPV_KHR_integer_dot_product"
    return output_of(CLANG, "--target=spirv64", "-cl-std=CL3.0", "-O0", "-c", "-xcl", "-",
                     "-mllvm", f"--spirv-ext={extensions}", "-o", "-", given=source)


def checked(module: bytes, *flags: str) -> Any:
    """Runs two work-groups of 64 in another process, on a buffer that is half zeros and half
    unwritten."""
    script = """if True:
        import sys
        from conformance.python.spirv_test import built, cl, program_of, queue
        kernel = built(program_of(sys.stdin.buffer.read())).k
        data = cl.Buffer(queue().context, 0, 2048)
        cl.enqueue_copy(queue(), data, bytes(1024))
        kernel(queue(), (128,), (64,), data).wait()"""
    return subprocess.run([LAUNCHER, *flags, sys.executable, "-c", script], input=module,
                          capture_output=True)


def program_of(module: bytes) -> Any:
    return cl._cl._create_program_with_il(queue().context, module)


def built(program: Any) -> Any:
    program._build(b"", None)
    return cl.Program(program)


def log_of(program: Any) -> str:
    return program.get_build_info(queue().device, cl.program_build_info.LOG)


def run(program: Any, values: Sequence[int], group: int | None = None) -> list[int]:
    data = np.array(values, "u4")
    launch(built(program).k, len(data), group, data)
    return data.tolist()


class WithoutTranslatorTest(unittest.TestCase):
    def test_nothing_of_spirv_is_advertised(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            shutil.copy(RESOURCES / "libheddle.so", folder)
            launcher = shutil.copy(RESOURCES / "heddle", folder)
            listing = subprocess.check_output([launcher, str(shutil.which("clinfo")), "--raw"],
                                              env={**os.environ, "PATH": folder}, text=True,
                                              stderr=subprocess.DEVNULL)
        self.assertIn("cl_khr_subgroups", listing)
        for words in "SPIR-V", "spirv", "cl_khr_il_program", "cl_khr_subgroup_named_barrier":
            self.assertNotIn(words, listing)


class SpirvTest(unittest.TestCase):
    def setUp(self) -> None:
        if "cl_khr_il_program" not in queue().device.extensions:
            self.skipTest("the SPIR-V translator is not installed")

    def test_cases_give_the_same_results_as_from_source(self) -> None:
        for name in ("builtins/async_copy", "builtins/vectors", "progress/spin_lock",
                     "shapes/big_private_barrier", "shapes/cas_loops_barriers"):
            with self.subTest(name):
                case = Case(CASES / f"{name}.cl")
                job = case.job()
                out, given = np.zeros(case.size, "i4"), np.frombuffer(job.input, "i4").copy()
                kernel = built(program_of(compile_to_spirv(case.source))).test
                launch(kernel, job.global_size[0], job.local_size[0], out, given)
                self.assertEqual(out.tolist(), case.expected())

    def test_the_options_of_spir_are_accepted(self) -> None:
        program = program_of(assemble("%result = OpIMul %int %x %x"))
        program._build(b"-x spir -spir-std=1.2 -cl-kernel-arg-info", None)
        data = np.array([3], "u4")
        launch(cl.Program(program).k, 1, None, data)
        self.assertEqual(data[0], 9)
        with self.assertRaisesRegex(cl.Error, "INVALID_BUILD_OPTIONS"):
            program_of(assemble("%result = OpNot %int %x"))._build(b"-x c", None)

    def test_either_byte_order(self) -> None:
        module = assemble("%result = OpIMul %int %x %x")
        for words in module, np.frombuffer(module, "u4").byteswap().tobytes():
            self.assertEqual(run(program_of(words), [2, 3]), [4, 9])

    def test_specialization_constants(self) -> None:
        module = assemble(
            """%whole = OpConvertFToU %int %scale
               %high = OpUConvert %int %shifted
               %sum = OpIAdd %int %whole %high
               %result = OpSelect %int %flag %sum %x""",
            """%flag = OpSpecConstantFalse %bool
               %scale = OpSpecConstant %float 2
               %big = OpSpecConstant %long 0
               %bits = OpConstant %long 60
               %shifted = OpSpecConstantOp %long ShiftRightLogical %big %bits""",
            """OpDecorate %flag SpecId 1
               OpDecorate %scale SpecId 20
               OpDecorate %big SpecId 300""")
        trials: list[tuple[dict[int, Any], int]] = [
            ({}, 7), ({1: np.uint8(1)}, 2),
            ({1: np.uint8(255), 20: np.float32(30), 300: np.int64(-1)}, 45)]
        for values, result in trials:
            program = program_of(module)
            for number, value in values.items():
                program.set_specialization_constant(number, value.tobytes())
            self.assertEqual(run(program, [7]), [result])

    def test_a_named_barrier_waits_for_its_sub_groups(self) -> None:
        module = assemble(
            """%barrier = OpNamedBarrierInitialize %named %two
               %half = OpUConvert %int %id
               %takes_part = OpULessThan %bool %half %sixteen
               OpBranchConditional %takes_part %exchange %end
               %exchange = OpLabel
               %square = OpIMul %int %x %x
               OpStore %own %square
               OpMemoryNamedBarrier %barrier %two %semantics
               %partner = OpBitwiseXor %long %id %eight
               %theirs = OpInBoundsPtrAccessChain %pointer %data %partner
               %taken = OpLoad %int %theirs
               OpMemoryNamedBarrier %barrier %two %semantics
               OpBranch %end
               %end = OpLabel
               %result = OpPhi %int %x %entry %taken %exchange""",
            """%named = OpTypeNamedBarrier
               %two = OpConstant %int 2
               %sixteen = OpConstant %int 16
               %eight = OpConstant %long 8
               %semantics = OpConstant %int 0x208""",
            "OpExecutionMode %k SubgroupSize 8")
        self.assertEqual(run(program_of(module), range(32), 32),
                         [(i ^ 8) ** 2 if i < 16 else i for i in range(32)])

    def test_extended_arithmetic(self) -> None:
        values, other = [0, 5, 0x7000_0000, 0xFFFF_FFFE], 0x9000_0000
        for instruction, exact in {
            "OpIAddCarry": lambda x: x + other,
            "OpISubBorrow": lambda x: (x - other) % 2**33,
            "OpUMulExtended": lambda x: x * other,
            "OpSMulExtended": lambda x: ((x ^ 2**31) - 2**31) * (other - 2**32) % 2**64,
        }.items():
            with self.subTest(instruction):
                module = assemble(
                    f"""%both = {instruction} %pair %x %other
                        %low = OpCompositeExtract %int %both 0
                        %high = OpCompositeExtract %int %both 1
                        %result = OpBitwiseXor %int %low %high""",
                    f"""%pair = OpTypeStruct %int %int
                        %other = OpConstant %int {other}""")
                self.assertEqual(run(program_of(module), values),
                                 [exact(x) % 2**32 ^ exact(x) >> 32 for x in values])

    def test_dot_products_and_bit_fields(self) -> None:
        module = compile_to_spirv("""kernel void k(global uint *p) {
            uint x = p[0], y = p[1];
            if (get_global_id(0)) return;
            p[0] = dot(as_char4(x), as_char4(y)) + 1000;
            p[1] = dot_4x8packed_uu_uint(x, y);
            p[2] = dot_acc_sat(as_uchar4(x), as_char4(y), INT_MAX);
            p[3] = bitfield_insert(y, 0xabu, 8, 8);
        }""")
        self.assertEqual(run(program_of(module), [0xFF01, 0x0203, 0, 0]),
                         [1001, 513, 2**31 - 1, 0xAB03])

    def test_the_checkers_judge_atomics_of_opencl_1_as_they_were_written(self) -> None:
        for version, status in (102000, 0), (200000, 1):
            module = assemble("%counter = OpInBoundsPtrAccessChain %pointer %data %far\n"
                              "%result = OpAtomicIIncrement %int %counter %group %none",
                              "%group = OpConstant %int 2\n%none = OpConstant %int 0\n"
                              "%far = OpConstant %long 128", f"OpSource OpenCL_C {version}")
            outcome = checked(module, "--check=races")
            self.assertEqual(outcome.returncode, status, outcome.stderr)
            self.assertEqual(b"needs device scope" in outcome.stderr, bool(status))

    def test_uniform_arithmetic_in_a_sub_group(self) -> None:
        needs = """OpCapability Groups
            OpCapability GroupUniformArithmeticKHR
            OpExtension "SPV_KHR_uniform_group_instructions" """
        for instruction, wanted in [("IMulKHR %int %sub Reduce", [42] * 3),
                                    ("BitwiseOrKHR %int %sub InclusiveScan", [2, 3, 7]),
                                    ("BitwiseAndKHR %int %sub Reduce", [2] * 3),
                                    ("BitwiseXorKHR %int %sub ExclusiveScan", [0, 2, 1])]:
            module = assemble(f"%result = OpGroup{instruction} %x", "%sub = OpConstant %int 3",
                              needs=needs)
            self.assertEqual(run(program_of(module), [2, 3, 7], 3), wanted, instruction)

    def test_a_shift_by_a_count_of_another_width(self) -> None:
        module = assemble("%wide = OpShiftLeftLogical %long %one %x\n"
                          "%high = OpShiftRightLogical %long %wide %id\n"
                          "%low = OpUConvert %int %high\n"
                          "%result = OpShiftLeftLogical %int %low %one",
                          "%one = OpConstant %long 1")
        self.assertEqual(run(program_of(module), [3, 4, 32]), [16, 16, 1 << 31])

    def test_instructions_without_semantics_are_passed_over(self) -> None:
        module = assemble("%none = OpExtInst %void %own_set 1 %x\n%result = OpIAdd %int %x %x",
                          needs='OpExtension "SPV_KHR_non_semantic_info"\n'
                                '%own_set = OpExtInstImport "NonSemantic.Own"')
        self.assertEqual(run(program_of(module), [4]), [8])

    def test_what_may_be_padding_gets_a_notice(self) -> None:
        field = assemble("""%word = OpInBoundsPtrAccessChain %pointer %own %far
            %old = OpLoad %int %word
            %rest = OpBitwiseAnd %int %old %mask
            %new = OpBitwiseOr %int %rest %x
            OpStore %word %new
            %result = OpCopyObject %int %x""",
                         "%far = OpConstant %long 256\n%mask = OpConstant %int 0xfffffff8")
        struct = assemble("""%pair = OpVariable %private_pair Function
            %first = OpBitcast %private %pair
            OpStore %first %x
            %pairs = OpBitcast %shared_pair %data
            %place = OpInBoundsPtrAccessChain %shared_pair %pairs %id
            OpCopyMemorySized %place %pair %eight Aligned 4
            OpReturn
            %unreached = OpLabel
            %result = OpCopyObject %int %x""", """%two = OpTypeStruct %int %int
            %private = OpTypePointer Function %int
            %private_pair = OpTypePointer Function %two
            %shared_pair = OpTypePointer CrossWorkgroup %two
            %eight = OpConstant %long 8""", 'OpName %two "struct.two"')
        for module in field, struct:
            outcome = checked(module, "--check=uninitialized")
            self.assertEqual(outcome.returncode, 0, outcome.stderr)
            self.assertIn(b"unwritten bits are stored", outcome.stderr)

    def test_images_take_their_sign_from_their_format(self) -> None:
        kernel = built(program_of(compile_to_spirv("""
            constant sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
            kernel void k(read_only image2d_t from, write_only image2d_t to, sampler_t given) {
                uint4 sum = read_imageui(from, edge, (int2)(5, 0));
                sum += read_imageui(from, given, (int2)(5, 0));
                write_imageui(to, (int2)0, sum + get_image_width(from));
            }"""))).k
        pixels = np.array([[[1, 130, 200, 255]]], "u1")
        form = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.UNSIGNED_INT8)
        source, target = (cl.Image(queue().context, cl.mem_flags.COPY_HOST_PTR, form, (1, 1),
                                   hostbuf=pixels) for _ in range(2))
        border = cl.Sampler(queue().context, False, cl.addressing_mode.CLAMP,
                            cl.filter_mode.NEAREST)
        kernel(queue(), (1,), None, source, target, border)
        cl.enqueue_copy(queue(), pixels, target, origin=(0, 0), region=(1, 1))
        self.assertEqual(pixels.ravel().tolist(), [2, 131, 201, 255])

    def test_it_links_with_source(self) -> None:
        context = queue().context
        caller = program_of(compile_to_spirv(
            "uint twice(uint); kernel void k(global uint *p) { *p = twice(*p); }"))
        callee = cl._cl._Program(context, "uint twice(uint x) { return 2 * x; }")
        for part in caller, callee:
            part.compile(b"", None, [])
        data = np.array([21], "u4")
        launch(cl.Program(cl._cl._Program.link(context, [caller, callee], b"", None)).k, 1, None,
               data)
        self.assertEqual(data[0], 42)

    def test_a_bad_module_fails_with_the_validators_words(self) -> None:
        program = program_of(assemble("%result = OpIAdd %int %x %nowhere"))
        with self.assertRaisesRegex(cl.Error, "BUILD_PROGRAM_FAILURE"):
            built(program)
        self.assertIn("has not been defined", log_of(program))
        with self.assertRaisesRegex(cl.Error, "INVALID_VALUE"):
            program_of(assemble("%result = OpCopyObject %int %x")[:-6])
