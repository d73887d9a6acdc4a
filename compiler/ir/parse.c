/* Parses SIMT IR's text in one pass. Whatever may be named before it is defined is noted as a
 * reference and filled in at the end. The result is safe to print and to validate. */
#include "compiler/ir/builder.h"
#include "compiler/ir/scanner.h"
#include "compiler/ir/text.h"

#include <string.h>

enum { NAME_LIMIT = 1 << 26, OPCODE_SLOTS = 512 };
#define UNNAMED UINT32_MAX

enum reference_kind { TO_OP, TO_BLOCK, TO_LOCATION };

struct reference {
    enum reference_kind kind;
    uint32_t number, line;
    void *slot; /* the pointer to set */
};

/* An operand, or a predecessor, while its list is still being read. */
struct pending {
    struct ir_op *constant;
    uint32_t number;
};

/* Ops by a key, hashed with open addressing. */
struct op_table {
    struct op_slot {
        uint64_t key;
        struct ir_op *op;
    } *slots;
    size_t count, capacity;
};

struct parser {
    struct scanner scanner;
    struct ir_module *module;
    struct ir_block *block; /* NULL before the first */
    LIST(struct reference) references;
    LIST(struct pending) pending;
    struct op_table named, constants[IR_PTR + 1];
    uint32_t id_limit;              /* above every name */
    uint16_t opcodes[OPCODE_SLOTS]; /* by the hash of the text, the opcode plus 1 */
};

static struct op_slot *find_slot(const struct op_table *table, uint64_t key)
{
    size_t i = key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - __builtin_ctzl(table->capacity));
    while (table->slots[i].op && table->slots[i].key != key)
        i = (i + 1) & (table->capacity - 1);
    return &table->slots[i];
}

/* Where the key's op is, or belongs. */
static struct ir_op **table_place(struct arena *arena, struct op_table *table, uint64_t key)
{
    if (2 * table->count >= table->capacity) {
        struct op_table old = *table;
        table->capacity = old.capacity ? 4 * old.capacity : 64;
        table->slots = ARENA_NEW(arena, struct op_slot, table->capacity);
        for (size_t i = 0; i < old.capacity; i++)
            if (old.slots[i].op)
                *find_slot(table, old.slots[i].key) = old.slots[i];
    }
    struct op_slot *slot = find_slot(table, key);
    table->count += !slot->op;
    slot->key = key;
    return &slot->op;
}

static uint16_t *opcode_place(struct parser *parser, struct bytes word)
{
    unsigned hash = 0;
    for (size_t i = 0; i < word.size; i++)
        hash = hash * 31 + ((const unsigned char *)word.data)[i];
    for (;; hash++) {
        uint16_t *slot = &parser->opcodes[hash % OPCODE_SLOTS];
        if (!*slot || is_word(word, ir_op_infos[*slot - 1].text))
            return slot;
    }
}

static void refer(struct parser *parser, enum reference_kind kind, uint32_t number, void *slot)
{
    LIST_PUSH(parser->scanner.arena, parser->references,
              (struct reference){kind, number, parser->scanner.line, slot});
}

static void parse_property(struct scanner *scanner, const struct ir_property *property, void *field)
{
    if (property->kind != PROPERTY_FLAG)
        scan_expect(scanner, '=');
    switch (property->kind) {
    case PROPERTY_TEXT:
        *(const char **)field = scan_quoted(scanner).data;
        break;
    case PROPERTY_BYTES:
        *(struct bytes *)field = scan_quoted(scanner);
        break;
    case PROPERTY_FLAG:
        *(bool *)field = true;
        break;
    case PROPERTY_WORD:
        if (!scan_any_word(scanner, property->words, field))
            scan_fail(scanner, "no such %s", property->key);
        break;
    case PROPERTY_32:
        *(uint32_t *)field = scan_below(scanner, UINT64_C(1) << 32);
        break;
    case PROPERTY_64:
        *(uint64_t *)field = scan_integer(scanner);
        break;
    case PROPERTY_SIZES:
        for (unsigned i = 0; i < 3; i++) {
            if (i)
                scan_expect(scanner, ',');
            ((uint32_t *)field)[i] = scan_below(scanner, UINT64_C(1) << 32);
        }
        break;
    }
}

static void parse_record(struct scanner *scanner, const struct ir_property *properties,
                         void *record)
{
    for (const struct ir_property *property = properties; property->key; property++)
        if (property->kind == PROPERTY_TEXT)
            *(const char **)((char *)record + property->offset) = "";
    while (scan_peek(scanner) != '\n') {
        const struct ir_property *property = properties;
        while (property->key && !scan_word(scanner, property->key))
            property++;
        if (!property->key)
            scan_fail(scanner, "no such property");
        parse_property(scanner, property, (char *)record + property->offset);
    }
}

