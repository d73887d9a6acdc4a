/* A row ends with LF, CR or both, unless that is inside quotes. */
#include "icd/launcher/cells.h"

#include "icd/launcher/launcher.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define NO_BREAK_SPACE "\u00a0"

static char *buffer;
static size_t length, capacity;

static void keep(char byte)
{
    if (length == capacity)
        buffer = allocated(realloc(buffer, capacity = 2 * capacity + 64));
    buffer[length++] = byte;
}

static bool is_separator(const struct cells *cells, char byte)
{
    return byte && strchr(cells->separators, byte);
}

static bool is_blank(const struct cells *cells, char byte)
{
    return (byte == ' ' || byte == '\t') && !is_separator(cells, byte);
}

static bool ends_line(char byte)
{
    return !byte || byte == '\n' || byte == '\r';
}

static const char *after_blanks(const struct cells *cells, const char *text)
{
    for (size_t wide = strlen(NO_BREAK_SPACE);; text += is_blank(cells, *text) ? 1 : wide)
        if (!is_blank(cells, *text) && strncmp(text, NO_BREAK_SPACE, wide) != 0)
            return text;
}

/* Text that was converted twice has two CRs before each LF. */
static void pass_line_end(struct cells *cells)
{
    const char *rest = cells->rest;
    cells->rest += !strncmp(rest, "\r\r\n", 3) ? 3 : !strncmp(rest, "\r\n", 2) ? 2 : *rest != '\0';
    cells->line++;
}

/* A spreadsheet's errors, such as #N/A, are cells. */
static void pass_comments(struct cells *cells)
{
    for (const char *start;
         *(start = after_blanks(cells, cells->rest)) == '#' && !isupper((unsigned char)start[1]);) {
        cells->rest = start + strcspn(start, "\r\n");
        pass_line_end(cells);
    }
}

/* A quote that is never closed stays in the cell. */
static void read_quoted(struct cells *cells)
{
    const char *closing = cells->rest + 1;
    while ((closing = strchr(closing, '"')) && closing[1] == '"')
        closing += 2;
    cells->is_quoted = closing;
    if (!closing)
        return;
    for (cells->rest = after_blanks(cells, cells->rest + 1); cells->rest < closing;) {
        keep(ends_line(*cells->rest) ? ' ' : *cells->rest);
        if (ends_line(*cells->rest))
            pass_line_end(cells);
        else
            cells->rest++;
    }
    cells->rest++;
}

static void read_cell(struct cells *cells)
{
    length = 0;
    cells->is_quoted = false;
    cells->rest = after_blanks(cells, cells->rest);
    if (*cells->rest == '"')
        read_quoted(cells);
    while (!ends_line(*cells->rest) && !is_separator(cells, *cells->rest) &&
           !(cells->blanks_separate && is_blank(cells, *cells->rest)))
        keep(*cells->rest++);
    for (size_t wide = strlen(NO_BREAK_SPACE); length;) {
        if (is_blank(cells, buffer[length - 1]))
            length--;
        else if (length >= wide && !memcmp(buffer + length - wide, NO_BREAK_SPACE, wide))
            length -= wide;
        else
            break;
    }
    keep('\0');
    cells->text = buffer;
}

bool next_cell(struct cells *cells)
{
    if (!cells->is_inside_row) {
        pass_comments(cells);
        if (!*cells->rest)
            return false;
        cells->row_line = cells->line;
        cells->column = 0;
    }
    cells->column++;
    read_cell(cells);
    cells->rest = after_blanks(cells, cells->rest);
    cells->is_inside_row = !ends_line(*cells->rest);
    cells->ends_at_blank = cells->is_inside_row && !is_separator(cells, *cells->rest);
    if (!cells->is_inside_row)
        pass_line_end(cells);
    else if (!cells->ends_at_blank)
        cells->rest++;
    return true;
}
