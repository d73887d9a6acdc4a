/* The op table, and the edits that keep a module's lists of ops and edges consistent. */
#include "compiler/ir/builder.h"

const struct ir_op_info ir_op_infos[] = {
#define OP(name, word, ...) {.text = #word, __VA_ARGS__},
#include "compiler/ir/ops.def"
#undef OP
};

const unsigned ir_opcode_count = COUNT_OF(ir_op_infos);

unsigned ir_edge_index(const struct ir_block *block, const struct ir_block *predecessor)
{
    unsigned edge = 0;
    while (block->predecessors.items[edge] != predecessor)
        edge++;
    return edge;
}

struct ir_module *ir_new_module(struct arena *arena)
{
    struct ir_module *module = ARENA_NEW(arena, struct ir_module, 1);
    module->arena = arena;
    ir_new_block(module);
    return module;
}

struct ir_block *ir_new_block(struct ir_module *module)
{
    struct ir_block *block = ARENA_NEW(module->arena, struct ir_block, 1);
    block->id = module->blocks.count;
    LIST_PUSH(module->arena, module->blocks, block);
    return block;
}

struct ir_builder ir_before(struct ir_module *module, struct ir_op *op)
{
    return (struct ir_builder){module, op->block, op, op->location};
}

struct ir_builder ir_at_start(struct ir_module *module, struct ir_block *block)
{
    return (struct ir_builder){module, block, block->first, NULL};
}

struct ir_builder ir_after_phis(struct ir_module *module, struct ir_block *block)
{
    struct ir_op *first = block->first;
    while (first->code == IR_PHI)
        first = first->next;
    return ir_before(module, first);
}

struct ir_builder ir_at_end(struct ir_module *module, struct ir_block *block)
{
    return (struct ir_builder){module, block, NULL, NULL};
}

static void insert(struct ir_builder *builder, struct ir_op *op)
{
    struct ir_block *block = builder->block;
    op->block = block;
    op->next = builder->before;
    op->previous = op->next ? op->next->previous : block->last;
    *(op->previous ? &op->previous->next : &block->first) = op;
    *(op->next ? &op->next->previous : &block->last) = op;
}

struct ir_op *ir_emit(struct ir_builder *builder, enum ir_opcode code, enum ir_type type,
                      uint64_t immediate, unsigned operand_count, struct ir_op *const *operands)
{
    struct ir_module *module = builder->module;
    struct ir_op *op = ARENA_NEW(module->arena, struct ir_op, 1);
    *op = (struct ir_op){
        .code = code,
        .type = type,
        .components = code == IR_STORE && operand_count > 1 ? operand_count - 1 : 1,
        .id = module->op_count++,
        .operand_count = operand_count,
        .operands = ARENA_NEW(module->arena, struct ir_op *, operand_count),
        .immediate = immediate,
        .location = builder->location,
    };
    for (unsigned i = 0; operands && i < operand_count; i++)
        op->operands[i] = operands[i];
    insert(builder, op);
    return op;
}

struct ir_op *ir_copy(struct ir_builder *builder, const struct ir_op *op,
                      struct ir_op *const *operands)
{
    struct ir_op *copy =
        ir_emit(builder, op->code, op->type, op->immediate, op->operand_count, operands);
    copy->components = op->components;
    copy->space = op->space;
    copy->flags = op->flags;
    copy->location = op->location;
    return copy;
}

struct ir_op *ir_constant(struct ir_module *module, enum ir_type type, uint64_t bits)
{
    struct ir_builder builder = ir_at_start(module, module->blocks.items[0]);
    return ir_emit(&builder, IR_CONSTANT, type, ir_wrap(type, bits), 0, NULL);
}

struct ir_op *ir_undefined(struct ir_module *module, enum ir_type type)
{
    struct ir_builder builder = ir_at_start(module, module->blocks.items[0]);
    return ir_emit(&builder, IR_UNDEFINED, type, 0, 0, NULL);
}