static void parse_signature(struct scanner *scanner, struct ir_signature *signature)
{
    parse_record(scanner, ir_signature_properties, signature);
    while (scan_next_line(scanner) && scan_word(scanner, "parameter")) {
        struct ir_parameter parameter = {0};
        parse_record(scanner, ir_parameter_properties, &parameter);
        LIST_PUSH(scanner->arena, signature->parameters, parameter);
    }
}

static void parse_variables(struct scanner *scanner, ir_variables *variables)
{
    while (scan_next_line(scanner) && scan_word(scanner, "variable")) {
        struct ir_variable variable = {0};
        parse_record(scanner, ir_variable_properties, &variable);
        while (scan_next_line(scanner) && scan_word(scanner, "relocation")) {
            struct ir_relocation relocation = {0};
            parse_record(scanner, ir_relocation_properties, &relocation);
            LIST_PUSH(scanner->arena, variable.relocations, relocation);
        }
        LIST_PUSH(scanner->arena, *variables, variable);
    }
}

static uint32_t parse_block_number(struct scanner *scanner)
{
    uint32_t number;
    if (!scan_numbered(scanner, "b", NAME_LIMIT, &number))
        scan_fail(scanner, "expected a block");
    return number;
}

static void parse_block_after(struct parser *parser, const char *word, struct ir_block **slot)
{
    if (scan_word(&parser->scanner, word))
        refer(parser, TO_BLOCK, parse_block_number(&parser->scanner), slot);
}

static void parse_predecessors(struct parser *parser, struct ir_block *block)
{
    struct scanner *scanner = &parser->scanner;
    parser->pending.count = 0;
    do
        LIST_PUSH(scanner->arena, parser->pending,
                  (struct pending){.number = parse_block_number(scanner)});
    while (scan_mark(scanner, ','));
    block->predecessors.count = block->predecessors.capacity = parser->pending.count;
    block->predecessors.items = ARENA_NEW(scanner->arena, struct ir_block *, parser->pending.count);
    for (unsigned i = 0; i < parser->pending.count; i++)
        refer(parser, TO_BLOCK, parser->pending.items[i].number, &block->predecessors.items[i]);
}

static void parse_block_header(struct parser *parser, uint32_t number)
{
    struct ir_module *module = parser->module;
    struct ir_block *block = parser->block ? ir_new_block(module) : module->blocks.items[0];
    if (number != block->id)
        scan_fail(&parser->scanner, "expected b%u: blocks are numbered in order", block->id);
    parser->block = block;
    scan_expect(&parser->scanner, ':');
    if (scan_word(&parser->scanner, "from"))
        parse_predecessors(parser, block);
    parse_block_after(parser, "dominator", &block->dominator);
    parse_block_after(parser, "loop", &block->loop);
    parse_block_after(parser, "outer", &block->outer);
    parse_block_after(parser, "latch", &block->latch);
}

static uint64_t parse_immediate(struct scanner *scanner, enum ir_opcode code)
{
    if (!scan_mark(scanner, '('))
        return 0;
    struct ir_immediate_form form = ir_immediate_form(code);
    uint64_t immediate = 0;
    for (unsigned i = 0; i < form.field_count; i++) {
        bool is_last = i + 1 == form.field_count;
        unsigned named;
        if (scan_any_word(scanner, form.fields[i], &named))
            immediate |= (uint64_t)named << 8 * i;
        else
            immediate |= (is_last ? scan_integer(scanner) : scan_below(scanner, 256)) << 8 * i;
        scan_expect(scanner, is_last ? ')' : ',');
    }
    return immediate;
}

static void parse_modifiers(struct scanner *scanner, struct ir_op *op)
{
    uint32_t value;
    if (!ir_fixed_type(ir_op_infos[op->code].signature[0], &op->type)) {
        if (!scan_any_word(scanner, &ir_type_words, &value))
            scan_fail(scanner, "expected the type of %s", ir_op_infos[op->code].text);
        op->type = value;
    }
    op->components = scan_numbered(scanner, "x", 256, &value) ? value : 1;
    if (scan_any_word(scanner, &ir_space_words, &value))
        op->space = value;
    while (scan_any_word(scanner, &ir_flag_words, &value) ||
           scan_numbered(scanner, "flag", 16, &value))
        op->flags |= 1 << value;
}

static struct ir_op *shared_constant(struct parser *parser, enum ir_type type, uint64_t bits)
{
    struct ir_op **place = table_place(parser->scanner.arena, &parser->constants[type], bits);
    if (!*place) {
        *place = ir_constant(parser->module, type, bits);
        (*place)->id = UNNAMED;
    }
    return *place;
}

