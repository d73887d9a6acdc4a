/* Finds the numbers in text as spreadsheets save it or people type it. */
#pragma once

#include <stdbool.h>

/* Takes a number as C writes it, or a word that is none. Returns NULL, or what is wrong with it. */
typedef const char *number_taker(const char *word, void *data);

struct table_use {
    bool takes_fractions; /* so 1,5 may be one number */
    unsigned components;  /* of an element */
    number_taker *take;
    void *data;
};

/* Gives the numbers row by row. Returns NULL, or what is wrong or ambiguous, with its line. */
const char *read_table(const char *text, struct table_use use);
