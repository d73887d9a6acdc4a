/* Settles in turn where the numbers start, what separates them, what the headings say, which
 * columns they fill and which mark is decimal. Only then is any number read. */
#include "icd/launcher/table.h"

#include "compiler/base/arena.h"
#include "icd/launcher/cells.h"
#include "icd/launcher/numerals.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#define ANY_SEPARATOR ",;|\t"

static char complaint[512];
#define COMPLAIN(line, format, ...) \
    (snprintf(complaint, sizeof(complaint), "line %zu: " format, line, ##__VA_ARGS__), complaint)

/* The columns from the first that is filled to the last. */
struct columns {
    size_t first, last;
};

struct table {
    struct table_use use;
    struct cells start; /* at the first row, and then past the headings */
    struct cells data;  /* at the first row that has numbers */
    char separator[2];
    bool is_declared; /* by a line such as sep=; */

    /* The header is the heading with the most names. */
    size_t header_line, name_count;
    struct columns names;

    struct columns columns;
    size_t row_count, last_line;
    bool is_list; /* its rows mean nothing */
    char decimal_mark;
};

static void widen(struct columns *columns, size_t column)
{
    columns->first = columns->first && columns->first < column ? columns->first : column;
    columns->last = columns->last > column ? columns->last : column;
}

static void read_declaration(struct table *table)
{
    const char *text = table->start.rest;
    if (strncasecmp(text, "sep=", 4) != 0 || !text[4] || !strchr(ANY_SEPARATOR, text[4]))
        return;
    table->separator[0] = text[4];
    table->is_declared = true;
    while (next_cell(&table->start) && table->start.is_inside_row)
        continue;
}

/* Without any number, all is data, so that the complaint is about the first word. */
static void find_data(struct table *table)
{
    struct cells cells = table->data = table->start, row = cells;
    for (bool is_first = true; next_cell(&cells);) {
        if (is_first && is_numeral(cells.text)) {
            table->data = row;
            return;
        }
        is_first = (is_first && !*cells.text) || !cells.is_inside_row;
        row = cells.is_inside_row ? row : cells;
    }
}

/* A tab may also just indent a list, or follow its commas. */
static char find_separator(struct cells cells)
{
    bool has_comma = false, has_list_comma = false, has_space = false;
    bool has_tab = false, has_inner_tab = false;
    for (bool has_value = false, follows_tab = false; next_cell(&cells);) {
        has_inner_tab |= follows_tab && *cells.text;
        has_space |= cells.ends_at_blank;
        has_value = (has_value || *cells.text) && cells.is_inside_row;
        char end = cells.is_inside_row && !cells.ends_at_blank ? cells.rest[-1] : 0;
        if (end == ';' || end == '|')
            return end;
        has_comma |= end == ',';
        has_list_comma |= end == ',' && isspace((unsigned char)*cells.rest);
        has_tab |= end == '\t';
        follows_tab = has_value && (follows_tab || end == '\t');
    }
    if (has_inner_tab ? !has_list_comma : has_tab && !has_comma && !has_space)
        return '\t';
    return has_comma ? ',' : 0;
}

static bool stands_for_a_value(const char *word)
{
    static const char *const words[] = {"NA",   "N/A",     "n.a.", "null",
                                        "None", "missing", "true", "false"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcasecmp(word, words[i]) == 0)
            return true;
    return *word == '#' && strpbrk(word, "/!?");
}

/* Also an Arabic, Persian, Devanagari or full-width one. */
static bool starts_digit(const unsigned char *text)
{
    static const char *const zeros[] = {"0", "\u0660", "\u06f0", "\u0966", "\uff10"};
    for (size_t i = 0; i < COUNT_OF(zeros); i++) {
        size_t last = strlen(zeros[i]) - 1;
        if (!strncmp((const char *)text, zeros[i], last) &&
            (unsigned char)(text[last] - zeros[i][last]) < 10)
            return true;
    }
    return false;
}

/* As against a number with a slip or a unit in it. */
static bool is_name(const char *word)
{
    bool has_letter = false;
    for (const unsigned char *next = (const void *)word; *next && !starts_digit(next); next++)
        has_letter |= isalpha(*next) || (*next >= 0xc3 && *next != 0xe2); /* not Latin signs */
    return has_letter && !stands_for_a_value(word);
}

/* Rows above the numbers are passed over only if they are plainly titles or a header. */
static const char *read_headings(struct table *table)
{
    struct cells cells = table->start;
    if (*table->separator) {
        cells.separators = table->separator;
        cells.blanks_separate = false;
    }
    struct columns names = {0};
    size_t count = 0;
    bool has_name = false, has_number = false;
    for (char word[48] = ""; cells.rest < table->data.rest || cells.is_inside_row;) {
        if (!next_cell(&cells))
            break;
        if (*cells.text) {
            if (!count++)
                snprintf(word, sizeof(word), "%s", cells.text);
            widen(&names, cells.column);
            has_name |= is_name(cells.text);
            has_number |= is_numeral(cells.text);
        }
        if (cells.is_inside_row || !count)
            continue;
        if (!has_name || has_number)
            return COMPLAIN(cells.row_line,
                            "'%s' is not a number, and its row is no header of names alone", word);
        if (count >= table->name_count) {
            table->header_line = cells.row_line;
            table->names = names;
            table->name_count = count;
        }
        table->start = cells;
        names = (struct columns){0};
        count = 0;
        has_name = false;
    }
    return NULL;
}

/* Whether each word between blanks could be one number, as 1,5 and 1,000 could. */
static const char *settle_commas(struct table *table)
{
    struct cells cells = table->data;
    cells.separators = "";
    bool may_be_decimal = table->use.takes_fractions, may_be_thousands = true;
    bool has_leading_zero = false, has_several = false;
    char example[48] = "";
    size_t line = 0;
    while ((may_be_decimal || may_be_thousands) && next_cell(&cells)) {
        const char *text = cells.text, *comma = strchr(text, ',');
        if (comma && (comma == text || !isdigit((unsigned char)comma[1])))
            return NULL;
        may_be_decimal &= !*text || reads_with(text, ',');
        may_be_thousands &= !*text || reads_with(text, '.');
        has_leading_zero |= strstr(text, ",0") != NULL;
        has_several |= cells.ends_at_blank;
        if (comma && !line) {
            snprintf(example, sizeof(example), "%s", text);
            line = cells.row_line;
        }
    }
    if (!may_be_decimal && !may_be_thousands)
        return NULL;
    if (table->name_count == 1 && table->start.line == table->data.line && !has_several) {
        table->separator[0] = 0;
        return NULL;
    }
    if (table->name_count > 1 ||
        !((may_be_decimal && table->use.components != 2) || (may_be_thousands && has_leading_zero)))
        return NULL;
    return COMPLAIN(line,
                    "'%s' may be one number or several; start the file with the line 'sep=,' if "
                    "commas separate numbers, or with 'sep=;' if they stand inside them",
                    example);
}

static void survey_columns(struct table *table)
{
    struct cells cells = table->data;
    size_t cell_count = 0, open_rows = 0;
    bool is_even = true, has_value = false, is_open = false;
    while (next_cell(&cells)) {
        if (*cells.text)
            widen(&table->columns, cells.column);
        has_value |= *cells.text != '\0';
        table->is_list |= cells.ends_at_blank && !table->name_count;
        if (cells.is_inside_row || !has_value)
            continue;
        is_even &= !table->row_count++ || cells.column == cell_count;
        cell_count = cells.column;
        open_rows += is_open;
        is_open = !*cells.text;
        table->last_line = cells.row_line;
        has_value = false;
    }
    /* A long list is wrapped after a comma, as in C. */
    table->is_list |= *table->separator == ',' && !table->name_count && !is_even &&
                      open_rows + 1 == table->row_count;
}

/* One name is a title, unless a column stands before it. Between blanks, a name may be two words.
 */
static const char *compare_header(struct table *table)
{
    struct columns *columns = &table->columns, names = table->names;
    if (!*table->separator || (table->name_count <= 1 && names.first <= columns->first))
        return NULL;
    if (names.first > columns->first || names.last < columns->last)
        return COMPLAIN(table->header_line, "the header has no name for column %zu",
                        names.first > columns->first ? columns->first : names.last + 1);
    *columns = names;
    return NULL;
}

/* With no other evidence, each separator has its custom. But where cells end in semicolons, a point
 * may stand for thousands, and in other cells a comma may. In an integer, either may. */
static const char *settle_decimal_mark(struct table *table)
{
    struct cells cells = table->data;
    char custom = *table->separator == ';' && table->use.takes_fractions ? ',' : '.';
    char doubtful[48] = "";
    size_t doubtful_line = 0;
    while (next_cell(&cells)) {
        if (table->decimal_mark && !strchr(cells.text, table->decimal_mark == '.' ? ',' : '.'))
            continue;
        char mark = proven_decimal_mark(cells.text);
        if (mark && table->decimal_mark && mark != table->decimal_mark)
            return COMPLAIN(cells.row_line,
                            "'%.40s' has another decimal mark than the numbers "
                            "before it",
                            cells.text);
        table->decimal_mark = mark ? mark : table->decimal_mark;
        mark = doubtful_line ? 0 : doubtful_mark(cells.text);
        if (mark && (mark != custom || !table->use.takes_fractions ||
                     (*table->separator == ';' && mark == '.'))) {
            snprintf(doubtful, sizeof(doubtful), "%s", cells.text);
            doubtful_line = cells.row_line;
        }
    }
    if (doubtful_line && !table->decimal_mark)
        return COMPLAIN(doubtful_line,
                        "the mark in '%s' may be decimal or stand for thousands; save the file "
                        "without marks for thousands, or with more decimals",
                        doubtful);
    table->decimal_mark = table->decimal_mark ? table->decimal_mark : custom;
    return NULL;
}

static bool is_empty_row(struct cells cells)
{
    while (next_cell(&cells) && !*cells.text)
        if (!cells.is_inside_row)
            return true;
    return false;
}

/* An empty cell would shift all numbers after it. `cells` is just past it. */
static bool is_gap(const struct table *table, const struct cells *cells)
{
    if (table->is_list)
        return cells->is_inside_row;
    if (cells->column < table->columns.first)
        return table->row_count == 1 && *table->separator != '\t' && !table->name_count;
    return cells->column <= table->columns.last;
}

static const char *read_row(const struct table *table, struct cells *cells)
{
    bool is_empty = is_empty_row(*cells);
    while (next_cell(cells)) {
        size_t line = cells->row_line;
        if (*cells->text) {
            make_numeral_plain(cells->text, table->decimal_mark);
            const char *wrong = table->use.take(cells->text, table->use.data);
            if (wrong)
                return COMPLAIN(line, "%.200s", wrong);
        } else if (!is_empty
                       ? is_gap(table, cells)
                       : table->columns.first == table->columns.last && line < table->last_line &&
                             (cells->is_quoted || table->name_count)) {
            return COMPLAIN(line, "a number is missing: cell %zu is empty", cells->column);
        }
        if (cells->is_inside_row)
            continue;
        bool may_be_short = table->is_list || (line == table->last_line && !table->name_count);
        if (!is_empty && !may_be_short && cells->column < table->columns.last)
            return COMPLAIN(line, "a number is missing: the row has %zu of %zu cells",
                            cells->column, table->columns.last);
        break;
    }
    return NULL;
}

const char *read_table(const char *text, struct table_use use)
{
    struct table table = {
        .use = use,
        .start = {.rest = text, .line = 1, .separators = ANY_SEPARATOR, .blanks_separate = true},
    };
    read_declaration(&table);
    find_data(&table);
    if (!table.is_declared)
        table.separator[0] = find_separator(table.data);
    const char *wrong = read_headings(&table);
    if (!wrong && *table.separator == ',' && !table.is_declared)
        wrong = settle_commas(&table);
    if (wrong)
        return wrong;
    table.data.separators = table.separator;
    table.data.blanks_separate = !*table.separator || *table.separator == ',';
    survey_columns(&table);
    wrong = compare_header(&table) ?: settle_decimal_mark(&table);
    table.data.rest = table.start.rest;
    table.data.line = table.start.line;
    while (!wrong && *table.data.rest)
        wrong = read_row(&table, &table.data);
    return wrong;
}
