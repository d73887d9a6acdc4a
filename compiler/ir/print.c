/* Prints SIMT IR. It copes with a module that is not well formed, to help in finding out why. */
#include "compiler/ir/spelling.h"
#include "compiler/ir/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_COMMENT = 90, LARGEST_DECIMAL = 1 << 24 };

static void print_quoted(FILE *out, struct bytes bytes, bool is_text)
{
    static const char digits[] = "0123456789abcdef";
    const unsigned char *data = bytes.data;
    putc('"', out);
    for (size_t i = 0; i < bytes.size; i++) {
        unsigned char byte = data[i];
        if (byte < ' ' || byte == '"' || byte == '\\' || byte == 127 || (byte > 127 && !is_text))
            fwrite((char[]){'\\', digits[byte >> 4], digits[byte & 15]}, 1, 3, out);
        else
            putc(byte, out);
    }
    putc('"', out);
}

static void print_text(FILE *out, const char *text)
{
    print_quoted(out, (struct bytes){text, text ? strlen(text) : 0}, true);
}

static void print_word(FILE *out, const struct ir_words *words, uint64_t value)
{
    const char *name = ir_word(words, value);
    if (name)
        fputs(name, out);
    else
        fprintf(out, "%" PRId64, (int64_t)value);
}

static bool is_default(const struct ir_property *property, const void *field)
{
    const uint32_t *words = field;
    switch (property->kind) {
    case PROPERTY_TEXT:
        return !*(const char *const *)field || !**(const char *const *)field;
    case PROPERTY_BYTES:
        return !((const struct bytes *)field)->size;
    case PROPERTY_FLAG:
        return !*(const bool *)field;
    case PROPERTY_WORD:
        return false;
    case PROPERTY_32:
        return !words[0];
    case PROPERTY_64:
        return !*(const uint64_t *)field;
    case PROPERTY_SIZES:
        return !(words[0] | words[1] | words[2]);
    }
    return false;
}

static void print_property(FILE *out, const struct ir_property *property, const void *field)
{
    const uint32_t *words = field;
    fprintf(out, property->kind == PROPERTY_FLAG ? " %s" : " %s=", property->key);
    switch (property->kind) {
    case PROPERTY_TEXT:
        print_text(out, *(const char *const *)field);
        break;
    case PROPERTY_BYTES:
        print_quoted(out, *(const struct bytes *)field, false);
        break;
    case PROPERTY_FLAG:
        break;
    case PROPERTY_WORD:
    case PROPERTY_32:
        print_word(out, property->words, words[0]);
        break;
    case PROPERTY_64:
        print_word(out, NULL, *(const uint64_t *)field);
        break;
    case PROPERTY_SIZES:
        fprintf(out, "%u,%u,%u", words[0], words[1], words[2]);
        break;
    }
}

static void print_record(FILE *out, const char *title, const struct ir_property *properties,
                         const void *record)
{
    fputs(title, out);
    for (const struct ir_property *property = properties; property->key; property++) {
        const void *field = (const char *)record + property->offset;
        if (!is_default(property, field))
            print_property(out, property, field);
    }
    putc('\n', out);
}

static void print_signature(FILE *out, const struct ir_signature *signature)
{
    print_record(out, "kernel", ir_signature_properties, signature);
    LIST_EACH (parameter, signature->parameters)
        print_record(out, "    parameter", ir_parameter_properties, parameter);
}

static void print_variables(FILE *out, const ir_variables *variables)
{
    LIST_EACH (variable, *variables) {
        print_record(out, "variable", ir_variable_properties, variable);
        LIST_EACH (relocation, variable->relocations)
            print_record(out, "    relocation", ir_relocation_properties, relocation);
    }
}

