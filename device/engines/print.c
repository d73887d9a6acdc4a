/* Reads printf's conversions, with vectors, and hands each element to the C library. */
#include "device/engines/print.h"

#include "compiler/ir/spelling.h"
#include "device/base/request.h"
#include "device/engines/interpreter/arithmetic.h"

#include <limits.h>
#include <stdlib.h>

enum { MOST_FIELD = 1 << 24, USUAL_CALL = 1024, UNSET = -1 };

struct conversion {
    char flags[6];
    int width, precision; /* the precision may be UNSET */
    unsigned count;       /* of a vector's elements, or 0 for a scalar */
    unsigned size;        /* in bytes, as the length modifier gives it, or 0 */
    char letter;
};

struct formatting {
    const char *format;
    const uint8_t *arguments;
    char *text;
    size_t size, length;
};

struct argument {
    struct ir_print_argument shape;
    const uint8_t *elements;
};

static bool next_argument(struct formatting *formatting, struct argument *argument)
{
    memcpy(&argument->shape, formatting->arguments, sizeof(argument->shape));
    uint32_t size = argument->shape.size, count = argument->shape.count;
    if (!size || size > sizeof(uint64_t) || !count || count > IR_MAX_COMPONENTS)
        return false;
    argument->elements = formatting->arguments + sizeof(argument->shape);
    formatting->arguments = argument->elements + round_up(size * count, 8);
    return true;
}

static uint64_t element(const struct argument *argument, unsigned index)
{
    uint64_t bits = 0;
    memcpy(&bits, argument->elements + index * argument->shape.size, argument->shape.size);
    return bits;
}

static bool skip(struct formatting *formatting, const char *prefix)
{
    bool is_there = strncmp(formatting->format, prefix, strlen(prefix)) == 0;
    formatting->format += is_there ? strlen(prefix) : 0;
    return is_there;
}

/* Digits, or a star that takes an argument. */
static bool read_number(struct formatting *formatting, int *number)
{
    struct argument argument;
    *number = 0;
    if (skip(formatting, "*")) {
        if (!next_argument(formatting, &argument))
            return false;
        *number = (int32_t)element(&argument, 0);
        return *number > -MOST_FIELD && *number < MOST_FIELD;
    }
    for (; *formatting->format >= '0' && *formatting->format <= '9'; formatting->format++)
        if ((*number = *number * 10 + *formatting->format - '0') >= MOST_FIELD)
            return false;
    return true;
}

static bool read_conversion(struct formatting *formatting, struct conversion *conversion)
{
    *conversion = (struct conversion){.precision = UNSET};
    for (; *formatting->format && strchr("-+ #0", *formatting->format); formatting->format++)
        if (!strchr(conversion->flags, *formatting->format))
            conversion->flags[strlen(conversion->flags)] = *formatting->format;
    if (!read_number(formatting, &conversion->width) ||
        (skip(formatting, ".") && !read_number(formatting, &conversion->precision)))
        return false;
    if (skip(formatting, "v")) {
        int count;
        if (!read_number(formatting, &count) || count < 2)
            return false;
        conversion->count = (unsigned)count;
    }
    conversion->size = skip(formatting, "hh")   ? 1
                       : skip(formatting, "hl") ? 4
                       : skip(formatting, "h")  ? 2
                       : skip(formatting, "ll") || skip(formatting, "l") || skip(formatting, "z") ||
                               skip(formatting, "t")
                           ? 8
                           : 0;
    conversion->letter = *formatting->format;
    formatting->format += conversion->letter != '\0';
    return conversion->letter != '\0';
}

static bool append(struct formatting *formatting, const char *format, ...)
{
    size_t room = formatting->length < formatting->size ? formatting->size - formatting->length : 0;
    va_list arguments;
    va_start(arguments, format);
    int length =
        vsnprintf(room ? formatting->text + formatting->length : NULL, room, format, arguments);
    va_end(arguments);
    formatting->length += length > 0 ? (size_t)length : 0;
    return length >= 0;
}

/* A pointer from the kernel may fault, which leaves this file by a jump. So none is followed in our
 * locale, or first by the C library, which has state of its own to put back. */
static bool append_string(struct formatting *formatting, const struct conversion *conversion,
                          const char *format, const char *string)
{
    int precision = conversion->precision;
    if (string)
        precision = (int)strnlen(string, precision < 0 ? INT_MAX : precision);
    return append(formatting, format, conversion->width, precision, string);
}

