/* Names, sizes and initial values of variables. */
#include "compiler/front/common/variables.h"

#include "compiler/front/common/llvm.h"
#include "compiler/front/common/mangling.h"

enum { LARGEST_INITIAL_VALUE = 1 << 30 };

/* A variable's initial bytes, which grow only as far as the last one that is not zero. */
struct initial_value {
    struct variable_table *table;
    struct ir_variable variable;
    uint8_t *bytes;
    size_t size, capacity;
};

/* Clang puts its function before a name, as in "kernel.tile", and passes put marks after it, as in
 * "table.sroa.0.i". A name that is taken gets a number. */
const char *source_name(struct arena *arena, LLVMValueRef value)
{
    char *name = arena_string(arena, name_of(value));
    if (starts_with(name, "__heddle"))
        return name;
    if (LLVMIsAAllocaInst(value)) {
        name[strcspn(name, ".")] = '\0';
        return *name ? name : "temporary";
    }
    char *dot;
    while ((dot = strrchr(name, '.')) && dot[1] >= '0' && dot[1] <= '9')
        *dot = '\0';
    if (dot || !*name)
        return dot ? dot + 1 : "constant";
    const char *whole = readable_name(arena, name), *function_end = NULL;
    for (const char *next = whole; (next = strstr(next, ")::")); next++)
        function_end = next;
    return function_end ? function_end + strlen(")::") : whole;
}

static struct ir_variable describe_variable(struct front *front, LLVMValueRef value)
{
    struct arena *arena = front->job->arena;
    bool global = LLVMIsAGlobalVariable(value);
    LLVMTypeRef type = global ? LLVMGlobalGetValueType(value) : LLVMGetAllocatedType(value);
    struct ir_variable variable = {
        .name = source_name(arena, value),
        .space = space_of(value),
        .size = LLVMABISizeOfType(front->layout, type),
        .alignment = LLVMGetAlignment(value) ?: LLVMABIAlignmentOfType(front->layout, type),
    };
    if (!global) {
        variable.size *= LLVMConstIntGetZExtValue(LLVMGetOperand(value, 0));
    } else if (variable.space != IR_LOCAL) {
        variable.space = variable.space == IR_GLOBAL ? IR_GLOBAL : IR_CONSTANT_SPACE;
        variable.symbol = arena_string(arena, name_of(value));
        variable.host_name =
            node_text(front, node_operand(function_metadata(front, value, HOST_NAME), 0));
    }
    return variable;
}

uint32_t variable_index(struct variable_table *table, LLVMValueRef value)
{
    struct front *front = table->front;
    uint32_t *index = map_get(&table->indices, value);
    if (index)
        return *index;
    index = arena_copy(front->scratch, &table->variables->count, sizeof(*index));
    map_set(front->scratch, &table->indices, value, index);
    struct ir_variable variable = describe_variable(front, value);
    LIST_PUSH(front->job->arena, *table->variables, variable);
    if (variable.symbol)
        LIST_PUSH(front->scratch, table->unread, value);
    return *index;
}

uint64_t constant_word(struct front *front, LLVMValueRef constant, unsigned index)
{
    unsigned bits = LLVMSizeOfTypeInBits(front->layout, LLVMTypeOf(constant));
    constant = LLVMConstBitCast(constant, LLVMIntTypeInContext(front->context, bits));
    if (bits > 64) {
        constant = LLVMBuildLShr(front->builder, constant,
                                 LLVMConstInt(LLVMTypeOf(constant), 64UL * index, false), "");
        constant = LLVMConstTrunc(constant, LLVMInt64TypeInContext(front->context));
    }
    return LLVMConstIntGetZExtValue(constant);
}

struct index_step follow_index(struct front *front, LLVMValueRef address, unsigned operand,
                               LLVMTypeRef *type)
{
    if (*type && is_kind(*type, LLVMStructTypeKind)) {
        unsigned field = LLVMConstIntGetZExtValue(LLVMGetOperand(address, operand));
        uint64_t offset = LLVMOffsetOfElement(front->layout, *type, field);
        *type = LLVMStructGetTypeAtIndex(*type, field);
        return (struct index_step){.offset = offset};
    }
    *type = *type ? LLVMGetElementType(*type) : LLVMGetGEPSourceElementType(address);
    return (struct index_step){.stride = LLVMABISizeOfType(front->layout, *type)};
}

static _Noreturn void refuse(struct initial_value *initial, const char *problem)
{
    fail(initial->table->front, BUILD_FAILED, "the initial value of '%s' %s",
         initial->variable.name, problem);
}