/* In decimal, with the fewest digits that give the same bits; unusual values as their bits. */
static void print_float(FILE *out, enum ir_type type, uint64_t bits)
{
    union {
        uint64_t bits;
        float single;
        double whole;
    } value = {bits};
    bool is_zero = !(bits << (65 - ir_bits(type)));
    if (!is_zero && !(type == IR_F32 ? isnormal(value.single) : isnormal(value.whole))) {
        fprintf(out, "0x%" PRIx64, bits);
        return;
    }
    char text[32];
    locale_t previous = ir_use_plain_locale();
    for (int digits = 6; digits <= 17; digits++) {
        snprintf(text, sizeof(text), "%.*g", digits, type == IR_F32 ? value.single : value.whole);
        if (type == IR_F32 ? strtof(text, NULL) == value.single : strtod(text, NULL) == value.whole)
            break;
    }
    uselocale(previous);
    fprintf(out, "%s%s", text, strpbrk(text, ".e") ? "" : ".0");
}

static void print_constant(FILE *out, const struct ir_op *op)
{
    int64_t value = ir_sign_extend(op->type, op->immediate);
    if (op->type == IR_I1)
        fputs(value ? "true" : "false", out);
    else if (ir_is_float(op->type))
        print_float(out, op->type, op->immediate);
    else if (value > -LARGEST_DECIMAL && value < LARGEST_DECIMAL)
        fprintf(out, "%" PRId64, value);
    else
        fprintf(out, "0x%" PRIx64, op->immediate);
}

static void print_operand(FILE *out, const struct ir_op *user, const struct ir_op *operand)
{
    if (!operand) {
        fputs("(none)", out);
    } else if (operand->code != IR_CONSTANT) {
        fprintf(out, "%%%u", operand->id);
    } else {
        if (operand->type != user->type && operand->type != IR_I1) {
            print_word(out, &ir_type_words, operand->type);
            putc(' ', out);
        }
        print_constant(out, operand);
    }
}

static void print_immediate(FILE *out, const struct ir_op *op)
{
    struct ir_immediate_form form = ir_immediate_form(op->code);
    if (!op->immediate && !form.shows_zero)
        return;
    for (unsigned i = 0; i < form.field_count; i++) {
        uint64_t rest = op->immediate >> 8 * i;
        fputs(i ? ", " : "(", out);
        print_word(out, form.fields[i], i + 1 < form.field_count ? rest & 255 : rest);
    }
    putc(')', out);
}

/* The type, the number of components, the space and the flags, where they say something. */
static void print_modifiers(FILE *out, const struct ir_op *op)
{
    enum ir_type fixed;
    if (!ir_fixed_type(ir_op_infos[op->code].signature[0], &fixed) || fixed != op->type) {
        putc(' ', out);
        print_word(out, &ir_type_words, op->type);
    }
    if (op->components != 1)
        fprintf(out, " x%u", op->components);
    if (ir_is_access(op) || op->space) {
        putc(' ', out);
        print_word(out, &ir_space_words, op->space);
    }
    for (unsigned bit = 0; op->flags >> bit; bit++)
        if (op->flags >> bit & 1) {
            const char *name = ir_word(&ir_flag_words, bit);
            if (name)
                fprintf(out, " %s", name);
            else
                fprintf(out, " flag%u", bit);
        }
}

void ir_print_op(FILE *out, const struct ir_op *op)
{
    if (op->type != IR_VOID || ir_is_stall_point(op))
        fprintf(out, "%%%u = ", op->id);
    fputs(ir_op_infos[op->code].text, out);
    print_immediate(out, op);
    print_modifiers(out, op);
    for (unsigned i = 0; i < op->operand_count; i++) {
        fputs(i ? ", " : " ", out);
        print_operand(out, op, op->operands[i]);
    }
    if (ir_effect_of(op) == EFFECT_CONTROL && op->block)
        for (unsigned i = 0; i < 2; i++)
            if (op->block->successors[i])
                fprintf(out, "%s b%u", i ? " else" : " to", op->block->successors[i]->id);
    if (op->location)
        fprintf(out, " @%u", op->location->id);
}