static bool append_real(struct formatting *formatting, const struct conversion *conversion,
                        const char *format, double value)
{
    locale_t host_locale = ir_use_plain_locale();
    bool is_fine = append(formatting, format, conversion->width, conversion->precision, value);
    uselocale(host_locale);
    return is_fine;
}

/* Without a length modifier a scalar is an int, as in C, and a vector has its own elements. */
static bool append_element(struct formatting *formatting, const struct conversion *conversion,
                           uint64_t bits, unsigned size)
{
    char format[16], letter = conversion->letter;
    int width = conversion->width, precision = conversion->precision;
    bool is_integer = strchr("diouxX", letter) != NULL;
    snprintf(format, sizeof(format), "%%%s*.*%s%c", conversion->flags, is_integer ? "ll" : "",
             letter);
    if (is_integer) {
        unsigned wanted = conversion->size ? conversion->size : conversion->count ? size : 4;
        unsigned spare = 64 - 8 * (wanted < size ? wanted : size);
        bits = strchr("di", letter) ? (uint64_t)((int64_t)(bits << spare) >> spare)
                                    : bits << spare >> spare;
        return append(formatting, format, width, precision, (long long)bits);
    }
    if (strchr("fFeEgGaA", letter))
        return append_real(formatting, conversion, format, to_real(bits, size));
    if (conversion->count)
        return false;
    if (letter == 'c')
        return append(formatting, format, width, UNSET, (int)(unsigned char)bits);
    if (size != sizeof(void *))
        return false;
    if (letter == 's')
        return append_string(formatting, conversion, format, (const char *)bits);
    return letter == 'p' && append(formatting, format, width, precision, (const void *)bits);
}

static bool append_conversion(struct formatting *formatting)
{
    struct conversion conversion;
    struct argument argument;
    if (!read_conversion(formatting, &conversion))
        return false;
    if (conversion.letter == '%')
        return append(formatting, "%%");
    unsigned count = conversion.count ? conversion.count : 1;
    if (!next_argument(formatting, &argument) || argument.shape.count < count)
        return false;
    for (unsigned i = 0; i < count; i++)
        if ((i && !append(formatting, ",")) ||
            !append_element(formatting, &conversion, element(&argument, i), argument.shape.size))
            return false;
    return true;
}

int64_t format_print(char *text, size_t size, const char *format, const void *arguments)
{
    struct formatting formatting = {format, arguments, text, size, 0};
    bool is_fine = true;
    while (is_fine && *formatting.format) {
        int plain = (int)strcspn(formatting.format, "%");
        is_fine = append(&formatting, "%.*s", plain, formatting.format);
        formatting.format += plain;
        if (is_fine && skip(&formatting, "%"))
            is_fine = append_conversion(&formatting);
    }
    return is_fine ? (int64_t)formatting.length : -1;
}

static void write_out(const char *text, size_t length)
{
    fwrite(text, 1, length, stdout);
    fflush(stdout);
}

/* What cannot be kept for later is written at once. */
static void collect(struct printer *printer, const char *text, size_t length)
{
    size_t size = printer->size;
    if (!size)
        return;
    pthread_mutex_lock(&printer->lock);
    if (!printer->text)
        printer->text = malloc(size);
    if (printer->length && printer->length + length > size) {
        write_out(printer->text, printer->length);
        printer->length = 0;
    }
    if (printer->text && length <= size) {
        memcpy(printer->text + printer->length, text, length);
        printer->length += length;
    } else {
        write_out(text, length);
    }
    pthread_mutex_unlock(&printer->lock);
}

/* A call is formatted before the lock is taken, since a bad pointer can cut that short. */
int32_t printer_print(struct printer *printer, const char *format, const void *arguments)
{
    char usual[USUAL_CALL];
    int64_t length = format_print(usual, sizeof(usual), format, arguments);
    if (length < 0)
        return -1;
    if (length < USUAL_CALL) {
        collect(printer, usual, (size_t)length);
        return 0;
    }
    char *text = malloc((size_t)length + 1);
    bool is_whole = text && format_print(text, (size_t)length + 1, format, arguments) == length;
    if (is_whole)
        collect(printer, text, (size_t)length);
    free(text);
    return is_whole ? 0 : -1;
}

void printer_finish(struct printer *printer)
{
    if (printer->length)
        write_out(printer->text, printer->length);
    free(printer->text);
    printer->text = NULL;
    printer->length = 0;
}
