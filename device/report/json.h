/* What Jansson lacks for writing users' text. Like Jansson's own functions, these accept NULL for
 * an object that could not be made. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

/* For json_print. */
#define JSON_ON_A_LINE (JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15))
#define JSON_ON_LINES (JSON_INDENT(2) | JSON_REAL_PRECISION(15))

/* Adds nothing if `text` is NULL. A byte that is not UTF-8 becomes a question mark. */
void json_add_text(json_t *object, const char *key, const char *text);
void json_add_flag(json_t *object, const char *key, bool flag);
/* A whole number has no decimal point, and one that is not finite is null. */
void json_add_number(json_t *object, const char *key, double number);

/* Each returns what it has added, which is empty. */
json_t *json_add_object(json_t *object, const char *key);
json_t *json_add_array(json_t *object, const char *key);
json_t *json_append_object(json_t *array);

/* Gives text from malloc, or NULL. That of json_dumps would be from a host's own allocator. */
char *json_print(const json_t *value, size_t flags);
/* Writes it on one line, and frees it. */
void json_write_line(FILE *out, json_t *value);
/* The rest of a file, or `if_empty`, which may be NULL. NULL if that is not JSON. */
json_t *json_read_file(FILE *in, const char *if_empty);
