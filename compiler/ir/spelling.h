/* The words of the text form, as tables that the printer and the parser both read. */
#pragma once

#include "compiler/ir/ir.h"

#include <locale.h>

/* The names of small numbers. A number that has none is written in digits. */
struct ir_words {
    const char *const *names;
    unsigned count;
};

extern const struct ir_words ir_type_words, ir_space_words;
extern const struct ir_words ir_flag_words; /* by the number of the bit */

static inline const char *ir_word(const struct ir_words *words, uint64_t value)
{
    return words && value < words->count ? words->names[value] : NULL;
}

/* An immediate is written in fields of 8 bits from the lowest. The last has all that remains. */
struct ir_immediate_form {
    unsigned field_count;
    const struct ir_words *fields[3];
    bool shows_zero;
};

struct ir_immediate_form ir_immediate_form(enum ir_opcode code);

/* The type that a letter of a signature always stands for. False if it can stand for several. */
bool ir_fixed_type(char letter, enum ir_type *type);

enum ir_property_kind {
    PROPERTY_TEXT,
    PROPERTY_BYTES,
    PROPERTY_FLAG,
    PROPERTY_WORD, /* an enum */
    PROPERTY_32,
    PROPERTY_64,
    PROPERTY_SIZES, /* uint32_t[3] */
};

/* A field of a struct, written as key=value unless it is zero or empty. */
struct ir_property {
    const char *key;
    enum ir_property_kind kind;
    size_t offset;
    const struct ir_words *words;
};

/* Each list ends with a NULL key. */
extern const struct ir_property ir_signature_properties[], ir_parameter_properties[],
    ir_variable_properties[], ir_relocation_properties[], ir_declaration_properties[],
    ir_layout_properties[];

/* Gives this thread the C locale, so that a float has a decimal point. Hand the result to
 * uselocale afterwards. */
locale_t ir_use_plain_locale(void);
