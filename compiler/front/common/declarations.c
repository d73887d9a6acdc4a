/* Reads debug information. LLVM's C API has no getter for most fields, so those that are nodes are
 * taken by their place among the operands, and those that are numbers from the node's text. */
#include "compiler/front/common/declarations.h"

#include "compiler/front/common/llvm.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>

enum { SCOPE = 1, NAME = 2, BASE_TYPE = 5, ELEMENTS = 6 }; /* of a type or a scope */
enum { VARIABLE_SCOPE, VARIABLE_NAME, VARIABLE_TYPE = 3 };

/* DWARF's. */
enum tag {
    TAG_ARRAY = 0x01,
    TAG_CLASS = 0x02,
    TAG_ENUMERATION = 0x04,
    TAG_BLOCK = 0x0b,
    TAG_MEMBER = 0x0d,
    TAG_POINTER = 0x0f,
    TAG_REFERENCE = 0x10,
    TAG_STRUCT = 0x13,
    TAG_TYPEDEF = 0x16,
    TAG_UNION = 0x17,
    TAG_BASE_CLASS = 0x1c,
    TAG_NUMBER = 0x24,
    TAG_FUNCTION = 0x2e,
    TAG_VARIABLE = 0x34,
    TAG_MOVING_REFERENCE = 0x42,
};

static LLVMMetadataRef metadata_at(LLVMValueRef node, unsigned index)
{
    LLVMValueRef operand = node_operand(node, index);
    return operand ? LLVMValueAsMetadata(operand) : NULL;
}

/* What follows the key in the node's text; "" if it lacks the key. */
static const char *field_of(struct front *front, LLVMValueRef node, const char *key)
{
    char *text = LLVMPrintValueToString(node), field[32] = "";
    const char *found = strstr(text, key);
    if (found)
        snprintf(field, sizeof(field), "%s", found + strlen(key));
    LLVMDisposeMessage(text);
    return arena_string(front->scratch, field);
}

static uint64_t number_of(struct front *front, LLVMValueRef node, const char *key)
{
    return strtoull(field_of(front, node, key), NULL, 10);
}

static uint32_t add(struct front *front, struct ir_declaration declaration)
{
    declaration.name = declaration.name ?: "";
    LIST_PUSH(front->job->arena, front->declarations, declaration);
    return front->declarations.count - 1;
}

static void add_members(struct front *front, LLVMValueRef node, uint32_t owner)
{
    LLVMValueRef list = node_operand(node, ELEMENTS), each;
    for (unsigned i = 0; (each = node_operand(list, i)); i++) {
        LLVMMetadataRef member = LLVMValueAsMetadata(each);
        enum tag tag = LLVMGetDINodeTag(member);
        if (LLVMGetMetadataKind(member) == LLVMDIEnumeratorMetadataKind)
            add(front,
                (struct ir_declaration){IR_ENUMERATOR, node_text(front, node_operand(each, 0)),
                                        owner, owner, .number = number_of(front, each, "value: ")});
        else if ((tag == TAG_MEMBER || tag == TAG_BASE_CLASS) &&
                 !(LLVMDITypeGetFlags(member) & (LLVMDIFlagStaticMember | LLVMDIFlagBitField)))
            add(front,
                (struct ir_declaration){IR_MEMBER, node_text(front, node_operand(each, NAME)),
                                        owner, declaration_of(front, metadata_at(each, BASE_TYPE)),
                                        .number = LLVMDITypeGetOffsetInBits(member) / 8});
    }
}

static uint64_t length_of(LLVMValueRef range)
{
    LLVMValueRef count = node_operand(range, 0);
    return count && LLVMIsAConstantInt(count) && LLVMConstIntGetSExtValue(count) > 0
               ? LLVMConstIntGetZExtValue(count)
               : 0;
}

/* An array of several dimensions becomes an array of arrays. */
static void read_array(struct front *front, LLVMValueRef node, struct ir_declaration *array)
{
    LLVMValueRef ranges = node_operand(node, ELEMENTS);
    bool is_vector = LLVMDITypeGetFlags(LLVMValueAsMetadata(node)) & LLVMDIFlagVector;
    array->kind = is_vector ? IR_VECTOR_TYPE : IR_ARRAY_TYPE;
    array->number = length_of(node_operand(ranges, 0));
    for (unsigned i = ranges ? LLVMGetMDNodeNumOperands(ranges) : 0; i-- > 1;) {
        uint64_t length = length_of(node_operand(ranges, i));
        array->type = add(front, (struct ir_declaration){
                                     IR_ARRAY_TYPE, .type = array->type, .number = length,
                                     .size = length * front->declarations.items[array->type].size});
    }
}

