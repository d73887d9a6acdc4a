/* Turns the text of a kernel argument into bytes, and a buffer back into text. */
#include "compiler/base/arena.h"
#include "icd/launcher/cells.h"
#include "icd/launcher/files.h"
#include "icd/launcher/kernel_file.h"
#include "icd/launcher/table.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MOST_BYTES (UINT64_C(1) << 34)

/* A long double holds every value of every OpenCL scalar type exactly. */
typedef long double number;

static char complaint[512];
#define COMPLAIN(...) (snprintf(complaint, sizeof(complaint), __VA_ARGS__), complaint)

/* The name may end at a star or a colon. Leaves `type` alone if it is not a built-in one. */
static bool find_type(const char *name, struct element_type *type)
{
    static const struct {
        const char *name;
        int family;
        unsigned bytes;
    } scalars[] = {
        {"char", SIGNED, 1},     {"uchar", UNSIGNED, 1},  {"short", SIGNED, 2},
        {"ushort", UNSIGNED, 2}, {"int", SIGNED, 4},      {"uint", UNSIGNED, 4},
        {"long", SIGNED, 8},     {"ulong", UNSIGNED, 8},  {"half", FLOATING, 2},
        {"float", FLOATING, 4},  {"double", FLOATING, 8}, {"flag", SIGNED, 4},
        {"size_t", UNSIGNED, 8},
    };
    if (!strncmp(name, "atomic_", strlen("atomic_")))
        name += strlen("atomic_");
    size_t length = strcspn(name, "0123456789*:");
    unsigned components = isdigit(name[length]) ? strtoul(name + length, NULL, 10) : 1;
    for (size_t i = 0; i < COUNT_OF(scalars) && components >= 1 && components <= 16; i++) {
        if (strlen(scalars[i].name) == length && !strncmp(name, scalars[i].name, length)) {
            *type = (struct element_type){scalars[i].family, scalars[i].bytes, components,
                                          components == 3 ? 4 : components};
            return true;
        }
    }
    return false;
}

static size_t element_bytes(const struct element_type *type)
{
    return type->scalar_bytes * type->slots;
}

/* Counts over components and then elements, passing over the padding of 3-vectors. */
static void *scalar_at(const struct parameter *parameter, size_t index)
{
    const struct element_type *type = &parameter->type;
    size_t slot = index / type->components * type->slots + index % type->components;
    return parameter->bytes + slot * type->scalar_bytes;
}

static size_t scalar_count(const struct parameter *parameter)
{
    return parameter->size / element_bytes(&parameter->type) * parameter->type.components;
}

/* An integer that is too large wraps around. */
static void store(const struct element_type *type, void *place, number value)
{
    if (type->family != FLOATING) {
        uint64_t bits = (__int128)value;
        memcpy(place, &bits, type->scalar_bytes);
    } else if (type->scalar_bytes == sizeof(double)) {
        *(double *)place = value;
    } else if (type->scalar_bytes == sizeof(float)) {
        *(float *)place = value;
    } else {
        *(_Float16 *)place = (double)value;
    }
}

static double load_floating(const struct element_type *type, const void *place)
{
    return type->scalar_bytes == sizeof(double)  ? *(const double *)place
           : type->scalar_bytes == sizeof(float) ? *(const float *)place
                                                 : (double)*(const _Float16 *)place;
}

/* With the fewest digits that read back as the same value. */
static void print_floating(const struct element_type *type, const void *place)
{
    double value = load_floating(type, place);
    char text[32];
    for (int digits = type->scalar_bytes == 2 ? 4 : 6; digits <= 17; digits++) {
        snprintf(text, sizeof(text), "%.*g", digits, value);
        _Alignas(double) unsigned char again[sizeof(double)];
        store(type, again, strtod(text, NULL));
        if (!memcmp(again, place, type->scalar_bytes))
            break;
    }
    fputs(text, stdout);
}

static void print_scalar(const struct element_type *type, const void *place)
{
    uint64_t bits = 0;
    memcpy(&bits, place, type->scalar_bytes);
    unsigned unused = 64 - 8 * type->scalar_bytes;
    if (type->family == FLOATING)
        print_floating(type, place);
    else if (type->family == SIGNED)
        printf("%" PRId64, (int64_t)(bits << unused) >> unused);
    else
        printf("%" PRIu64, bits);
}

void print_buffer(const struct parameter *parameter)
{
    unsigned components = parameter->type.components;
    printf("%s =", parameter->name);
    for (size_t i = 0; i < scalar_count(parameter); i++) {
        putchar(i % components ? ',' : ' ');
        print_scalar(&parameter->type, scalar_at(parameter, i));
    }
    putchar('\n');
}

static bool fits(const struct element_type *type, number value)
{
    if (type->family == FLOATING) {
        _Alignas(double) unsigned char stored[sizeof(double)];
        store(type, stored, value);
        return !isinf(load_floating(type, stored)) || isinf(value);
    }
    number range = ldexpl(1, 8 * type->scalar_bytes);
    number least = type->family == SIGNED ? -range / 2 : 0;
    return value == truncl(value) && value >= least && value < least + range;
}

/* Reads a number that ends the text or is followed by a separator, and moves past both. */
static const char *read_number(const char **text, const char *separators,
                               const struct element_type *type, number *value)
{
    char *end;
    int length = strcspn(*text, separators);
    *value = strtold(*text, &end);
    if (!length || end != *text + length)
        return COMPLAIN("'%.*s' is not a number", length, *text);
    if (!fits(type, *value))
        return COMPLAIN("%.*s does not fit the type", length, *text);
    *text = end + strspn(end, separators);
    return NULL;
}

