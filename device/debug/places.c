/* Reads places, and finds them in a module. */
#include "device/debug/places.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { LARGEST_FILE = 64 << 20, MOST_COMPARED = 200 };

struct place place_in_file(struct arena *arena, const char *file, uint32_t line)
{
    struct place place = {arena_string(arena, file), .line = line};
    struct stat facts;
    if (stat(file, &facts) || !S_ISREG(facts.st_mode) || facts.st_size > LARGEST_FILE)
        return place;
    char *text = arena_array(arena, facts.st_size + 1, 1);
    FILE *in = fopen(file, "re");
    if (!in)
        return place;
    text[fread(text, 1, facts.st_size, in)] = '\0';
    fclose(in);
    text += strncmp(text, "\xef\xbb\xbf", 3) ? 0 : 3;
    while (*text) {
        LIST_PUSH(arena, place.texts, text);
        char *end = text + strcspn(text, "\r\n");
        text = end + (strncmp(end, "\r\n", 2) ? *end != '\0' : 2);
        *end = '\0';
    }
    return place;
}

static bool ends_place(const char *text)
{
    return !*text || strchr(": \t", *text);
}

struct place read_place(struct inquiry *inquiry, struct arena *arena, const char **text)
{
    const char *start = *text + strspn(*text, " \t"), *condition = strstr(start, " if");
    for (const char *next = start; next; next = strchr(next, ':') ? strchr(next, ':') + 1 : NULL) {
        char *end;
        uint64_t line = isdigit(*next) ? strtoull(next, &end, 10) : 0;
        if (!line || line > UINT32_MAX || !ends_place(end) || (condition && next > condition))
            continue;
        *text = end;
        return next == start
                   ? (struct place){.line = line}
                   : place_in_file(arena, PHRASE(inquiry, "%.*s", (int)(next - 1 - start), start),
                                   line);
    }
    int length = (int)strcspn(start, " \t");
    if (!length || isdigit(*start) || memchr(start, '.', length))
        turn_down(inquiry, "expected FILE:LINE, LINE or the name of a function");
    *text = start + length;
    return (struct place){.function = arena_format(arena, "%.*s", length, start)};
}

static bool ends_with_path(const char *path, const char *end)
{
    size_t length = strlen(path), end_length = strlen(end);
    return length >= end_length && !strcmp(path + length - end_length, end) &&
           (length == end_length || path[length - end_length - 1] == '/');
}

bool has_texts_at(const struct ir_module *module, uint32_t first, const struct place *place)
{
    uint32_t count = place->texts.count;
    if (count > module->lines.count - first)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        const struct ir_line *line = module->lines.items[first + i];
        if (strcmp(line->file, module->lines.items[first]->file) != 0 ||
            strncmp(line->text, place->texts.items[i], MOST_COMPARED) != 0)
            return false;
    }
    return count;
}

const struct ir_line *find_file(const struct ir_module *module, const struct place *place)
{
    for (uint32_t i = 0; i < module->lines.count; i++)
        if (has_texts_at(module, i, place))
            return module->lines.items[i];
    LIST_EACH (line, module->lines)
        if (ends_with_path((*line)->file, place->file) ||
            ends_with_path(place->file, (*line)->file))
            return *line;
    return NULL;
}

bool is_line_note(const struct ir_op *op)
{
    return op->code == IR_NOTE && op->immediate == IR_NOTE_LINE && op->location &&
           op->location->scope && op->operands[1]->immediate == op->location->scope;
}

bool begins_call(const struct ir_op *note)
{
    return !note->operands[0]->immediate;
}

bool is_first_of_line(const struct ir_op *note)
{
    for (const struct ir_op *op = note->previous; op && !begins_call(note); op = op->previous) {
        if (!is_line_note(op) || op->location->caller != note->location->caller)
            continue;
        if (op->location->line == note->location->line)
            return false;
        if (begins_call(op))
            break;
    }
    return true;
}

static const struct ir_line *line_of_kernel(const struct ir_module *module)
{
    for (uint32_t id = 0; id < module->op_count; id++)
        if (is_line_note(module->ops[id]))
            return module->ops[id]->location->line;
    return NULL;
}

static const struct ir_line *named_line(const struct ir_module *module, const struct place *place)
{
    const struct ir_line *first = place->file ? find_file(module, place) : line_of_kernel(module);
    if (first && has_texts_at(module, first->id, place))
        return place->line <= place->texts.count ? module->lines.items[first->id + place->line - 1]
                                                 : NULL;
    LIST_EACH (line, module->lines)
        if (first && (*line)->number == place->line && !strcmp((*line)->file, first->file))
            return *line;
    return NULL;
}

static const struct ir_line *line_with_code(const struct symbols *symbols,
                                            const struct ir_line *named)
{
    const struct ir_line *best = NULL;
    for (uint32_t id = 0; named && id < symbols->module->op_count; id++) {
        const struct ir_op *op = symbols->module->ops[id];
        const struct ir_location *at = op->location;
        if (is_line_note(op) && at->line->number >= named->number &&
            function_at(symbols, at)->line <= named->number &&
            !strcmp(at->line->file, named->file) && (!best || at->line->number < best->number))
            best = at->line;
    }
    return best;
}

static bool names_function(const struct ir_module *module, const struct ir_op *note,
                           const char *name)
{
    const char *function = note->location->function;
    size_t length = strlen(name);
    return (!strncmp(function, name, length) && (!function[length] || function[length] == '<')) ||
           (!note->location->caller && !strcmp(module->signature.name, name));
}

note_list notes_of_place(struct arena *arena, const struct symbols *symbols,
                         const struct place *place)
{
    const struct ir_module *module = symbols->module;
    const struct ir_line *line =
        place->function ? NULL : line_with_code(symbols, named_line(module, place));
    note_list notes = {0};
    for (uint32_t id = 0; id < module->op_count; id++) {
        const struct ir_op *op = module->ops[id];
        if (is_line_note(op) &&
            (place->function
                 ? begins_call(op) && names_function(module, op, place->function)
                 : line && op->location->line->number == line->number &&
                       !strcmp(op->location->line->file, line->file) && is_first_of_line(op)))
            LIST_PUSH(arena, notes, op);
    }
    return notes;
}

const struct ir_line *line_of_place(struct arena *arena, const struct symbols *symbols,
                                    const struct place *place)
{
    if (!place->function)
        return named_line(symbols->module, place);
    note_list notes = notes_of_place(arena, symbols, place);
    return notes.count ? notes.items[0]->location->line : NULL;
}
