/* The text form of SIMT IR: round trips, the parser's messages, the validator and dominance. */
#include "compiler/ir/builder.h"
#include "compiler/ir/dominance.h"
#include "compiler/ir/text.h"

#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

static struct arena arena;

static const char sample[] =
    "kernel name=\"k\" attributes=\"vec_type_hint(int)\" required_size=8,4,1 sees_groups\n"
    "    parameter name=\"out\" kind=buffer space=global type_name=\"float*\"\n"
    "variable name=\"caf\xc3\xa9\" symbol=\"t\" space=constant size=16 alignment=8 "
    "initial=\"a\\00\\22\\5c\\ff\"\n"
    "    relocation offset=8 addend=-4\n"
    "layout width=16 private_bytes=32\n"
    "\n"
    "b0:\n"
    "  ; 3: out[i] = \"x\";\n"
    "    %1 = parameter(0) ptr @0  ; out\n"
    "    %2 = global_id(0)\n"
    "    jump to b1\n"
    "\n"
    "b1: from b0, b1 dominator b0 loop b1 latch b1\n"
    "    %3 = phi f32 0.1, %40\n"
    "  ; 3: out[i] = \"x\";\n"
    "    %40 = math(SIN) f32 -2.0 @1\n"
    "    %5 = compare(lt_or_nan) %40, f32 1e+09\n"
    "    branch %5 to b1 else b2\n"
    "\n"
    "b2: from b1\n"
    "    %6 = offset(-4) %1, %2\n"
    "    %7 = atomic(compare_exchange, acquire, device) i32 global %6, -1, 0x80000000\n"
    "    %8 = load(8) f32 x2 generic volatile %6\n"
    "    %9 = part(1) f32 %8\n"
    "    %10 = reduce(max, 4) f32 %9\n"
    "    %11 = barrier(3)\n"
    "    %12 = register i32 7, true\n"
    "    store(4) x2 global %6, %10, f32 0x7fc00001\n"
    "    return\n"
    "\n"
    "line 0 \"a b.cl\":3 \"\\09out[i] = \\22x\\22;\"\n"
    "@0 = \"k\" line 0\n"
    "@1 = \"helper\" line 0 from @0\n";

static struct bytes bytes_of(const char *text)
{
    return (struct bytes){text, strlen(text)};
}

static struct ir_module *parse(const char *text)
{
    const char *error = NULL;
    struct ir_module *module = ir_parse(&arena, bytes_of(text), &error);
    if (!module)
        fail_msg("%s", error);
    return module;
}

static const char *printed(const struct ir_module *module, const struct ir_interface *interface)
{
    char *buffer;
    size_t size;
    FILE *out = open_memstream(&buffer, &size);
    if (module)
        ir_print(out, module);
    else
        ir_print_interface(out, interface);
    fclose(out);
    const char *text = arena_string(&arena, buffer);
    free(buffer);
    return text;
}

static void assert_contains(const char *text, const char *part)
{
    if (!text || !strstr(text, part))
        fail_msg("expected \"%s\" in \"%s\"", part, text ? text : "no fault");
}

TEST(a_module_prints_as_it_was_written)
{
    struct ir_module *module = parse(sample);
    assert_null(ir_validate(module));
    assert_string_equal(printed(module, NULL), sample);
    assert_int_equal(module->variables.items[0].initial.size, 5);
    assert_int_equal(module->variables.items[0].relocations.items[0].addend, -4);
    assert_ptr_equal(module->locations.items[1]->caller, module->locations.items[0]);
}

TEST(line_ends_and_a_byte_order_mark_change_nothing)
{
    char *text = arena_array(&arena, 2, sizeof(sample)), *end = stpcpy(text, "\xef\xbb\xbf");
    for (const char *next = sample; next[1]; next++)
        end = *next == '\n' ? stpcpy(end, "\r\n") : mempcpy(end, next, 1);
    assert_string_equal(printed(parse(text), NULL), sample);
}

TEST(an_interface_prints_as_it_was_written)
{
    const char *error, *text = "kernel name=\"a\" required_width=8 needs_uniform_groups\n"
                               "    parameter name=\"n\" kind=scalar space=private size=4\n"
                               "kernel name=\"b\" local_bytes=64\n"
                               "variable name=\"total\" symbol=\"total\" space=global size=4\n";
    assert_string_equal(printed(NULL, ir_parse_interface(&arena, bytes_of(text), &error)), text);
    text = "variable space=global size=8\nrelocation offset=1";
    assert_null(ir_parse_interface(&arena, bytes_of(text), &error));
    assert_contains(error, "a relocation lies outside");
}

