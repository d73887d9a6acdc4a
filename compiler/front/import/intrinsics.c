/* LLVM's intrinsics: those that the built-in library uses, those that clang's __builtin functions
 * give, and those that instcombine makes of plain C. */
#include "compiler/front/import/importer.h"

enum { MOST_OPERANDS = 3 };

struct intrinsic;

/* One component of a call. */
struct component {
    const struct intrinsic *intrinsic;
    struct part_type type, result; /* of the first operand, and of the result */
    struct ir_op *operands[MOST_OPERANDS];
};

struct intrinsic {
    const char *name;
    unsigned operand_count; /* flags for the optimiser may follow these */
    enum ir_opcode code;
    struct ir_op *(*expand)(struct importer *importer, const struct component *call);
    uint64_t immediate;
};

static struct ir_op *apply_op(struct importer *importer, const struct component *call)
{
    return apply(importer, call->intrinsic->code, 0, call->type, call->intrinsic->operand_count,
                 call->operands);
}

static struct ir_op *relate(struct importer *importer, const struct component *call,
                            unsigned relation)
{
    return apply(importer, IR_COMPARE, relation, call->type, 2, call->operands);
}

static struct ir_op *first_operand(struct importer *importer, const struct component *call)
{
    (void)importer;
    return call->operands[0];
}

static struct ir_op *fixed_result(struct importer *importer, const struct component *call)
{
    return constant(importer, call->result.type, call->intrinsic->immediate);
}

static struct ir_op *three_way_compare(struct importer *importer, const struct component *call)
{
    enum ir_type type = call->result.type;
    unsigned sign = call->intrinsic->immediate;
    struct ir_op *greater =
        resize(importer, relate(importer, call, sign | IR_GREATER), type, false);
    struct ir_op *less = resize(importer, relate(importer, call, sign | IR_LESS), type, false);
    return trim(importer, binary(importer, IR_SUB, greater, less), call->result.bits);
}

static struct ir_op *extreme_or_nan(struct importer *importer, const struct component *call)
{
    return choose(importer, relate(importer, call, IR_UNORDERED),
                  apply(importer, IR_FADD, 0, call->type, 2, call->operands),
                  apply_op(importer, call));
}

static struct ir_op *double_constant(struct importer *importer, double number)
{
    uint64_t bits;
    memcpy(&bits, &number, sizeof(bits));
    return constant(importer, IR_F64, bits);
}

static const struct part_type double_type = {IR_F64, 64, false};

static struct ir_op *as_double(struct importer *importer, const struct component *call)
{
    return convert(importer, LLVMFPExt, call->operands[0], call->type, double_type);
}

static struct ir_op *convert_saturating(struct importer *importer, const struct component *call)
{
    bool is_signed = call->intrinsic->immediate;
    enum ir_type type = call->result.type;
    unsigned magnitude = call->result.bits - is_signed;
    double end = 2.0 * (double)(UINT64_C(1) << (magnitude - 1));
    struct ir_op *number = as_double(importer, call);
    struct ir_op *raised =
        binary(importer, IR_FMAX, number, double_constant(importer, is_signed ? -end : 0));
    struct ir_op *result =
        convert(importer, is_signed ? LLVMFPToSI : LLVMFPToUI, raised, double_type, call->result);
    result = choose(importer, compare(importer, IR_LESS, number, double_constant(importer, end)),
                    result, constant(importer, type, low_bits(magnitude)));
    return choose(importer, compare(importer, IR_UNORDERED, number, number),
                  constant(importer, type, 0), result);
}

/* Each class of floats is a range of bit patterns. The mask has a bit for each class: signalling
 * and quiet NaN, then from negative infinity through zero to positive infinity. */
static struct ir_op *test_class(struct importer *importer, const struct component *call)
{
    unsigned width = call->type.bits, fraction = width == 16 ? 10 : width == 32 ? 23 : 52;
    uint64_t sign = UINT64_C(1) << (width - 1), normal = UINT64_C(1) << fraction;
    uint64_t infinity = sign - normal, quiet = infinity + normal / 2;
    const uint64_t ranges[][2] = {
        {infinity + 1, quiet},
        {quiet, sign},
        {sign + infinity, sign + infinity + 1},
        {sign + normal, sign + infinity},
        {sign + 1, sign + normal},
        {sign, sign + 1},
        {0, 1},
        {1, normal},
        {normal, infinity},
        {infinity, infinity + 1},
    };
    struct ir_op *bits = call->type.half
                             ? call->operands[0]
                             : unary(importer, IR_BITCAST, integer_type(width), call->operands[0]);
    struct ir_op *magnitude = with_constant(importer, IR_AND, bits, sign - 1);
    struct ir_op *result = constant(importer, IR_I1, 0);
    for (unsigned i = 0; i < COUNT_OF(ranges); i++) {
        if (!(call->operands[1]->immediate >> i & 1))
            continue;
        struct ir_op *place =
            with_constant(importer, IR_SUB, i < 2 ? magnitude : bits, ranges[i][0]);
        result = binary(importer, IR_OR, result,
                        compare_to(importer, IR_LESS, place, ranges[i][1] - ranges[i][0]));
    }
    return result;
}