static struct pending parse_operand(struct parser *parser, const struct ir_op *user)
{
    struct scanner *scanner = &parser->scanner;
    uint32_t number;
    if (scan_numbered(scanner, "%", NAME_LIMIT, &number))
        return (struct pending){.number = number};
    if (scan_word(scanner, "true"))
        return (struct pending){.constant = shared_constant(parser, IR_I1, 1)};
    if (scan_word(scanner, "false"))
        return (struct pending){.constant = shared_constant(parser, IR_I1, 0)};
    unsigned type = user->type;
    scan_any_word(scanner, &ir_type_words, &type);
    if (type == IR_VOID)
        scan_fail(scanner, "expected a value, or a constant after its type");
    return (struct pending){.constant =
                                shared_constant(parser, type, scan_constant(scanner, type))};
}

static void parse_operands(struct parser *parser, struct ir_op *op)
{
    struct scanner *scanner = &parser->scanner;
    char next = scan_peek(scanner);
    if (next == '\n' || next == '@' || is_word(scan_peek_word(scanner), "to"))
        return;
    parser->pending.count = 0;
    do
        LIST_PUSH(scanner->arena, parser->pending, parse_operand(parser, op));
    while (scan_mark(scanner, ','));
    op->operand_count = parser->pending.count;
    op->operands = ARENA_NEW(scanner->arena, struct ir_op *, op->operand_count);
    for (unsigned i = 0; i < op->operand_count; i++) {
        op->operands[i] = parser->pending.items[i].constant;
        if (!op->operands[i])
            refer(parser, TO_OP, parser->pending.items[i].number, &op->operands[i]);
    }
}

static enum ir_opcode parse_opcode(struct parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    struct bytes word = scan_peek_word(scanner);
    uint16_t found = *opcode_place(parser, word);
    if (!found)
        scan_fail(scanner, "no op is called '%.*s'", word.size < 40 ? (int)word.size : 40,
                  (const char *)word.data);
    if (found - 1 == IR_CONSTANT)
        scan_fail(scanner, "a constant is written where it is used");
    scanner->next += word.size;
    return found - 1;
}

static void name_op(struct parser *parser, struct ir_op *op)
{
    struct ir_op **place = table_place(parser->scanner.arena, &parser->named, op->id);
    if (*place)
        scan_fail(&parser->scanner, "%%%u is defined twice", op->id);
    *place = op;
    if (op->id >= parser->id_limit)
        parser->id_limit = op->id + 1;
}

static void parse_op(struct parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    if (!parser->block)
        scan_fail(scanner, "expected b0");
    uint32_t id = UNNAMED, location;
    if (scan_numbered(scanner, "%", NAME_LIMIT, &id))
        scan_expect(scanner, '=');
    enum ir_opcode code = parse_opcode(parser);
    struct ir_builder builder = ir_at_end(parser->module, parser->block);
    struct ir_op *op = ir_emit(&builder, code, IR_VOID, parse_immediate(scanner, code), 0, NULL);
    op->id = id;
    if (id != UNNAMED)
        name_op(parser, op);
    parse_modifiers(scanner, op);
    parse_operands(parser, op);
    if (ir_effect_of(op) == EFFECT_CONTROL) {
        parse_block_after(parser, "to", &parser->block->successors[0]);
        parse_block_after(parser, "else", &parser->block->successors[1]);
    }
    if (scan_numbered(scanner, "@", NAME_LIMIT, &location))
        refer(parser, TO_LOCATION, location, &op->location);
}

static void parse_source_line(struct scanner *scanner, struct ir_module *module)
{
    struct ir_line *line = ARENA_NEW(scanner->arena, struct ir_line, 1);
    line->id = module->lines.count;
    if (scan_integer(scanner) != line->id)
        scan_fail(scanner, "expected line %u: lines are numbered in order", line->id);
    line->file = scan_quoted(scanner).data;
    scan_expect(scanner, ':');
    line->number = scan_below(scanner, UINT64_C(1) << 32);
    line->text = scan_quoted(scanner).data;
    LIST_PUSH(scanner->arena, module->lines, line);
}

static void parse_location(struct scanner *scanner, struct ir_module *module, uint32_t number)
{
    struct ir_location *location = ARENA_NEW(scanner->arena, struct ir_location, 1);
    location->id = module->locations.count;
    if (number != location->id)
        scan_fail(scanner, "expected @%u: locations are numbered in order", location->id);
    scan_expect(scanner, '=');
    location->function = scan_quoted(scanner).data;
    if (scan_word(scanner, "line"))
        location->line = module->lines.items[scan_below(scanner, module->lines.count)];
    if (scan_word(scanner, "from")) {
        scan_expect(scanner, '@');
        location->caller = module->locations.items[scan_below(scanner, location->id)];
    }
    if (scan_word(scanner, "scope"))
        location->scope = scan_below(scanner, module->declarations.count);
    LIST_PUSH(scanner->arena, module->locations, location);
}

