/* Making and changing SIMT IR. Everything is allocated in the module's arena. */
#pragma once

#include "compiler/ir/ir.h"

/* New ops go before `before`, or at the end of `block` if that is NULL. */
struct ir_builder {
    struct ir_module *module;
    struct ir_block *block;
    struct ir_op *before;
    const struct ir_location *location;
};

/* A module with an empty entry block. */
struct ir_module *ir_new_module(struct arena *arena);
struct ir_block *ir_new_block(struct ir_module *module);

struct ir_builder ir_before(struct ir_module *module, struct ir_op *op);
struct ir_builder ir_at_start(struct ir_module *module, struct ir_block *block);
struct ir_builder ir_after_phis(struct ir_module *module, struct ir_block *block);
struct ir_builder ir_at_end(struct ir_module *module, struct ir_block *block);

/* With NULL for `operands`, they are left for the caller to fill. */
struct ir_op *ir_emit(struct ir_builder *builder, enum ir_opcode code, enum ir_type type,
                      uint64_t immediate, unsigned operand_count, struct ir_op *const *operands);

#define IR_EMIT(builder, code, type, immediate, ...)                                     \
    ir_emit(builder, code, type, immediate, COUNT_OF(((struct ir_op *[]){__VA_ARGS__})), \
            (struct ir_op *[]){__VA_ARGS__})

/* An op like `op`, with these operands. */
struct ir_op *ir_copy(struct ir_builder *builder, const struct ir_op *op,
                      struct ir_op *const *operands);

/* These two go to the start of the entry block, so that they serve anywhere. */
struct ir_op *ir_constant(struct ir_module *module, enum ir_type type, uint64_t bits);
struct ir_op *ir_undefined(struct ir_module *module, enum ir_type type);

/* These end the builder's block and add it to the targets' predecessors. Phis are not touched. */
void ir_jump(struct ir_builder *builder, struct ir_block *target);
void ir_branch(struct ir_builder *builder, struct ir_op *condition, struct ir_block *if_true,
               struct ir_block *if_false);

void ir_add_operand(struct ir_module *module, struct ir_op *op, struct ir_op *operand);
void ir_remove(struct ir_op *op);
void ir_move(struct ir_builder *builder, struct ir_op *op);

/* Removes `op`. Its users see `replacement` after the next ir_apply_replacements. */
void ir_replace(struct ir_op *op, struct ir_op *replacement);
void ir_apply_replacements(struct ir_module *module);

/* Drops an edge from a block's predecessors and phis. The predecessor is not touched. */
void ir_remove_edge(struct ir_block *block, unsigned edge);
/* Puts a new, empty block on an edge. */
struct ir_block *ir_split_edge(struct ir_module *module, struct ir_block *from,
                               struct ir_block *to);
/* Moves `op` and all after it to a new block, which the old one jumps to. */
struct ir_block *ir_split_block(struct ir_module *module, struct ir_op *op);

/* Numbers the ops in order from 0, and fills `module->ops`. */
void ir_number(struct ir_module *module);