static const char *read_length(struct parameter *parameter, const char **text)
{
    number length;
    if (read_number(text, ":", &(struct element_type){UNSIGNED, 8, 1, 1}, &length) || length < 1 ||
        length * element_bytes(&parameter->type) > MOST_BYTES)
        return "the length must be a whole number from 1, for at most 16 GiB";
    parameter->size = (size_t)length * element_bytes(&parameter->type);
    return NULL;
}

/* The length, then from `least` to `most` numbers: the first value, and the step. */
static const char *read_series(struct parameter *parameter, const char *text, unsigned least,
                               unsigned most)
{
    const struct element_type *type = &parameter->type;
    const struct element_type step_type = {type->family == FLOATING ? FLOATING : SIGNED, 8, 1, 1};
    number numbers[2] = {0, most == 2};
    const char *wrong = read_length(parameter, &text);
    for (unsigned i = 0; !wrong && (i < least || (i < most && *text)); i++)
        wrong = read_number(&text, ":", i ? &step_type : type, &numbers[i]);
    if (wrong || *text)
        return wrong ? wrong : COMPLAIN("'%s' is left over", text);
    parameter->bytes = allocated(calloc(parameter->size, 1));
    for (size_t i = 0, count = most ? scalar_count(parameter) : 0; i < count; i++)
        store(type, scalar_at(parameter, i), numbers[0] + i * numbers[1]);
    return NULL;
}

/* Gathers numbers of any count into a parameter's bytes. */
struct list {
    struct parameter *parameter;
    size_t count, capacity; /* of scalars, and in bytes */
};

static const char *add_number(const char *word, void *data)
{
    struct list *list = data;
    struct parameter *parameter = list->parameter;
    const struct element_type *type = &parameter->type;
    number value;
    const char *wrong = read_number(&word, "", type, &value);
    if (wrong)
        return wrong;
    if (list->count % type->components == 0) {
        if (parameter->size == list->capacity) {
            list->capacity = 2 * list->capacity + element_bytes(type);
            parameter->bytes = allocated(realloc(parameter->bytes, list->capacity));
        }
        memset(parameter->bytes + parameter->size, 0, element_bytes(type));
        parameter->size += element_bytes(type);
    }
    store(type, scalar_at(parameter, list->count++), value);
    return NULL;
}

static const char *check_count(const struct list *list)
{
    unsigned components = list->parameter->type.components;
    return list->count && list->count % components == 0
               ? NULL
               : COMPLAIN("found %zu numbers, and an element takes %u", list->count, components);
}

/* On the command line, a comma always separates. */
static const char *read_list(struct parameter *parameter, const char *text)
{
    struct list list = {.parameter = parameter};
    struct cells cells = {.rest = text, .separators = ",", .blanks_separate = true};
    const char *wrong = NULL;
    while (!wrong && next_cell(&cells))
        if (*cells.text)
            wrong = add_number(cells.text, &list);
        else if (cells.is_inside_row)
            wrong = "a number is missing before a comma";
    /* It is more likely a scalar in the wrong place than a buffer of one element. */
    if (strchr(parameter->type_name, '*') && list.count + !!wrong == 1 && !*cells.rest)
        return COMPLAIN("it is a buffer, such as zero:%s or fill:1:%s", text, text);
    return wrong ? wrong : check_count(&list);
}

static const char *read_bytes(struct parameter *parameter, const char *path)
{
    const char *fault;
    parameter->bytes = (unsigned char *)read_file(path, &parameter->size, &fault);
    if (!parameter->bytes)
        return fault;
    if (!parameter->size || parameter->size % element_bytes(&parameter->type))
        return COMPLAIN("the file has %zu bytes, and an element takes %zu", parameter->size,
                        element_bytes(&parameter->type));
    return NULL;
}

/* What follows the prefix, or NULL if the text does not start with it. */
static const char *after(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) ? NULL : text + strlen(prefix);
}

static const char *read_text_file(struct parameter *parameter, const char *path)
{
    const char *wrong;
    char *text = read_text(path, &wrong);
    if (!text)
        return wrong;
    struct list list = {.parameter = parameter};
    wrong = read_table(text, (struct table_use){parameter->type.family == FLOATING,
                                                parameter->type.components, add_number, &list});
    free(text);
    return wrong ? wrong : check_count(&list);
}

const char *read_argument(struct parameter *parameter)
{
    const char *text = parameter->text;
    parameter->type = (struct element_type){UNSIGNED, 1, 1, 1};
    if (strchr(text, ':') && find_type(text, &parameter->type))
        text = strchr(text, ':') + 1;
    else
        find_type(parameter->type_name, &parameter->type);

    const char *rest = after(text, "local:");
    if ((parameter->space == CL_KERNEL_ARG_ADDRESS_LOCAL) != (rest != NULL))
        return rest ? "it is not a pointer to local memory" : "local memory is given as local:N";
    if (rest) {
        const char *wrong = read_length(parameter, &rest);
        return !wrong && *rest ? COMPLAIN("'%s' is left over", rest) : wrong;
    }
    if ((rest = after(text, "zero:")))
        return read_series(parameter, rest, 0, 0);
    if ((rest = after(text, "fill:")))
        return read_series(parameter, rest, 1, 1);
    if ((rest = after(text, "count:")))
        return read_series(parameter, rest, 0, 2);
    if ((rest = after(text, "file:")))
        return read_bytes(parameter, rest);
    if ((rest = after(text, "text:")))
        return read_text_file(parameter, rest);
    if (strchr(text, ':'))
        return "a buffer is given as zero:N, fill:N:VALUE, count:N, file:PATH or text:PATH";
    return read_list(parameter, text);
}