static void put_bytes(struct initial_value *initial, uint64_t offset, const void *bytes,
                      size_t size)
{
    if (offset + size > LARGEST_INITIAL_VALUE)
        refuse(initial, "is larger than 1 GiB");
    if (!initial->bytes || offset + size > initial->capacity) {
        initial->capacity = 2 * (offset + size);
        uint8_t *grown = arena_array(initial->table->front->scratch, initial->capacity, 1);
        initial->bytes = initial->bytes ? memcpy(grown, initial->bytes, initial->size) : grown;
    }
    memcpy(initial->bytes + offset, bytes, size);
    initial->size = offset + size;
}

/* The variable that a constant address lies in, or NULL. Its offset is added to `addend`. */
static LLVMValueRef follow_address(struct initial_value *initial, LLVMValueRef address,
                                   int64_t *addend)
{
    if (LLVMIsAGlobalVariable(address))
        return address;
    if (LLVMIsAConstantInt(address))
        *addend += LLVMConstIntGetSExtValue(address);
    if (LLVMIsAConstantInt(address) || LLVMIsNull(address) || LLVMIsAFunction(address))
        return NULL;
    LLVMOpcode code = LLVMIsAConstantExpr(address) ? LLVMGetConstOpcode(address) : 0;
    if (code != LLVMGetElementPtr && code != LLVMAddrSpaceCast && code != LLVMPtrToInt &&
        code != LLVMIntToPtr)
        refuse(initial, "is not a constant or an address");
    LLVMTypeRef type = NULL;
    for (int i = 1; i < LLVMGetNumOperands(address); i++) {
        LLVMValueRef index = LLVMIsAConstantInt(LLVMGetOperand(address, i));
        if (!index)
            refuse(initial, "is not a constant or an address");
        struct index_step step = follow_index(initial->table->front, address, i, &type);
        *addend += step.offset + step.stride * LLVMConstIntGetSExtValue(index);
    }
    return follow_address(initial, LLVMGetOperand(address, 0), addend);
}

static void put_address(struct initial_value *initial, uint64_t offset, LLVMValueRef address)
{
    struct ir_relocation relocation = {.offset = offset};
    LLVMValueRef target = follow_address(initial, address, &relocation.addend);
    if (!target) {
        put_bytes(initial, offset, &relocation.addend, sizeof(relocation.addend));
        return;
    }
    relocation.target = variable_index(initial->table, target);
    LIST_PUSH(initial->table->front->job->arena, initial->variable.relocations, relocation);
}

static void put_constant(struct initial_value *initial, uint64_t offset, LLVMValueRef constant)
{
    struct front *front = initial->table->front;
    LLVMTypeRef type = LLVMTypeOf(constant);
    if (LLVMIsNull(constant) || LLVMIsUndef(constant))
        return;
    if (LLVMIsAConstantDataSequential(constant)) {
        size_t size;
        const char *bytes = LLVMGetRawDataValues(constant, &size);
        put_bytes(initial, offset, bytes, size);
    } else if (is_kind(type, LLVMStructTypeKind)) {
        for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
            put_constant(initial, offset + LLVMOffsetOfElement(front->layout, type, i),
                         LLVMGetAggregateElement(constant, i));
    } else if (is_kind(type, LLVMArrayTypeKind) || is_kind(type, LLVMVectorTypeKind)) {
        uint64_t stride = LLVMABISizeOfType(front->layout, LLVMGetElementType(type));
        LLVMValueRef element;
        for (unsigned i = 0; (element = LLVMGetAggregateElement(constant, i)); i++)
            put_constant(initial, offset + i * stride, element);
    } else if (LLVMIsAConstantInt(constant) || LLVMIsAConstantFP(constant)) {
        uint64_t size = LLVMStoreSizeOfType(front->layout, type), word;
        for (uint64_t done = 0; done < size; done += sizeof(word)) {
            word = constant_word(front, constant, done / sizeof(word));
            put_bytes(initial, offset + done, &word,
                      size - done < sizeof(word) ? size - done : sizeof(word));
        }
    } else {
        put_address(initial, offset, constant);
    }
}

void read_initial_values(struct variable_table *table)
{
    while (table->unread.count) {
        LLVMValueRef global = table->unread.items[--table->unread.count];
        uint32_t index = variable_index(table, global);
        struct initial_value initial = {.table = table, .variable = table->variables->items[index]};
        if (LLVMIsDeclaration(global))
            fail(table->front, BUILD_FAILED, "the variable '%s' is not defined", name_of(global));
        put_constant(&initial, 0, LLVMGetInitializer(global));
        initial.variable.initial = (struct bytes){
            arena_copy(table->front->job->arena, initial.bytes, initial.size), initial.size};
        table->variables->items[index] = initial.variable;
    }
}