/* The start of the text, cut between characters. */
static void print_comment(FILE *out, const char *text)
{
    text = text ? text + strspn(text, " \t") : "";
    for (size_t i = 0; text[i] && text[i] != '\n' && text[i] != '\r'; i++) {
        if (i >= LONGEST_COMMENT && ((text[i] & 0xc0) != 0x80 || i > LONGEST_COMMENT + 3))
            break;
        putc(text[i], out);
    }
}

static const char *name_behind(const struct ir_module *module, const struct ir_op *op)
{
    if (op->code == IR_PARAMETER && op->immediate < module->signature.parameters.count)
        return module->signature.parameters.items[op->immediate].name;
    if (op->code == IR_VARIABLE && op->immediate < module->variables.count)
        return module->variables.items[op->immediate].name;
    return NULL;
}

static void print_block_header(FILE *out, const struct ir_block *block)
{
    fprintf(out, "\nb%u:%s", block->id, block->predecessors.count ? " from" : "");
    for (unsigned i = 0; i < block->predecessors.count; i++)
        fprintf(out, "%s b%u", i ? "," : "", block->predecessors.items[i]->id);
    if (block->dominator)
        fprintf(out, " dominator b%u", block->dominator->id);
    if (block->loop)
        fprintf(out, " loop b%u", block->loop->id);
    if (block->outer)
        fprintf(out, " outer b%u", block->outer->id);
    if (block->latch)
        fprintf(out, " latch b%u", block->latch->id);
    putc('\n', out);
}

static void print_block(FILE *out, const struct ir_module *module, const struct ir_block *block)
{
    const struct ir_line *shown = NULL;
    print_block_header(out, block);
    IR_EACH_OP (op, block) {
        if (op->code == IR_CONSTANT)
            continue;
        if (op->location && op->location->line && op->location->line != shown) {
            shown = op->location->line;
            fprintf(out, "  ; %u: ", shown->number);
            print_comment(out, shown->text);
            putc('\n', out);
        }
        fputs("    ", out);
        ir_print_op(out, op);
        const char *name = name_behind(module, op);
        if (name && *name) {
            fputs("  ; ", out);
            print_comment(out, name);
        }
        putc('\n', out);
    }
}

static void print_sources(FILE *out, const struct ir_module *module)
{
    if (module->lines.count)
        putc('\n', out);
    LIST_EACH (line, module->lines) {
        fprintf(out, "line %u ", (*line)->id);
        print_text(out, (*line)->file);
        fprintf(out, ":%u ", (*line)->number);
        print_text(out, (*line)->text);
        putc('\n', out);
    }
    LIST_EACH (location, module->locations) {
        fprintf(out, "@%u = ", (*location)->id);
        print_text(out, (*location)->function);
        if ((*location)->line)
            fprintf(out, " line %u", (*location)->line->id);
        if ((*location)->caller)
            fprintf(out, " from @%u", (*location)->caller->id);
        if ((*location)->scope)
            fprintf(out, " scope %u", (*location)->scope);
        putc('\n', out);
    }
}

void ir_print(FILE *out, const struct ir_module *module)
{
    flockfile(out);
    print_signature(out, &module->signature);
    print_variables(out, &module->variables);
    LIST_EACH (declaration, module->declarations)
        print_record(out, "declaration", ir_declaration_properties, declaration);
    if (module->width || module->local_bytes || module->private_bytes)
        print_record(out, "layout", ir_layout_properties, module);
    LIST_EACH (block, module->blocks)
        print_block(out, module, *block);
    print_sources(out, module);
    funlockfile(out);
}

void ir_print_interface(FILE *out, const struct ir_interface *interface)
{
    flockfile(out);
    LIST_EACH (signature, interface->kernels)
        print_signature(out, signature);
    print_variables(out, &interface->variables);
    funlockfile(out);
}
