/* Puts accesses and their addresses in the form that shape analysis and the code generator like. */
#include "compiler/passes/pass.h"

/* Afterwards the parts of a load follow it directly. */
bool move_parts_to_loads(struct vector_plan *plan)
{
    bool changed = false;
    IR_EACH_BLOCK (block, plan->module)
        IR_EACH_OP (op, block) {
            if (op->code != IR_PART)
                continue;
            struct ir_op *load = op->operands[0];
            if (load->components == 1) {
                ir_replace(op, load);
            } else if (op->previous != load) {
                struct ir_builder builder = ir_before(plan->module, load->next);
                ir_move(&builder, op);
            }
            changed = true;
        }
    ir_apply_replacements(plan->module);
    return changed;
}

static bool fold_scale(struct ir_op *offset)
{
    const struct ir_op *index = offset->operands[1];
    if (index->code != IR_SHL && index->code != IR_MUL)
        return false;
    const struct ir_op *factor = index->operands[1];
    enum ir_opcode inner = index->operands[0]->code;
    if (factor->code != IR_CONSTANT || (inner != IR_SEXT && inner != IR_ZEXT))
        return false;
    uint64_t scale =
        index->code == IR_SHL ? UINT64_C(1) << (factor->immediate & 63) : factor->immediate;
    if (scale == 0 || scale >= 1 << 16)
        return false;
    offset->immediate *= scale;
    offset->operands[1] = index->operands[0];
    return true;
}

/* An index into an object under VARIANT_LARGE is itself that small, unless another offset makes up
 * for it. It then means the same signed as unsigned, and its neighbours in a row do not wrap. */
static bool mark_index(struct ir_module *module, struct ir_op *offset,
                       const struct address *addresses)
{
    bool folded = fold_scale(offset);
    const struct ir_op *index = offset->operands[1];
    enum reversal most = index->code == IR_ZEXT ? A_LITTLE_BACK : BACK_BY_AN_INT;
    if ((index->code != IR_SEXT && index->code != IR_ZEXT) || index->operands[0]->type != IR_I32 ||
        offset->immediate == 0 || offset->immediate >= VARIANT_LARGE ||
        addresses[offset->operands[0]->id].before > most || addresses[offset->id].after > most)
        return folded;
    struct ir_builder builder = ir_before(module, offset);
    offset->operands[1] = IR_EMIT(&builder, IR_SEXT, IR_I64, 0, index->operands[0]);
    offset->operands[1]->flags =
        IR_NO_WRAP | (index->code == IR_ZEXT ? IR_NOT_NEGATIVE : index->flags);
    return true;
}

/* Afterwards a 32-bit index that stays inside a small object is extended by a sext that says so. */
bool mark_small_indices(struct vector_plan *plan)
{
    bool changed = false;
    IR_EACH_BLOCK (block, plan->module)
        IR_EACH_OP (op, block)
            if (op->code == IR_OFFSET && !plan->variant.large)
                changed |= mark_index(plan->module, op, plan->addresses);
    return changed;
}
