/* Puts accesses and their addresses in the form that shape analysis and the code generator expect.
 *
 * Afterwards the parts of a load follow it directly, and a 32-bit index that is known to stay
 * inside a small object is extended by a sext that says so. */
#include "compiler/passes/pass.h"

static void fold_scale(struct ir_op *offset)
{
    const struct ir_op *index = offset->operands[1];
    if (index->code != IR_SHL && index->code != IR_MUL)
        return;
    const struct ir_op *factor = index->operands[1];
    enum ir_opcode inner = index->operands[0]->code;
    if (factor->code != IR_CONSTANT || (inner != IR_SEXT && inner != IR_ZEXT))
        return;
    uint64_t scale =
        index->code == IR_SHL ? UINT64_C(1) << (factor->immediate & 63) : factor->immediate;
    if (scale == 0 || scale >= 1 << 16)
        return;
    offset->immediate *= scale;
    offset->operands[1] = index->operands[0];
}

/* An index into an object under VARIANT_LARGE is itself that small, unless another offset makes up
 * for it. It then means the same signed as unsigned, and its neighbours in a row do not wrap. */
static void mark_index(struct ir_module *module, struct ir_op *offset, const struct origin *origins)
{
    fold_scale(offset);
    const struct ir_op *index = offset->operands[1];
    enum reversal most = index->code == IR_ZEXT ? NEVER_BACK : BACK_BY_AN_INT;
    if ((index->code != IR_SEXT && index->code != IR_ZEXT) || index->operands[0]->type != IR_I32 ||
        offset->immediate == 0 || offset->immediate >= VARIANT_LARGE ||
        origins[offset->operands[0]->id].before > most || origins[offset->id].after > most)
        return;
    struct ir_builder builder = ir_before(module, offset);
    offset->operands[1] = IR_EMIT(&builder, IR_SEXT, IR_I64, 0, index->operands[0]);
    offset->operands[1]->flags =
        IR_NO_WRAP | (index->code == IR_ZEXT ? IR_NOT_NEGATIVE : index->flags);
}

void prepare_accesses(struct vector_plan *plan)
{
    struct ir_module *module = plan->module;
    const struct origin *origins = find_origins(module);
    IR_EACH_BLOCK (block, module)
        IR_EACH_OP (op, block) {
            if (op->code == IR_PART && op->operands[0]->components == 1) {
                ir_replace(op, op->operands[0]);
            } else if (op->code == IR_PART && op->previous != op->operands[0]) {
                struct ir_builder builder = ir_before(module, op->operands[0]->next);
                ir_move(&builder, op);
            } else if (op->code == IR_OFFSET && !plan->variant.large) {
                mark_index(module, op, origins);
            }
        }
    ir_apply_replacements(module);
}
