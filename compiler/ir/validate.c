/* Checks that a module is well formed: its lists, edges, types, immediates and dominance. Each
 * stage relies on the ones before it, so that a broken module is reported and not followed. */
#include "compiler/ir/dominance.h"
#include "compiler/ir/spelling.h"
#include "compiler/ir/text.h"

struct validator {
    const struct ir_module *module;
    struct arena scratch;
    jmp_buf done;
    const struct ir_op **ops; /* by id */
    uint32_t *positions;      /* by id, the place in its block */
    const struct ir_dominance *dominance;

    /* Where the validator stands, and what it found there. */
    const struct ir_block *block;
    const struct ir_op *op;
    const char *fault;
};

static void require(struct validator *validator, bool condition, const char *fault)
{
    if (condition)
        return;
    validator->fault = fault;
    longjmp(validator->done, 1);
}

static bool is_power_of_two_or_zero(uint64_t value)
{
    return !(value & (value - 1));
}

static bool has_block(const struct ir_module *module, const struct ir_block *block)
{
    return block && block->id < module->blocks.count && module->blocks.items[block->id] == block;
}

static bool has_location(const struct ir_module *module, const struct ir_location *location)
{
    return location->id < module->locations.count &&
           module->locations.items[location->id] == location;
}

static void check_locations(struct validator *validator)
{
    const struct ir_module *module = validator->module;
    for (uint32_t i = 0; i < module->lines.count; i++)
        require(validator, module->lines.items[i]->id == i, "a line's id is not its place");
    for (uint32_t i = 0; i < module->locations.count; i++) {
        const struct ir_location *location = module->locations.items[i];
        const struct ir_line *line = location->line;
        require(validator, location->id == i, "a location's id is not its place");
        require(validator,
                line && line->id < module->lines.count && module->lines.items[line->id] == line,
                "a location's line is not in the module");
        require(validator,
                !location->caller ||
                    (has_location(module, location->caller) && location->caller->id < i),
                "a location's caller does not come before it");
    }
}

static void check_op_list(struct validator *validator, const struct ir_block *block)
{
    const struct ir_op *previous = NULL;
    uint32_t position = 0;
    require(validator, block->first, "the block is empty");
    for (const struct ir_op *op = block->first; op; previous = op, op = op->next) {
        require(validator, op->code < ir_opcode_count && op->type <= IR_PTR,
                "an op has no valid opcode or type");
        validator->op = op;
        require(validator, op->block == block && op->previous == previous,
                "it is not linked into its block");
        require(validator, op->id < validator->module->op_count && !validator->ops[op->id],
                "its id is out of range or taken");
        require(validator, op->code != IR_PHI || !previous || previous->code == IR_PHI,
                "a phi follows another kind of op");
        require(validator, (ir_effect_of(op) == EFFECT_CONTROL) == !op->next,
                "a block has one control op, at its end");
        validator->ops[op->id] = op;
        validator->positions[op->id] = position++;
    }
    require(validator, block->last == previous, "the block's last op is wrong");
    validator->op = NULL;
}

/* `listed` has, by block, a bit for each successor that names the block as a predecessor. */
static void check_predecessors(struct validator *validator, const struct ir_block *block,
                               uint8_t *listed)
{
    require(validator, block->id || !block->predecessors.count, "the entry has a predecessor");
    LIST_EACH (item, block->predecessors) {
        const struct ir_block *from = *item;
        require(validator, has_block(validator->module, from),
                "a predecessor is not in the module");
        unsigned side = from->successors[0] != block;
        require(validator, from->successors[side] == block, "a predecessor does not lead here");
        require(validator, !(listed[from->id] >> side & 1), "a predecessor is listed twice");
        listed[from->id] |= 1 << side;
    }
}

static void check_successors(struct validator *validator, const struct ir_block *block,
                             uint8_t listed)
{
    enum ir_opcode code = block->last->code;
    unsigned count = code == IR_BRANCH ? 2 : code == IR_JUMP;
    require(validator, ir_successor_count(block) == count && (!count || block->successors[0]),
            "the control op has the wrong number of successors");
    require(validator, count < 2 || block->successors[0] != block->successors[1],
            "both sides of the branch are one block");
    require(validator, listed == (1 << count) - 1,
            "a successor is not in the module, or does not list this predecessor");
}

static void check_structure(struct validator *validator)
{
    const struct ir_module *module = validator->module;
    require(validator, module->blocks.count, "there is no block");
    for (uint32_t i = 0; i < module->blocks.count; i++) {
        validator->block = module->blocks.items[i];
        require(validator, validator->block->id == i, "the block's id is not its place");
        check_op_list(validator, validator->block);
    }
    uint8_t *listed = ARENA_NEW(&validator->scratch, uint8_t, module->blocks.count);
    IR_EACH_BLOCK (block, module) {
        validator->block = block;
        check_predecessors(validator, block, listed);
    }
    IR_EACH_BLOCK (block, module) {
        validator->block = block;
        check_successors(validator, block, listed[block->id]);
    }
}