static enum ir_declaration_kind kind_of_number(const char *encoding)
{
    return starts_with(encoding, "float")     ? IR_FLOAT_TYPE
           : starts_with(encoding, "boolean") ? IR_BOOL_TYPE
           : starts_with(encoding, "signed")  ? IR_SIGNED_TYPE
                                              : IR_UNSIGNED_TYPE;
}

static void read_type(struct front *front, LLVMValueRef node, uint32_t place)
{
    LLVMMetadataRef metadata = LLVMValueAsMetadata(node);
    enum tag tag = LLVMGetDINodeTag(metadata);
    /* Its members may point back at it. */
    struct ir_declaration type = front->declarations.items[place] =
        (struct ir_declaration){IR_ALIAS, node_text(front, node_operand(node, NAME)),
                                .size = LLVMDITypeGetSizeInBits(metadata) / 8};
    type.type = declaration_of(front, metadata_at(node, BASE_TYPE));
    switch (tag) {
    case TAG_NUMBER:
        type.kind = kind_of_number(field_of(front, node, "DW_ATE_"));
        break;
    case TAG_POINTER:
    case TAG_REFERENCE:
    case TAG_MOVING_REFERENCE:
        type.kind = tag == TAG_POINTER ? IR_POINTER_TYPE : IR_REFERENCE_TYPE;
        type.number = number_of(front, node, "dwarfAddressSpace: ");
        type.size = sizeof(uint64_t);
        break;
    case TAG_ARRAY:
        read_array(front, node, &type);
        break;
    case TAG_ENUMERATION:
    case TAG_STRUCT:
    case TAG_CLASS:
    case TAG_UNION:
        type.kind = tag == TAG_ENUMERATION ? IR_ENUM_TYPE : IR_STRUCT_TYPE;
        type.number = tag == TAG_UNION;
        add_members(front, node, place);
        break;
    default: /* a typedef, or a qualifier, which has no name */
        type.size = front->declarations.items[type.type].size;
    }
    front->declarations.items[place] = type;
}

/* A variable in local or constant memory is a global one to LLVM, even inside a function. */
static uint32_t scope_of_variable(struct front *front, LLVMValueRef node)
{
    uint32_t scope = declaration_of(front, metadata_at(node, VARIABLE_SCOPE));
    return front->declarations.items[scope].kind == IR_SCOPE ? scope : 0;
}

static struct ir_declaration read_variable(struct front *front, LLVMValueRef node, bool is_local)
{
    return (struct ir_declaration){
        is_local && number_of(front, node, "arg: ") ? IR_ARGUMENT_NAME : IR_VARIABLE_NAME,
        node_text(front, node_operand(node, VARIABLE_NAME)),
        scope_of_variable(front, node),
        declaration_of(front, metadata_at(node, VARIABLE_TYPE)),
        .line = LLVMDIVariableGetLine(LLVMValueAsMetadata(node)),
    };
}

uint32_t declaration_of(struct front *front, LLVMMetadataRef metadata)
{
    if (!front->declarations.count)
        add(front, (struct ir_declaration){IR_VOID_TYPE, .name = "void"});
    uint32_t place = metadata ? (uintptr_t)map_get(&front->declaration_places, metadata) : 0;
    if (place || !metadata)
        return place;
    LLVMValueRef node = LLVMMetadataAsValue(front->context, metadata);
    LLVMMetadataKind kind = LLVMGetMetadataKind(metadata);
    if (kind == LLVMDILexicalBlockFileMetadataKind)
        return declaration_of(front, metadata_at(node, SCOPE));
    place = add(front, (struct ir_declaration){IR_VOID_TYPE, .name = "void"});
    map_set(front->scratch, &front->declaration_places, metadata, (void *)(uintptr_t)place);

    struct ir_declaration read;
    switch (kind) {
    case LLVMDIBasicTypeMetadataKind:
    case LLVMDIDerivedTypeMetadataKind:
    case LLVMDICompositeTypeMetadataKind:
        read_type(front, node, place);
        return place;
    case LLVMDISubprogramMetadataKind:
        read = (struct ir_declaration){IR_SCOPE, "", .line = LLVMDISubprogramGetLine(metadata)};
        break;
    case LLVMDILexicalBlockMetadataKind:
        read = (struct ir_declaration){IR_SCOPE, "",
                                       .parent = declaration_of(front, metadata_at(node, SCOPE))};
        break;
    case LLVMDILocalVariableMetadataKind:
    case LLVMDIGlobalVariableMetadataKind:
        read = read_variable(front, node, kind == LLVMDILocalVariableMetadataKind);
        break;
    default:
        return place;
    }
    front->declarations.items[place] = read;
    return place;
}
