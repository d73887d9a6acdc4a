/* The part of the Itanium C++ mangling that OpenCL C's built-ins use. */
#include "compiler/front/common/mangling.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST_TYPE = 8, LONGEST_WHOLE_NAME = 240, LONGEST_NAME = 2000 };

struct reader {
    struct arena *arena;
    const char *next;
    LIST(struct mangled_type) seen; /* what S_, S0_ and so on stand for */
};

static bool skip(struct reader *reader, const char *text)
{
    bool found = strncmp(reader->next, text, strlen(text)) == 0;
    reader->next += found ? strlen(text) : 0;
    return found;
}

static size_t read_number(struct reader *reader, int radix)
{
    return strtoul(reader->next, (char **)&reader->next, radix);
}

static const char *take(struct reader *reader, size_t length)
{
    if (length == 0 || strnlen(reader->next, length) < length)
        return NULL;
    char *text = memcpy(arena_array(reader->arena, length + 1, 1), reader->next, length);
    reader->next += length;
    return text;
}

static const char *read_identifier(struct reader *reader)
{
    return take(reader, read_number(reader, 10));
}

static bool read_type(struct reader *reader, struct mangled_type *type, unsigned depth);

static bool read_qualified(struct reader *reader, struct mangled_type *type, unsigned depth)
{
    enum ir_space space = IR_PRIVATE;
    if (skip(reader, "U3AS") && *reader->next)
        space = *reader->next++ - '0';
    reader->next += strspn(reader->next, "rVK");
    bool read = read_type(reader, type, depth);
    type->space = space;
    return read;
}

/* These are the types that a later substitution can stand for. */
static bool read_compound(struct reader *reader, struct mangled_type *type, unsigned depth)
{
    if (skip(reader, "P")) {
        bool read = read_type(reader, type, depth) && !type->pointer;
        type->pointer = true;
        return read;
    }
    if (skip(reader, "U7_Atomic"))
        return read_type(reader, type, depth);
    if (skip(reader, "Dv")) {
        size_t components = read_number(reader, 10);
        bool read = skip(reader, "_") && read_type(reader, type, depth);
        type->components = components;
        return read;
    }
    if (strchr("UrVK", *reader->next))
        return read_qualified(reader, type, depth);
    *type = (struct mangled_type){.element = read_identifier(reader), .components = 1};
    return type->element;
}

static bool read_type(struct reader *reader, struct mangled_type *type, unsigned depth)
{
    if (!*reader->next || depth > DEEPEST_TYPE)
        return false;
    if (skip(reader, "S")) {
        size_t index = *reader->next == '_' ? 0 : read_number(reader, 36) + 1;
        if (!skip(reader, "_") || !reader->seen.count)
            return false;
        /* Clang counts the private space as a qualifier, although it writes nothing for it. */
        *type = reader->seen.items[index < reader->seen.count ? index : reader->seen.count - 1];
        return true;
    }
    bool half = strncmp(reader->next, "Dh", 2) == 0;
    if (half || strchr("vbcahstijlmfd", *reader->next)) {
        *type = (struct mangled_type){.element = take(reader, half ? 2 : 1), .components = 1};
        return true;
    }
    if (!read_compound(reader, type, depth + 1))
        return false;
    LIST_PUSH(reader->arena, reader->seen, *type);
    return true;
}

const char *base_name(struct arena *arena, const char *symbol)
{
    struct reader reader = {.arena = arena, .next = symbol};
    const char *base = skip(&reader, "_Z") ? read_identifier(&reader) : NULL;
    return base ? base : symbol;
}

/* The C++ library's. */
char *demangle_in_library(const char *symbol, char *buffer, size_t *length,
                          int *status) __asm__("__cxa_demangle");

static void cut_parameters(char *text)
{
    char *end = text + strlen(text);
    for (int depth = 0; end > text && (depth || end[-1] == ')');)
        if (depth += (end[-1] == ')') - (end[-1] == '('), end--, !depth)
            break;
    *end = '\0';
}

/* Empties the outermost brackets of templates and of parameters. */
static void cut_arguments(char *text)
{
    char *end = text;
    for (int depth = 0; *text; text++) {
        depth -= depth && (*text == '>' || *text == ')');
        if (!depth)
            *end++ = *text;
        depth += *text == '<' || *text == '(';
    }
    *end = '\0';
}

const char *readable_name(struct arena *arena, const char *symbol)
{
    /* A kernel may be named by a type, and gives no result. */
    static const char *const starts[] = {"typeinfo name for ", "void "};
    char *whole = strncmp(symbol, "_Z", 2) ? NULL : demangle_in_library(symbol, NULL, NULL, NULL);
    if (!whole)
        return symbol;
    cut_parameters(whole);
    if (strlen(whole) > LONGEST_WHOLE_NAME)
        cut_arguments(whole);
    char text[LONGEST_NAME];
    const char *name = whole;
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        name += strncmp(name, starts[i], strlen(starts[i])) ? 0 : strlen(starts[i]);
    snprintf(text, sizeof(text), "%s", name);
    free(whole);
    return arena_string(arena, text);
}

bool demangle(struct arena *arena, const char *symbol, struct mangled_name *name)
{
    struct reader reader = {.arena = arena, .next = symbol};
    *name = (struct mangled_name){.base = skip(&reader, "_Z") ? read_identifier(&reader) : NULL};
    if (!name->base)
        return false;
    if (strcmp(reader.next, "v") == 0)
        return true;
    while (*reader.next && *reader.next != '.') {
        struct mangled_type type = {0};
        if (!read_type(&reader, &type, 0))
            return false;
        LIST_PUSH(arena, name->parameters, type);
    }
    return true;
}