static void check_use(struct validator *validator, const struct ir_op *op, unsigned index)
{
    const struct ir_op *operand = op->operands[index];
    require(validator, operand, "an operand is missing");
    require(validator,
            operand->id < validator->module->op_count && validator->ops[operand->id] == operand,
            operand->replacement ? "an operand has been replaced" : "an operand has been removed");
    require(validator, operand->components == 1 || op->code == IR_PART,
            "only a part may use a load of several components");

    const struct ir_block *needed_in =
        op->code == IR_PHI ? op->block->predecessors.items[index] : op->block;
    bool dominates = op->code != IR_PHI && operand->block == needed_in
                         ? validator->positions[operand->id] < validator->positions[op->id]
                         : ir_dominates(validator->dominance, operand->block, needed_in);
    require(validator, dominates, "an operand does not dominate this use");
}

/* `bound` has, by capital letter, the type that the letter stands for in this op so far. */
static bool fits_letter(char letter, enum ir_type type, enum ir_type *bound)
{
    enum ir_type fixed;
    if (letter < 'A' || letter > 'Z')
        return ir_fixed_type(letter, &fixed) && type == fixed;
    if (type == IR_VOID || ((letter == 'I' || letter == 'J') && !ir_is_integer(type)) ||
        ((letter == 'F' || letter == 'G') && !ir_is_float(type)))
        return false;
    if (letter == 'A' || !bound[letter - 'A'])
        bound[letter - 'A'] = type;
    return bound[letter - 'A'] == type;
}

static void check_signature(struct validator *validator, const struct ir_op *op)
{
    const char *signature = ir_op_infos[op->code].signature, *letter = signature + 2;
    enum ir_type bound['Z' - 'A' + 1] = {0};
    require(validator, fits_letter(signature[0], op->type, bound), "its result has the wrong type");
    for (unsigned i = 0; i < op->operand_count; i++) {
        require(validator, *letter, "it has too many operands");
        require(validator, fits_letter(*letter, op->operands[i]->type, bound),
                "an operand has the wrong type");
        letter += letter[1] != '*';
    }
    require(validator, !*letter || letter[1] == '*', "it has too few operands");
}

static void check_access(struct validator *validator, const struct ir_op *op)
{
    require(validator, op->space <= IR_GENERIC, "there is no such space");
    require(validator, ir_access_type(op) != IR_I1, "an i1 is never in memory");
    if (op->code != IR_ATOMIC) {
        require(validator, is_power_of_two_or_zero(op->immediate),
                "its alignment is not a power of two");
        require(validator, op->code == IR_LOAD || op->components == op->operand_count - 1,
                "it does not have an operand for each component");
        return;
    }
    uint64_t what = IR_ATOMIC_WHAT(op->immediate);
    unsigned values = what == IR_ATOMIC_COMPARE_EXCHANGE ? 2 : what != IR_ATOMIC_LOAD;
    require(validator, what <= IR_ATOMIC_COMPARE_EXCHANGE && what != IR_COMBINE_MUL,
            "there is no such atomic");
    require(validator, op->operand_count == 1 + values, "it has the wrong number of operands");
}

static void check_math(struct validator *validator, const struct ir_op *op)
{
    static const uint8_t operand_counts[] = {
#define MATH(name, sleef, operands, ...) operands,
#include "compiler/ir/math.def"
#undef MATH
    };
    require(validator, op->immediate < COUNT_OF(operand_counts), "there is no such function");
    require(validator, op->operand_count == operand_counts[op->immediate],
            "it has the wrong number of operands");
}

static void check_combination(struct validator *validator, const struct ir_op *op)
{
    uint64_t last = ir_is_float(op->type) ? IR_COMBINE_MAX : IR_COMBINE_XOR;
    uint64_t cluster = IR_REDUCE_CLUSTER(op->immediate);
    require(validator, IR_REDUCE_COMBINE(op->immediate) <= last,
            "its type cannot be combined in that way");
    require(validator, op->code == IR_REDUCE ? is_power_of_two_or_zero(cluster) : !cluster,
            "there is no such cluster size");
}

