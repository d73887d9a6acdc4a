/* Tells a numeral's decimal mark from those between its thousands. */
#include "icd/launcher/numerals.h"

#include "compiler/base/arena.h"
#include "icd/launcher/launcher.h"

#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define MINUS_SIGN "\u2212"

static const char *after_sign(const char *numeral)
{
    if (strncmp(numeral, MINUS_SIGN, strlen(MINUS_SIGN)) == 0)
        return numeral + strlen(MINUS_SIGN);
    return numeral + (*numeral == '-' || *numeral == '+');
}

/* The length of the mark here if three digits follow it, or 0. */
static size_t thousands_mark(const char *text, char decimal_mark)
{
    static const char *const marks[] = {",", ".", " ", "'", "\u2019", "\u00a0", "\u202f", "\u2009"};
    for (size_t i = 0; *text && *text != decimal_mark && i < COUNT_OF(marks); i++) {
        size_t length = strlen(marks[i]);
        if (strncmp(text, marks[i], length) == 0 && strspn(text + length, DIGITS) == 3)
            return length;
    }
    return 0;
}

/* `plain` has room for the numeral. */
static bool convert(const char *numeral, char decimal_mark, char *plain)
{
    const char *rest = after_sign(numeral);
    char *end = plain, *parsed;
    if (rest != numeral && *numeral != '+')
        *end++ = '-';
    size_t digits = strspn(rest, DIGITS), length;
    bool may_have_thousands = digits >= 1 && digits <= 3 && *rest != '0';
    end = mempcpy(end, rest, digits);
    for (rest += digits; may_have_thousands && (length = thousands_mark(rest, decimal_mark));
         rest += length + 3)
        end = mempcpy(end, rest + length, 3);
    for (; *rest; rest++) {
        if (*rest == '.' && decimal_mark != '.')
            return false;
        *end++ = *rest == decimal_mark ? '.' : *rest;
    }
    *end = '\0';
    strtod(plain, &parsed);
    return parsed != plain && parsed == end;
}

bool reads_with(const char *numeral, char decimal_mark)
{
    char *plain = allocated(strdup(numeral));
    bool is_number = convert(numeral, decimal_mark, plain);
    free(plain);
    return is_number;
}

char proven_decimal_mark(const char *numeral)
{
    if (!strpbrk(numeral, ".,"))
        return 0;
    bool with_point = reads_with(numeral, '.'), with_comma = reads_with(numeral, ',');
    return with_point == with_comma ? 0 : with_point ? '.' : ',';
}

char doubtful_mark(const char *numeral)
{
    const char *mark = strpbrk(numeral, ".,");
    return mark && reads_with(numeral, '.') && reads_with(numeral, ',') ? *mark : 0;
}

void make_numeral_plain(char *numeral, char decimal_mark)
{
    char *plain = allocated(strdup(numeral));
    if (convert(numeral, decimal_mark, plain))
        memcpy(numeral, plain, strlen(plain) + 1);
    free(plain);
}

bool is_numeral(const char *word)
{
    return reads_with(word, '.') || reads_with(word, ',');
}