static struct ir_op *mask_pointer(struct importer *importer, const struct component *call)
{
    struct ir_op *address = unary(importer, IR_BITCAST, IR_I64, call->operands[0]);
    struct ir_op *masked = binary(importer, IR_AND, address, call->operands[1]);
    return IR_EMIT(&importer->builder, IR_OFFSET, IR_PTR, 1, call->operands[0],
                   binary(importer, IR_SUB, masked, address));
}

/* A sum or a difference overflows where it differs from the saturated one. */
static struct ir_op *overflows(struct importer *importer, const struct component *call)
{
    enum ir_opcode saturating = call->intrinsic->immediate;
    return compare(importer, IR_LESS | IR_GREATER, apply_op(importer, call),
                   apply(importer, saturating, 0, call->type, 2, call->operands));
}

/* With one factor moved to the top of its word, the high product is what does not fit. */
static struct ir_op *product_overflows(struct importer *importer, const struct component *call)
{
    enum ir_opcode code = call->intrinsic->immediate;
    unsigned bits = call->type.bits, width = ir_bits(call->type.type);
    struct ir_op *left = with_constant(importer, IR_SHL, call->operands[0], width - bits);
    if (code == IR_UMUL_HIGH)
        return compare_to(importer, IR_GREATER, binary(importer, code, left, call->operands[1]), 0);
    struct ir_op *right = spread_sign(importer, call->operands[1], bits);
    struct ir_op *low = binary(importer, IR_MUL, left, right);
    return compare(importer, IR_LESS | IR_GREATER, binary(importer, code, left, right),
                   with_constant(importer, IR_ASHR, low, width - 1));
}

#define SAME(name, operands, code) {name, operands, IR_##code, apply_op, 0}

static const struct intrinsic intrinsics[] = {
    SAME("smin", 2, SMIN),
    SAME("smax", 2, SMAX),
    SAME("umin", 2, UMIN),
    SAME("umax", 2, UMAX),
    SAME("sadd.sat", 2, SADD_SAT),
    SAME("uadd.sat", 2, UADD_SAT),
    SAME("ssub.sat", 2, SSUB_SAT),
    SAME("usub.sat", 2, USUB_SAT),
    SAME("fshl", 3, FUNNEL_LEFT),
    SAME("fshr", 3, FUNNEL_RIGHT),
    SAME("abs", 1, ABS),
    SAME("ctlz", 1, CLZ),
    SAME("cttz", 1, CTZ),
    SAME("ctpop", 1, POPCOUNT),
    SAME("bswap", 1, BYTE_SWAP),
    SAME("bitreverse", 1, BIT_REVERSE),
    SAME("fmuladd", 3, MAD),
    SAME("fma", 3, FMA),
    SAME("minnum", 2, FMIN),
    SAME("maxnum", 2, FMAX),
    SAME("minimumnum", 2, FMIN),
    SAME("maximumnum", 2, FMAX),
    SAME("copysign", 2, COPYSIGN),
    SAME("fabs", 1, FABS),
    SAME("sqrt", 1, SQRT),
    SAME("floor", 1, FLOOR),
    SAME("ceil", 1, CEIL),
    SAME("trunc", 1, TRUNC),
    SAME("rint", 1, RINT),
    SAME("nearbyint", 1, RINT),
    SAME("roundeven", 1, RINT),
    /* These combine a vector's components. */
    SAME("vector.reduce.add", 2, ADD),
    SAME("vector.reduce.mul", 2, MUL),
    SAME("vector.reduce.and", 2, AND),
    SAME("vector.reduce.or", 2, OR),
    SAME("vector.reduce.xor", 2, XOR),
    SAME("vector.reduce.smin", 2, SMIN),
    SAME("vector.reduce.smax", 2, SMAX),
    SAME("vector.reduce.umin", 2, UMIN),
    SAME("vector.reduce.umax", 2, UMAX),
    SAME("vector.reduce.fmin", 2, FMIN),
    SAME("vector.reduce.fmax", 2, FMAX),
    {"minimum", 2, IR_FMIN, extreme_or_nan, 0},
    {"maximum", 2, IR_FMAX, extreme_or_nan, 0},
    {"fptosi.sat", 1, .expand = convert_saturating, true},
    {"fptoui.sat", 1, .expand = convert_saturating, false},
    {"is.fpclass", 2, .expand = test_class},
    {"scmp", 2, .expand = three_way_compare, IR_SIGNED},
    {"ucmp", 2, .expand = three_way_compare},
    {"ptrmask", 2, .expand = mask_pointer},
    {"canonicalize", 1, .expand = first_operand},
    {"arithmetic.fence", 1, .expand = first_operand},
    {"expect", 1, .expand = first_operand},
    {"annotation", 1, .expand = first_operand},
    {"ptr.annotation", 1, .expand = first_operand},
    {"is.constant", 1, .expand = fixed_result, false},
    {"objectsize", 1, .expand = fixed_result, UINT64_MAX},
    {"stacksave", 0, .expand = fixed_result},
    /* These give the op's result, and then the flag that `expand` computes. */
    {"sadd.with.overflow", 2, IR_ADD, overflows, IR_SADD_SAT},
    {"uadd.with.overflow", 2, IR_ADD, overflows, IR_UADD_SAT},
    {"ssub.with.overflow", 2, IR_SUB, overflows, IR_SSUB_SAT},
    {"usub.with.overflow", 2, IR_SUB, overflows, IR_USUB_SAT},
    {"smul.with.overflow", 2, IR_MUL, product_overflows, IR_SMUL_HIGH},
    {"umul.with.overflow", 2, IR_MUL, product_overflows, IR_UMUL_HIGH},
};