static void resolve(struct parser *parser, const struct reference *reference)
{
    struct scanner *scanner = &parser->scanner;
    const struct ir_module *module = parser->module;
    uint32_t number = reference->number;
    scanner->line = reference->line;
    switch (reference->kind) {
    case TO_OP:
        *(struct ir_op **)reference->slot = *table_place(scanner->arena, &parser->named, number);
        if (!*(struct ir_op **)reference->slot)
            scan_fail(scanner, "%%%u is not defined", number);
        break;
    case TO_BLOCK:
        if (number >= module->blocks.count)
            scan_fail(scanner, "b%u is not defined", number);
        *(struct ir_block **)reference->slot = module->blocks.items[number];
        break;
    case TO_LOCATION:
        if (number >= module->locations.count)
            scan_fail(scanner, "@%u is not defined", number);
        *(const struct ir_location **)reference->slot = module->locations.items[number];
        break;
    }
}

/* Ops without a name take the ids that the names leave free. */
static void number_unnamed_ops(struct parser *parser)
{
    struct ir_module *module = parser->module;
    uint32_t next = 0;
    IR_EACH_BLOCK (block, module)
        IR_EACH_OP (op, block)
            if (op->id == UNNAMED) {
                while (next < parser->id_limit && find_slot(&parser->named, next)->op)
                    next++;
                op->id = next++;
            }
    module->op_count = next > parser->id_limit ? next : parser->id_limit;
}

static void parse_module(struct parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    struct ir_module *module = parser->module;
    if (!scan_next_line(scanner) || !scan_word(scanner, "kernel"))
        scan_fail(scanner, "expected 'kernel'");
    parse_signature(scanner, &module->signature);
    parse_variables(scanner, &module->variables);
    while (scan_next_line(scanner) && scan_word(scanner, "declaration")) {
        struct ir_declaration declaration = {0};
        parse_record(scanner, ir_declaration_properties, &declaration);
        LIST_PUSH(scanner->arena, module->declarations, declaration);
    }
    if (scan_word(scanner, "layout"))
        parse_record(scanner, ir_layout_properties, module);
    while (scan_next_line(scanner)) {
        uint32_t number;
        if (scan_numbered(scanner, "b", NAME_LIMIT, &number))
            parse_block_header(parser, number);
        else if (scan_numbered(scanner, "@", NAME_LIMIT, &number))
            parse_location(scanner, module, number);
        else if (scan_word(scanner, "line"))
            parse_source_line(scanner, module);
        else
            parse_op(parser);
        scan_line_end(scanner);
    }
    LIST_EACH (reference, parser->references)
        resolve(parser, reference);
    number_unnamed_ops(parser);
}

static void start_scanning(struct scanner *scanner, struct arena *arena, struct bytes text)
{
    scanner->arena = arena;
    scanner->next = text.size ? text.data : "";
    scanner->end = scanner->next + text.size;
}

struct ir_module *ir_parse(struct arena *arena, struct bytes text, const char **error)
{
    struct parser *parser = ARENA_NEW(arena, struct parser, 1);
    parser->module = ir_new_module(arena);
    start_scanning(&parser->scanner, arena, text);
    for (unsigned code = 0; code < ir_opcode_count; code++) {
        const char *name = ir_op_infos[code].text;
        *opcode_place(parser, (struct bytes){name, strlen(name)}) = code + 1;
    }
    if (setjmp(parser->scanner.failed)) {
        *error = parser->scanner.error;
        return NULL;
    }
    parse_module(parser);
    return parser->module;
}

static struct ir_interface *parse_interface(struct scanner *scanner)
{
    struct ir_interface *interface = ARENA_NEW(scanner->arena, struct ir_interface, 1);
    while (scan_next_line(scanner) && scan_word(scanner, "kernel")) {
        struct ir_signature signature = {0};
        parse_signature(scanner, &signature);
        LIST_PUSH(scanner->arena, interface->kernels, signature);
    }
    parse_variables(scanner, &interface->variables);
    if (scan_next_line(scanner))
        scan_fail(scanner, "expected kernels, then variables, and nothing else");
    const char *fault = ir_validate_variables(scanner->arena, &interface->variables);
    if (fault)
        scan_fail(scanner, "%s", fault);
    return interface;
}

struct ir_interface *ir_parse_interface(struct arena *arena, struct bytes text, const char **error)
{
    struct scanner *scanner = ARENA_NEW(arena, struct scanner, 1);
    start_scanning(scanner, arena, text);
    if (setjmp(scanner->failed)) {
        *error = scanner->error;
        return NULL;
    }
    return parse_interface(scanner);
}
