/* Taking vectors and aggregates apart and putting them together. With constant indices this makes
 * no op at all. */
#include "compiler/front/import/importer.h"

static void copy_parts(struct ir_op **to, struct ir_op *const *from, unsigned count)
{
    memcpy(to, from, count * sizeof(*to));
}

static struct ir_op *choose_at(struct importer *importer, struct ir_op *index, unsigned position,
                               struct ir_op *if_there, struct ir_op *otherwise)
{
    if (ir_wrap(index->type, position) != position)
        return otherwise;
    if (index->code == IR_CONSTANT)
        return index->immediate == position ? if_there : otherwise;
    return choose(importer, compare_to(importer, IR_EQUAL, index, position), if_there, otherwise);
}

static void extract_element(struct importer *importer, struct value element, struct value vector,
                            struct ir_op *index)
{
    copy_parts(element.parts, vector.parts, element.count);
    for (unsigned i = element.count; i < vector.count; i++) {
        struct ir_op **part = &element.parts[i % element.count];
        *part = choose_at(importer, index, i / element.count, vector.parts[i], *part);
    }
}

static void insert_element(struct importer *importer, struct value result, struct value vector,
                           struct value element, struct ir_op *index)
{
    for (unsigned i = 0; i < result.count; i++)
        result.parts[i] = choose_at(importer, index, i / element.count,
                                    element.parts[i % element.count], vector.parts[i]);
}

static void shuffle(struct importer *importer, struct value result, LLVMValueRef source)
{
    struct value first = operand_of(importer, source, 0), second = operand_of(importer, source, 1);
    unsigned words = result.count / LLVMGetNumMaskElements(source);
    for (unsigned i = 0; i < result.count; i++) {
        int element = LLVMGetMaskValue(source, i / words);
        unsigned part = element * words + i % words;
        result.parts[i] = element < 0          ? unused_part(importer, result.types[i].type)
                          : part < first.count ? first.parts[part]
                                               : second.parts[part - first.count];
    }
}

/* Where the field that an extractvalue or insertvalue names starts among the aggregate's parts. */
static unsigned field_start(struct importer *importer, LLVMValueRef source)
{
    LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(source, 0));
    unsigned start = 0;
    for (unsigned level = 0; level < LLVMGetNumIndices(source); level++) {
        unsigned index = LLVMGetIndices(source)[level];
        for (unsigned i = 0; i < index; i++)
            start += count_parts(importer, element_type(type, i));
        type = element_type(type, index);
    }
    return start;
}

struct value import_rearrangement(struct importer *importer, LLVMValueRef source, LLVMOpcode code)
{
    struct value result = new_value(importer, LLVMTypeOf(source));
    struct value whole = operand_of(importer, source, 0);
    if (code == LLVMShuffleVector) {
        shuffle(importer, result, source);
    } else if (code == LLVMExtractElement) {
        extract_element(importer, result, whole, scalar_operand(importer, source, 1));
    } else if (code == LLVMInsertElement) {
        insert_element(importer, result, whole, operand_of(importer, source, 1),
                       scalar_operand(importer, source, 2));
    } else if (code == LLVMExtractValue) {
        copy_parts(result.parts, whole.parts + field_start(importer, source), result.count);
    } else {
        struct value field = operand_of(importer, source, 1);
        copy_parts(result.parts, whole.parts, result.count);
        copy_parts(result.parts + field_start(importer, source), field.parts, field.count);
    }
    return result;
}
