/* Fuzzes printf's reader of formats. The bytes after the format's end give the arguments' shapes.
 * A call must have the same length whatever room it is given. */
#include "compiler/ir/ir.h"
#include "device/engines/print.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ARGUMENTS = 8, ARGUMENT_WORDS = 1 + IR_MAX_COMPONENTS, MOST_DIGITS = 4 };

/* Any element of 8 bytes may be taken for a string, so each is one. Smaller ones are small, since
 * any may be taken for a width. */
static uint64_t *add_argument(uint64_t *next, uint8_t choice)
{
    struct ir_print_argument shape = {1 << choice % 4, choice / 4 % IR_MAX_COMPONENTS + 1};
    memcpy(next++, &shape, sizeof(shape));
    for (size_t i = 0; i < round_up(shape.size * shape.count, 8) / 8; i++)
        *next++ = shape.size == 8 ? (uintptr_t)"text" : (uint64_t)(int8_t)(choice * 37);
    return next;
}

/* The C library takes a long time over a wide field. */
static bool has_wide_field(const char *format)
{
    for (; *format; format++)
        if (strspn(format, "0123456789") > MOST_DIGITS && strtoul(format, NULL, 10) < 1 << 24)
            return true;
    return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint64_t arguments[MOST_ARGUMENTS * ARGUMENT_WORDS + 1] = {0}, *next = arguments;
    char *format = strndup((const char *)data, size), tight[7], roomy[256];
    for (size_t first = strlen(format) + 1, i = first; i < size && i < first + MOST_ARGUMENTS; i++)
        next = add_argument(next, data[i]);
    if (!has_wide_field(format) && format_print(tight, sizeof(tight), format, arguments) !=
                                       format_print(roomy, sizeof(roomy), format, arguments))
        abort();
    free(format);
    return 0;
}