TEST(constants_keep_their_bits)
{
    uint64_t bits = 1;
    for (unsigned i = 0; i < 4000; i++) {
        bits = bits * UINT64_C(6364136223846793005) + 1442695040888963407;
        enum ir_type type = IR_I1 + i % IR_PTR;
        uint64_t value = ir_wrap(type, i % 3 ? bits >> (bits >> 58) : bits << (bits >> 58));
        struct ir_module *module = ir_new_module(&arena);
        struct ir_builder builder = ir_at_end(module, module->blocks.items[0]);
        IR_EMIT(&builder, IR_BITCAST, type, 0, ir_constant(module, type, value));
        const struct ir_op *back = parse(printed(module, NULL))->blocks.items[0]->last->operands[0];
        assert_int_equal(back->type, type);
        assert_int_equal(back->immediate, value);
    }
}

TEST(bad_text_is_refused_with_its_line)
{
    static const char *const cases[][2] = {
        {"", "line 1: expected 'kernel'"},
        {"kernel colour=3", "line 1: no such property"},
        {"kernel name=\"k\nb0:", "line 1: a string has no closing quote"},
        {"kernel name=\"\\0\"", "two hexadecimal digits"},
        {"kernel\nreturn", "line 2: expected b0"},
        {"kernel\nb1:", "line 2: expected b0"},
        {"kernel\nb0:\n\nleap", "line 4: no op is called 'leap'"},
        {"kernel\nb0:\n%1 = add i8 1, 256", "does not fit in i8"},
        {"kernel\nb0:\n%1 = abs i64 99999999999999999999", "does not fit in 64 bits"},
        {"kernel\nb0:\n%1 = abs i8 %2\nreturn", "line 3: %2 is not defined"},
        {"kernel\nb0:\n%1 = lane\n%1 = lane", "line 4: %1 is defined twice"},
        {"kernel\nb0:\n%4294967295 = lane", "expected a number below"},
        {"kernel\nb0:\njump to b1", "b1 is not defined"},
        {"kernel\nb0:\nreturn @0", "@0 is not defined"},
        {"kernel\n@0 = \"k\" from @0", "expected a number below 0"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *error = NULL;
        assert_null(ir_parse(&arena, bytes_of(cases[i][0]), &error));
        assert_contains(error, cases[i][1]);
    }
}

TEST(every_prefix_of_a_module_is_handled)
{
    for (size_t size = 0; size < sizeof(sample); size++) {
        const char *error = NULL;
        char *text = memcpy(malloc(size + !size), sample, size);
        struct ir_module *module = ir_parse(&arena, (struct bytes){text, size}, &error);
        assert_true(!module != !error);
        if (module && size < sizeof(sample) / 2)
            assert_non_null(ir_validate(module));
        free(text);
    }
}

TEST(the_validator_names_the_fault_beside_its_op)
{
    static const char *const cases[][2] = {
        {"", "the block is empty"},
        {"%1 = lane", "%1 = lane: a block has one control op"},
        {"%1 = lane\n%2 = phi i32\nreturn", "a phi follows"},
        {"%1 = lane\n%2 = add i64 %1, 1\nreturn", "%2 = add i64 %1, 1: an operand has the wrong"},
        {"%1 = fadd i32 1, 1\nreturn", "its result has the wrong type"},
        {"%1 = add i32 1\nreturn", "too few operands"},
        {"%1 = abs i32 1, 1\nreturn", "too many operands"},
        {"%1 = abs i32 %1\nreturn", "does not dominate"},
        {"%1 = zext i8 i32 1\nreturn", "not wider"},
        {"%1 = bitcast f64 i32 1\nreturn", "changes the size"},
        {"%1 = parameter(0) i32\nreturn", "no such parameter"},
        {"%1 = local_id(3)\nreturn", "no such dimension"},
        {"%1 = math(SIN) f32 1.0, 2.0\nreturn", "wrong number of operands"},
        {"%1 = atomic(load, relaxed, all) i32 global ptr 0, 1\nreturn", "wrong number of operands"},
        {"%1 = load i8 x2 global ptr 0\n%2 = abs i8 %1\nreturn", "only a part"},
        {"%1 = scan(xor) f32 1.0\nreturn", "cannot be combined"},
        {"jump to b1\nb1:\nreturn", "does not list this predecessor"},
        {"return\nb1: from b0\nreturn", "does not lead here"},
        {"jump to b1\nb1: from b0, b0\nreturn", "listed twice"},
        {"branch true to b1 else b1\nb1: from b0\nreturn", "both sides"},
        {"jump to b1\nb1: from b0\n%1 = phi i32 1, 2\nreturn", "one operand for each predecessor"},
        {"branch true to b1 else b2\nb1: from b0\n%1 = lane\njump to b2\n"
         "b2: from b0, b1\n%2 = phi i32 %1, 0\nreturn",
         "b2: %2 = phi i32 %1, 0: an operand does not dominate"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(ir_validate(parse(arena_format(&arena, "kernel\nb0:\n%s", cases[i][0]))),
                        cases[i][1]);

    struct ir_module *module = parse("kernel\nb0:\n%1 = lane\n%2 = abs i32 %1\nreturn");
    ir_remove(module->blocks.items[0]->first);
    assert_contains(ir_validate(module), "an operand has been removed");
}

static uint32_t reached_without(const struct ir_block *block, const struct ir_block *left_out,
                                uint32_t reached)
{
    if (!block || block == left_out || reached >> block->id & 1)
        return reached;
    reached = reached_without(block->successors[0], left_out, reached | 1U << block->id);
    return reached_without(block->successors[1], left_out, reached);
}

TEST(dominance_agrees_with_its_definition)
{
    unsigned seed = 1;
    for (unsigned round = 0; round < 2000; round++) {
        unsigned count = 2 + round % 24;
        struct ir_module *module = ir_new_module(&arena);
        while (module->blocks.count < count)
            ir_new_block(module);
        IR_EACH_BLOCK (block, module) {
            struct ir_builder builder = ir_at_end(module, block);
            struct ir_block *first = module->blocks.items[1 + rand_r(&seed) % (count - 1)];
            struct ir_block *second = module->blocks.items[1 + rand_r(&seed) % (count - 1)];
            if (first == second || rand_r(&seed) % 3 == 0)
                ir_jump(&builder, first);
            else
                ir_branch(&builder, ir_constant(module, IR_I1, 1), first, second);
        }
        assert_null(ir_validate(module));
        const struct ir_dominance *dominance = ir_find_dominance(&arena, module);
        IR_EACH_BLOCK (above, module) {
            uint32_t reached = reached_without(module->blocks.items[0], above, 0);
            IR_EACH_BLOCK (below, module)
                assert_int_equal(ir_dominates(dominance, above, below),
                                 !(reached >> below->id & 1));
        }
    }
}

TEST(a_long_chain_of_blocks_needs_no_deep_stack)
{
    struct ir_module *module = ir_new_module(&arena);
    struct ir_builder builder = ir_at_end(module, module->blocks.items[0]);
    struct ir_block *header = ir_new_block(module);
    struct ir_op *condition = ir_emit(&builder, IR_NEVER, IR_I1, 0, 0, NULL);
    ir_jump(&builder, header);
    builder.block = header;
    for (unsigned i = 0; i < 100000; i++) {
        struct ir_block *next = ir_new_block(module);
        ir_branch(&builder, condition, next, header);
        builder.block = next;
    }
    ir_emit(&builder, IR_RETURN, IR_VOID, 0, 0, NULL);
    assert_null(ir_validate(parse(printed(module, NULL))));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_module_prints_as_it_was_written),
        cmocka_unit_test(line_ends_and_a_byte_order_mark_change_nothing),
        cmocka_unit_test(an_interface_prints_as_it_was_written),
        cmocka_unit_test(constants_keep_their_bits),
        cmocka_unit_test(bad_text_is_refused_with_its_line),
        cmocka_unit_test(every_prefix_of_a_module_is_handled),
        cmocka_unit_test(the_validator_names_the_fault_beside_its_op),
        cmocka_unit_test(dominance_agrees_with_its_definition),
        cmocka_unit_test(a_long_chain_of_blocks_needs_no_deep_stack),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failures;
}
