/* Small additions to Jansson. */
#include "device/report/json.h"

#include <iconv.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

/* Source files come in any encoding, and a long line may have been cut inside a character. */
static void mend_encoding(char *text)
{
    enum { LAST_CHARACTER = 0x10ffff };
    iconv_t decoder = iconv_open("WCHAR_T", "UTF-8");
    if (decoder == (iconv_t)-1)
        return;
    for (size_t left = strlen(text); left;) {
        wchar_t character = 0;
        char *start = text, *out = (char *)&character;
        size_t room = sizeof(character);
        iconv(decoder, &text, &left, &out, &room);
        if (text == start)
            text++, left--;
        if (room || character > LAST_CHARACTER)
            memset(start, '?', text - start);
    }
    iconv_close(decoder);
}

void json_add_text(json_t *object, const char *key, const char *text)
{
    char *copy = text ? strdup(text) : NULL;
    if (!copy)
        return;
    mend_encoding(copy);
    json_object_set_new(object, key, json_string(copy));
    free(copy);
}

void json_add_flag(json_t *object, const char *key, bool flag)
{
    json_object_set_new(object, key, json_boolean(flag));
}

void json_add_number(json_t *object, const char *key, double number)
{
    bool is_whole = fabs(number) < 0x1p63 && number == trunc(number);
    json_object_set_new(object, key,
                        is_whole           ? json_integer((json_int_t)number)
                        : isfinite(number) ? json_real(number)
                                           : json_null());
}

json_t *json_add_object(json_t *object, const char *key)
{
    json_t *added = json_object();
    return json_object_set_new(object, key, added) ? NULL : added;
}

json_t *json_add_array(json_t *object, const char *key)
{
    json_t *added = json_array();
    return json_object_set_new(object, key, added) ? NULL : added;
}

json_t *json_append_object(json_t *array)
{
    json_t *added = json_object();
    return json_array_append_new(array, added) ? NULL : added;
}

char *json_print(const json_t *value, size_t flags)
{
    char *text = NULL;
    size_t size;
    FILE *buffer = open_memstream(&text, &size);
    if (!buffer)
        return NULL;
    bool is_whole = json_dumpf(value, buffer, flags) == 0;
    if (fclose(buffer) == 0 && is_whole)
        return text;
    free(text);
    return NULL;
}

void json_write_line(FILE *out, json_t *value)
{
    char *text = json_print(value, JSON_ON_A_LINE);
    if (text)
        fprintf(out, "%s\n", text);
    free(text);
    json_decref(value);
}

json_t *json_read_file(FILE *in, const char *if_empty)
{
    static const char order_mark[] = "\xef\xbb\xbf";
    char *text = NULL;
    const char *start = getdelim(&text, &(size_t){0}, '\0', in) > 0 ? text : if_empty;
    if (start && !strncmp(start, order_mark, strlen(order_mark)))
        start += strlen(order_mark);
    json_t *value = start ? json_loads(start, 0, NULL) : NULL;
    free(text);
    return value;
}
