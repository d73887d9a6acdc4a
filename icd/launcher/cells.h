/* Cuts text into rows and cells, with the quotes of CSV. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A copy goes on from the same place. */
struct cells {
    const char *rest;
    size_t line; /* of `rest`, from 1 */
    const char *separators;
    bool blanks_separate; /* a run of them parts two cells too, and makes no empty one */

    /* Of the latest cell. */
    char *text;              /* without quotes and outer blanks; it lasts until any next call */
    size_t row_line, column; /* from 1 */
    bool is_quoted, ends_at_blank, is_inside_row;
};

/* A blank row has one empty cell, and a comment has none. False at the end of the text. */
bool next_cell(struct cells *cells);
