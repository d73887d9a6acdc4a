/* Links declarations, lays out the record of a work-item's variables, and looks names up. */
#include "device/debug/symbols.h"

#include "compiler/ir/spelling.h"

#include <inttypes.h>
#include <string.h>

#define NUMBER(its_kind, its_name, its_size) {IR_##its_kind##_TYPE, its_name, .size = (its_size)}
static const struct symbol numbers[] = {
    NUMBER(SIGNED, "char", 1),   NUMBER(SIGNED, "short", 2),   NUMBER(SIGNED, "int", 4),
    NUMBER(SIGNED, "long", 8),   NUMBER(UNSIGNED, "uchar", 1), NUMBER(UNSIGNED, "ushort", 2),
    NUMBER(UNSIGNED, "uint", 4), NUMBER(UNSIGNED, "ulong", 8), NUMBER(UNSIGNED, "size_t", 8),
    NUMBER(FLOAT, "half", 2),    NUMBER(FLOAT, "float", 4),    NUMBER(FLOAT, "double", 8),
    NUMBER(BOOL, "bool", 1),     NUMBER(VOID, "void", 0),
};

static void lay_out_record(struct symbols *symbols, struct arena *arena)
{
    const struct ir_module *module = symbols->module;
    uint32_t *sizes = ARENA_NEW(arena, uint32_t, module->declarations.count + 1);
    for (uint32_t id = 0; id < module->op_count; id++) {
        const struct ir_op *op = module->ops[id];
        if (op->code != IR_NOTE ||
            (op->immediate != IR_NOTE_PLACE && op->immediate != IR_NOTE_VALUE))
            continue;
        uint64_t end = op->immediate == IR_NOTE_PLACE
                           ? sizeof(uint64_t)
                           : op->operands[1]->immediate + op->operands[2]->immediate;
        uint32_t *size = &sizes[op->operands[0]->immediate];
        *size = end > *size ? end : *size;
    }
    for (uint32_t i = 0; i < module->declarations.count; i++) {
        struct symbol *symbol = &symbols->items[i];
        if (!is_variable(symbol))
            continue;
        uint64_t whole = symbol->type->size <= MOST_VALUE_BYTES ? symbol->type->size : 0;
        symbol->place = symbols->record_bytes;
        symbols->record_bytes += 1 + (sizes[i] > whole ? sizes[i] : whole);
    }
}

void read_symbols(struct symbols *symbols, struct arena *arena, const struct ir_module *module)
{
    struct symbol *items = ARENA_NEW(arena, struct symbol, module->declarations.count + 1);
    *symbols = (struct symbols){module, items,
                                .depths = ARENA_NEW(arena, uint32_t, module->locations.count + 1)};
    items[0].name = "void";
    for (uint32_t i = module->declarations.count; i-- > 1;) {
        const struct ir_declaration *given = &module->declarations.items[i];
        struct symbol *parent = &items[given->parent];
        items[i] = (struct symbol){given->kind,    given->name,         given->size,
                                   given->number,  &items[given->type], parent,
                                   items[i].first, parent->first,       .line = given->line};
        parent->first = &items[i];
    }
    /* An alias that is met among the members of its own type is read before that has a size. */
    for (uint32_t i = 1; i < module->declarations.count; i++)
        items[i].size = without_aliases(&items[i])->size;
    LIST_EACH (each, module->locations) {
        uint32_t depth = (*each)->caller ? symbols->depths[(*each)->caller->id] + 1 : 0;
        symbols->depths[(*each)->id] = depth;
        symbols->most_depth = depth > symbols->most_depth ? depth : symbols->most_depth;
    }
    lay_out_record(symbols, arena);
}

const struct symbol *function_at(const struct symbols *symbols, const struct ir_location *location)
{
    const struct symbol *scope = &symbols->items[location->scope];
    while (scope->parent && scope->parent->parent)
        scope = scope->parent;
    return scope;
}

static bool is_declared_by(const struct symbol *symbol, const struct ir_location *location)
{
    return is_variable(symbol) && *symbol->name &&
           (symbol->kind == IR_ARGUMENT_NAME || !symbol->parent->parent ||
            symbol->line <= location->line->number);
}

const struct symbol *find_name(const struct symbols *symbols, const struct ir_location *location,
                               const char *name)
{
    for (const struct symbol *scope = &symbols->items[location->scope]; scope;
         scope = scope->parent)
        EACH_CHILD (child, scope)
            if (is_declared_by(child, location) && !strcmp(child->name, name))
                return child;
    for (uint32_t i = 0; i < symbols->module->declarations.count; i++)
        if (symbols->items[i].kind == IR_ENUMERATOR && !strcmp(symbols->items[i].name, name))
            return &symbols->items[i];
    return NULL;
}

const struct symbol *next_variable(const struct symbols *symbols,
                                   const struct ir_location *location, const struct symbol *last)
{
    for (const struct symbol *scope = last ? last->parent : &symbols->items[location->scope]; scope;
         scope = scope->parent, last = NULL)
        for (const struct symbol *child = last ? last->next : scope->first; child;
             child = child->next)
            if (is_variable(child) && find_name(symbols, location, child->name) == child)
                return child;
    return NULL;
}

const struct symbol *find_type(const struct symbols *symbols, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (!strcmp(numbers[i].name, name))
            return &numbers[i];
    for (uint32_t i = 0; symbols && i < symbols->module->declarations.count; i++)
        if (symbols->items[i].kind <= IR_ALIAS && !strcmp(symbols->items[i].name, name))
            return &symbols->items[i];
    return NULL;
}

const struct symbol *number_type(enum ir_declaration_kind kind, uint64_t size)
{
    const struct symbol *type = numbers;
    while (type->kind != IR_VOID_TYPE && (type->kind != kind || type->size != size))
        type++;
    return type;
}

const char *type_name(struct arena *arena, const struct symbol *type)
{
    const char *lengths = "";
    for (; type->kind == IR_ARRAY_TYPE; type = type->type)
        lengths = arena_format(arena, "%s[%" PRIu64 "]", lengths, type->number);
    if (*lengths)
        return arena_format(arena, "%s%s", type_name(arena, type), lengths);
    switch (type->kind) {
    case IR_POINTER_TYPE:
    case IR_REFERENCE_TYPE: {
        const char *space = type->number < IR_GENERIC ? ir_word(&ir_space_words, type->number) : "";
        return arena_format(arena, "%s%s%s %c", space, *space ? " " : "",
                            type_name(arena, type->type),
                            type->kind == IR_POINTER_TYPE ? '*' : '&');
    }
    case IR_VECTOR_TYPE:
        return arena_format(arena, "%s%" PRIu64, type_name(arena, type->type), type->number);
    case IR_STRUCT_TYPE:
    case IR_ENUM_TYPE:
        return arena_format(arena, "%s %s",
                            type->kind == IR_ENUM_TYPE ? "enum"
                            : type->number             ? "union"
                                                       : "struct",
                            *type->name ? type->name : "{...}");
    default:
        return *type->name ? type->name : type_name(arena, type->type);
    }
}