static void connect(struct ir_builder *builder, unsigned successor, struct ir_block *target)
{
    builder->block->successors[successor] = target;
    LIST_PUSH(builder->module->arena, target->predecessors, builder->block);
}

void ir_jump(struct ir_builder *builder, struct ir_block *target)
{
    ir_emit(builder, IR_JUMP, IR_VOID, 0, 0, NULL);
    connect(builder, 0, target);
    builder->block->successors[1] = NULL;
}

void ir_branch(struct ir_builder *builder, struct ir_op *condition, struct ir_block *if_true,
               struct ir_block *if_false)
{
    IR_EMIT(builder, IR_BRANCH, IR_VOID, 0, condition);
    connect(builder, 0, if_true);
    connect(builder, 1, if_false);
}

void ir_add_operand(struct ir_module *module, struct ir_op *op, struct ir_op *operand)
{
    struct ir_op **operands = ARENA_NEW(module->arena, struct ir_op *, op->operand_count + 1);
    for (unsigned i = 0; i < op->operand_count; i++)
        operands[i] = op->operands[i];
    operands[op->operand_count++] = operand;
    op->operands = operands;
}

void ir_remove(struct ir_op *op)
{
    *(op->previous ? &op->previous->next : &op->block->first) = op->next;
    *(op->next ? &op->next->previous : &op->block->last) = op->previous;
}

void ir_move(struct ir_builder *builder, struct ir_op *op)
{
    ir_remove(op);
    insert(builder, op);
}

void ir_replace(struct ir_op *op, struct ir_op *replacement)
{
    ir_remove(op);
    op->replacement = replacement;
}

static struct ir_op *resolve(struct ir_op *op)
{
    while (op->replacement)
        op = op->replacement;
    return op;
}

void ir_apply_replacements(struct ir_module *module)
{
    IR_EACH_BLOCK (block, module)
        IR_EACH_OP (op, block)
            for (unsigned i = 0; i < op->operand_count; i++)
                op->operands[i] = resolve(op->operands[i]);
}

void ir_remove_edge(struct ir_block *block, unsigned edge)
{
    unsigned last = --block->predecessors.count;
    block->predecessors.items[edge] = block->predecessors.items[last];
    IR_EACH_PHI (phi, block) {
        phi->operands[edge] = phi->operands[last];
        phi->operand_count = last;
    }
}

struct ir_block *ir_split_edge(struct ir_module *module, struct ir_block *from, struct ir_block *to)
{
    struct ir_block *middle = ir_new_block(module);
    struct ir_builder builder = {module, middle, NULL, from->last->location};
    ir_emit(&builder, IR_JUMP, IR_VOID, 0, 0, NULL);
    middle->successors[0] = to;
    to->predecessors.items[ir_edge_index(to, from)] = middle;
    from->successors[from->successors[0] != to] = middle;
    LIST_PUSH(module->arena, middle->predecessors, from);
    return middle;
}

struct ir_block *ir_split_block(struct ir_module *module, struct ir_op *op)
{
    struct ir_block *head = op->block, *tail = ir_new_block(module);
    for (unsigned i = 0; i < COUNT_OF(head->successors) && head->successors[i]; i++) {
        struct ir_block *successor = tail->successors[i] = head->successors[i];
        successor->predecessors.items[ir_edge_index(successor, head)] = tail;
    }
    tail->first = op;
    tail->last = head->last;
    head->last = op->previous;
    *(op->previous ? &op->previous->next : &head->first) = NULL;
    op->previous = NULL;
    IR_EACH_OP (moved, tail)
        moved->block = tail;

    struct ir_builder builder = {module, head, NULL, op->location};
    ir_jump(&builder, tail);
    return tail;
}

void ir_number(struct ir_module *module)
{
    module->ops = ARENA_NEW(module->arena, struct ir_op *, module->op_count);
    module->op_count = 0;
    IR_EACH_BLOCK (block, module)
        IR_EACH_OP (op, block) {
            op->id = module->op_count++;
            module->ops[op->id] = op;
        }
}
