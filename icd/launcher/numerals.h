/* Numbers as a locale writes them: 1,5 and 1.234,5 and 1 234.5. */
#pragma once

#include <stdbool.h>

bool reads_with(const char *numeral, char decimal_mark);

/* The decimal mark that the numeral proves, which is a point or a comma, or else 0. */
char proven_decimal_mark(const char *numeral);

/* The mark of a numeral like 1,234, which may be decimal or stand for thousands, or else 0. */
char doubtful_mark(const char *numeral);

/* Rewrites it as C does, unless it is not a number with that decimal mark. */
void make_numeral_plain(char *numeral, char decimal_mark);

/* Whether it is a number with either mark. */
bool is_numeral(const char *word);