/* What a signature cannot say. */
static void check_own_rule(struct validator *validator, const struct ir_op *op)
{
    const struct ir_module *module = validator->module;
    unsigned bits = ir_bits(op->type);
    unsigned operand_bits = op->operand_count ? ir_bits(op->operands[0]->type) : 0;
    switch (op->code) {
    case IR_CONSTANT:
        require(validator, op->immediate == ir_wrap(op->type, op->immediate),
                "it has bits beyond its type");
        break;
    case IR_PARAMETER:
        require(validator, op->immediate < module->signature.parameters.count,
                "there is no such parameter");
        break;
    case IR_VARIABLE:
        require(validator, op->immediate < module->variables.count, "there is no such variable");
        break;
    case IR_COMPARE:
        require(validator, op->immediate < 2 * IR_SIGNED, "there is no such relation");
        break;
    case IR_NARROW:
        require(validator, bits < operand_bits, "its result is not narrower than its operand");
        break;
    case IR_ZEXT:
    case IR_SEXT:
        require(validator, bits > operand_bits, "its result is not wider than its operand");
        break;
    case IR_FCONVERT:
        require(validator, bits != operand_bits, "it converts a type to itself");
        break;
    case IR_BITCAST:
        require(validator, bits == operand_bits, "it changes the size");
        break;
    case IR_LOCAL_ID ... IR_GLOBAL_OFFSET:
        require(validator, op->immediate < 3, "there is no such dimension");
        break;
    case IR_PART:
        require(validator,
                op->operands[0]->code == IR_LOAD && op->immediate < op->operands[0]->components,
                "its operand is not a load with that component");
        break;
    case IR_MATH:
        check_math(validator, op);
        break;
    case IR_LOAD:
    case IR_STORE:
    case IR_ATOMIC:
        check_access(validator, op);
        break;
    case IR_REDUCE:
    case IR_SCAN:
    case IR_SCAN_EXCLUSIVE:
        check_combination(validator, op);
        break;
    default:
        break;
    }
}

static void check_op(struct validator *validator, const struct ir_op *op)
{
    unsigned most = op->code == IR_LOAD || op->code == IR_STORE ? IR_MAX_COMPONENTS : 1;
    validator->block = op->block;
    validator->op = op;
    require(validator, op->components >= 1 && op->components <= most,
            "it cannot have that many components");
    require(validator, !op->location || has_location(validator->module, op->location),
            "its location is not in the module");
    require(validator, op->code != IR_PHI || op->operand_count == op->block->predecessors.count,
            "a phi needs one operand for each predecessor");
    for (unsigned i = 0; i < op->operand_count; i++)
        check_use(validator, op, i);
    check_signature(validator, op);
    check_own_rule(validator, op);
}

static void check_module(struct validator *validator)
{
    const struct ir_module *module = validator->module;
    validator->ops = ARENA_NEW(&validator->scratch, const struct ir_op *, module->op_count);
    validator->positions = ARENA_NEW(&validator->scratch, uint32_t, module->op_count);
    check_locations(validator);
    check_structure(validator);
    validator->dominance = ir_find_dominance(&validator->scratch, module);
    IR_EACH_BLOCK (block, module)
        IR_EACH_OP (op, block)
            check_op(validator, op);
}

static const char *describe_fault(const struct validator *validator)
{
    const char *fault = validator->fault;
    if (!validator->block)
        return fault;
    char text[400] = "";
    FILE *out = validator->op ? fmemopen(text, sizeof(text) - 1, "w") : NULL;
    if (out) {
        ir_print_op(out, validator->op);
        fputs(": ", out);
        fclose(out);
    }
    return arena_format(validator->module->arena, "b%u: %s%s", validator->block->id, text, fault);
}

static bool passes_checks(struct validator *validator)
{
    validator->scratch.escape = &validator->done;
    if (setjmp(validator->done))
        return false;
    check_module(validator);
    return true;
}

static const char *variable_fault(const struct ir_variable *variable, uint32_t variable_count)
{
    if (variable->space >= IR_GENERIC)
        return "it is in no real space";
    if (!is_power_of_two_or_zero(variable->alignment))
        return "its alignment is not a power of two";
    if (variable->initial.size > variable->size)
        return "its initial value is larger than it";
    LIST_EACH (relocation, variable->relocations) {
        if (variable->size < sizeof(void *) || relocation->offset > variable->size - sizeof(void *))
            return "a relocation lies outside it";
        if (relocation->target >= variable_count)
            return "a relocation has no target";
    }
    return NULL;
}

const char *ir_validate_variables(struct arena *arena, const ir_variables *variables)
{
    for (uint32_t i = 0; i < variables->count; i++) {
        const char *fault = variable_fault(&variables->items[i], variables->count);
        if (fault)
            return arena_format(arena, "variable %u: %s", i, fault);
    }
    return NULL;
}

const char *ir_validate(const struct ir_module *module)
{
    struct validator validator = {.module = module};
    bool is_sound = passes_checks(&validator);
    arena_free(&validator.scratch);
    if (!is_sound && !validator.fault) {
        arena_run_out(module->arena);
        return "no memory is left to validate it";
    }
    return is_sound ? ir_validate_variables(module->arena, &module->variables)
                    : describe_fault(&validator);
}
