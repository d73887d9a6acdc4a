/* The words of the text form. A new field of a signature, parameter or variable needs a row here,
 * and is then printed and parsed. */
#include "compiler/ir/spelling.h"

#define WORDS(...) {(const char *const[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__}))}

const struct ir_words ir_type_words =
    WORDS("void", "i1", "i8", "i16", "i32", "i64", "f32", "f64", "ptr");
const struct ir_words ir_space_words = WORDS("private", "global", "constant", "local", "generic");
const struct ir_words ir_flag_words =
    WORDS("volatile", "copy", "not_negative", "no_wrap", "built_in", "polls", "working",
          "fails_relaxed", "may_be_padding");

static const struct ir_words parameter_kinds =
    WORDS("scalar", "bytes", "buffer", "local", "image", "sampler");
static const struct ir_words declaration_kinds =
    WORDS("void", "signed", "unsigned", "bool", "enum", "float", "pointer", "reference", "array",
          "vector", "struct", "alias", "member", "enumerator", "scope", "argument", "variable");
static const struct ir_words relations =
    WORDS("never", "eq", "gt", "ge", "lt", "le", "ne", "ordered", "nan", "eq_or_nan", "gt_or_nan",
          "ge_or_nan", "lt_or_nan", "le_or_nan", "ne_or_nan", "always", NULL, "seq", "sgt", "sge",
          "slt", "sle", "sne");
static const struct ir_words combinations =
    WORDS("add", "mul", "min", "max", "umin", "umax", "and", "or", "xor", "load", "store",
          "exchange", "compare_exchange");
static const struct ir_words orders =
    WORDS("relaxed", NULL, "acquire", "release", "acquire_release", "sequential", "no_order");
static const struct ir_words scopes = WORDS("item", "group", "device", "all", "sub_group");

static const char *const function_names[] = {
#define MATH(name, ...) #name,
#include "compiler/ir/math.def"
#undef MATH
};
static const struct ir_words functions = {function_names, COUNT_OF(function_names)};

struct ir_immediate_form ir_immediate_form(enum ir_opcode code)
{
    switch (code) {
    case IR_COMPARE:
        return (struct ir_immediate_form){1, {&relations}, true};
    case IR_MATH:
        return (struct ir_immediate_form){1, {&functions}, true};
    case IR_ATOMIC:
        return (struct ir_immediate_form){3, {&combinations, &orders, &scopes}, true};
    case IR_FENCE:
        return (struct ir_immediate_form){3, {NULL, &orders, &scopes}, true};
    case IR_REDUCE:
        return (struct ir_immediate_form){2, {&combinations, NULL}, true};
    case IR_SCAN:
    case IR_SCAN_EXCLUSIVE:
        return (struct ir_immediate_form){1, {&combinations}, true};
    case IR_PARAMETER:
    case IR_SIZE_OF:
    case IR_VARIABLE:
    case IR_PART:
    case IR_LOCAL_ID ... IR_GLOBAL_OFFSET:
        return (struct ir_immediate_form){1, {NULL}, true};
    default:
        return (struct ir_immediate_form){1, {NULL}, false};
    }
}

bool ir_fixed_type(char letter, enum ir_type *type)
{
    static const char letters[] = {[IR_VOID] = '-', [IR_I1] = 'b',  [IR_I16] = 'h', [IR_I32] = 'w',
                                   [IR_I64] = 'l',  [IR_F32] = 's', [IR_PTR] = 'p'};
    for (unsigned i = 0; i < COUNT_OF(letters); i++)
        if (letters[i] == letter) {
            *type = i;
            return true;
        }
    return false;
}

#define NAMED(owner, field, kind, words) {#field, kind, offsetof(struct owner, field), words}
#define PROPERTY(owner, field, kind) NAMED(owner, field, kind, NULL)

const struct ir_property ir_signature_properties[] = {
    PROPERTY(ir_signature, name, PROPERTY_TEXT),
    PROPERTY(ir_signature, symbol, PROPERTY_TEXT),
    PROPERTY(ir_signature, role, PROPERTY_32),
    PROPERTY(ir_signature, attributes, PROPERTY_TEXT),
    PROPERTY(ir_signature, required_size, PROPERTY_SIZES),
    PROPERTY(ir_signature, required_width, PROPERTY_32),
    PROPERTY(ir_signature, local_bytes, PROPERTY_64),
    PROPERTY(ir_signature, private_bytes, PROPERTY_64),
    PROPERTY(ir_signature, needs_uniform_groups, PROPERTY_FLAG),
    PROPERTY(ir_signature, sees_groups, PROPERTY_FLAG),
    PROPERTY(ir_signature, sees_sub_groups, PROPERTY_FLAG),
    {0},
};

const struct ir_property ir_parameter_properties[] = {
    PROPERTY(ir_parameter, name, PROPERTY_TEXT),
    NAMED(ir_parameter, kind, PROPERTY_WORD, &parameter_kinds),
    NAMED(ir_parameter, space, PROPERTY_WORD, &ir_space_words),
    PROPERTY(ir_parameter, size, PROPERTY_32),
    PROPERTY(ir_parameter, pointers, PROPERTY_64),
    PROPERTY(ir_parameter, type_name, PROPERTY_TEXT),
    PROPERTY(ir_parameter, base_type_name, PROPERTY_TEXT),
    PROPERTY(ir_parameter, qualifiers, PROPERTY_TEXT),
    PROPERTY(ir_parameter, access, PROPERTY_TEXT),
    {0},
};

const struct ir_property ir_variable_properties[] = {
    PROPERTY(ir_variable, name, PROPERTY_TEXT),
    PROPERTY(ir_variable, symbol, PROPERTY_TEXT),
    PROPERTY(ir_variable, host_name, PROPERTY_TEXT),
    NAMED(ir_variable, space, PROPERTY_WORD, &ir_space_words),
    PROPERTY(ir_variable, size, PROPERTY_64),
    PROPERTY(ir_variable, alignment, PROPERTY_32),
    PROPERTY(ir_variable, offset, PROPERTY_64),
    PROPERTY(ir_variable, initial, PROPERTY_BYTES),
    {0},
};

const struct ir_property ir_relocation_properties[] = {
    PROPERTY(ir_relocation, offset, PROPERTY_64),
    PROPERTY(ir_relocation, target, PROPERTY_32),
    PROPERTY(ir_relocation, addend, PROPERTY_64),
    {0},
};

const struct ir_property ir_declaration_properties[] = {
    NAMED(ir_declaration, kind, PROPERTY_WORD, &declaration_kinds),
    PROPERTY(ir_declaration, name, PROPERTY_TEXT),
    PROPERTY(ir_declaration, parent, PROPERTY_32),
    PROPERTY(ir_declaration, type, PROPERTY_32),
    PROPERTY(ir_declaration, line, PROPERTY_32),
    PROPERTY(ir_declaration, size, PROPERTY_64),
    PROPERTY(ir_declaration, number, PROPERTY_64),
    {0},
};

const struct ir_property ir_layout_properties[] = {
    PROPERTY(ir_module, width, PROPERTY_32),
    PROPERTY(ir_module, local_bytes, PROPERTY_64),
    PROPERTY(ir_module, private_bytes, PROPERTY_64),
    PROPERTY(ir_module, alignment, PROPERTY_32),
    {0},
};

locale_t ir_use_plain_locale(void)
{
    /* The C locale is a static object in the C library: nothing is allocated. */
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}