/* Hints for an optimiser, which give no value. */
static const char *const hints[] = {
    "assume",       "lifetime",  "experimental.noalias", "prefetch",   "dbg", "fake.use",
    "stackrestore", "donothing", "var.annotation",       "sideeffect",
};

/* The types of an overloaded intrinsic follow its name, after a dot. */
static bool is_named(const char *full_name, const char *name)
{
    return starts_with(full_name, name) && strchr(".", full_name[strlen(name)]);
}

static struct value reduce(struct importer *importer, LLVMValueRef call,
                           const struct intrinsic *intrinsic)
{
    struct value vector = operand_of(importer, call, 0);
    struct ir_op *result = vector.parts[0];
    for (unsigned i = 1; i < vector.count; i++)
        result = apply(importer, intrinsic->code, 0, vector.types[i], 2,
                       (struct ir_op *[]){result, vector.parts[i]});
    return scalar_value(importer, call, result);
}

static struct value expand_components(struct importer *importer, LLVMValueRef call,
                                      const struct intrinsic *intrinsic)
{
    struct value value = new_value(importer, LLVMTypeOf(call));
    bool with_flags = is_aggregate(LLVMTypeOf(call));
    unsigned count = with_flags ? value.count / 2 : value.count;
    for (unsigned i = 0; i < count; i++) {
        struct component component = {.intrinsic = intrinsic, .result = value.types[i]};
        for (unsigned j = intrinsic->operand_count; j--;) {
            if (is_wide(LLVMTypeOf(LLVMGetOperand(call, j))))
                unsupported(importer, "this operation on an integer of over 64 bits");
            struct value operand = operand_of(importer, call, j);
            component.operands[j] = operand.parts[i % operand.count];
            component.type = operand.types[0];
        }
        if (with_flags)
            value.parts[i] = apply_op(importer, &component);
        value.parts[with_flags ? count + i : i] = intrinsic->expand(importer, &component);
    }
    return value;
}

struct value import_intrinsic(struct importer *importer, LLVMValueRef call)
{
    const char *name = callee_name(call) + strlen("llvm.");
    for (const struct intrinsic *each = intrinsics; each < intrinsics + COUNT_OF(intrinsics);
         each++)
        if (is_named(name, each->name))
            return starts_with(name, "vector.reduce") ? reduce(importer, call, each)
                                                      : expand_components(importer, call, each);
    for (size_t i = 0; i < COUNT_OF(hints); i++)
        if (is_named(name, hints[i]))
            return (struct value){0};
    if (LLVMIsAMemIntrinsic(call))
        import_copy(importer, call);
    else if (is_named(name, "trap") || is_named(name, "debugtrap") || is_named(name, "ubsantrap"))
        ir_emit(&importer->builder, IR_TRAP, IR_VOID, 0, 0, NULL);
    else
        unsupported(importer,
                    arena_format(importer->front->scratch, "the intrinsic llvm.%s", name));
    return (struct value){0};
}
