/* Values as text: one, those of many work-items, and those of a line. */
#include "compiler/ir/spelling.h"
#include "device/debug/values.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SHOWN = 200, FEWEST_REPEATS = 8, MOST_READ = 1 << 16, MOST_ON_A_LINE = 8 };

struct showing {
    struct inquiry *inquiry;
    const struct viewpoint *view;
    char form;
    unsigned shown, read; /* scalars */
};

/* With the fewest digits that tell it from its neighbours. */
static const char *show_real(struct inquiry *inquiry, const struct value *value)
{
    char text[40];
    double real = real_of(value);
    locale_t host = ir_use_plain_locale();
    for (int digits = value->type->size == 2 ? 5 : 6; digits <= 17; digits++) {
        snprintf(text, sizeof(text), "%.*g", digits, real);
        if (value->type->size == 2 ||
            (value->type->size == 4 ? strtof(text, NULL) : strtod(text, NULL)) == real)
            break;
    }
    uselocale(host);
    return PHRASE(inquiry, "%s", text);
}

static const char *show_scalar(struct showing *it, const struct value *value)
{
    const struct symbol *type = without_aliases(value->type);
    uint64_t bits = bits_of(value), high = 0;
    if (type->kind == IR_FLOAT_TYPE)
        return show_real(it->inquiry, value);
    if (type->kind == IR_POINTER_TYPE || type->kind == IR_REFERENCE_TYPE)
        return it->form ? PHRASE(it->inquiry, "0x%" PRIx64, bits)
                        : name_address(it->inquiry, it->view, bits, type->type->size);
    if (type->size > sizeof(bits)) {
        memcpy(&high, value->bytes + sizeof(bits), sizeof(high));
        return PHRASE(it->inquiry, "0x%" PRIx64 "%016" PRIx64, high, bits);
    }
    if (it->form)
        return PHRASE(it->inquiry, "0x%" PRIx64, bits & first_lanes(8 * type->size));
    EACH_CHILD (enumerator, type)
        if (enumerator->number == bits)
            return enumerator->name;
    if (type->kind == IR_BOOL_TYPE && bits < 2)
        return bits ? "true" : "false";
    return is_signed_type(type) ? PHRASE(it->inquiry, "%" PRId64, (int64_t)bits)
                                : PHRASE(it->inquiry, "%" PRIu64, bits);
}

static const char *show(struct showing *it, struct value value);

static const char *add_item(struct showing *it, const char *list, const char *item)
{
    return *list ? PHRASE(it->inquiry, "%s, %s", list, item) : item;
}

static const char *show_elements(struct showing *it, const struct value *row)
{
    const struct symbol *type = without_aliases(row->type), *element = type->type;
    const char *list = "";
    for (uint64_t i = 0, run; i < type->number; i += run) {
        if (it->shown >= MOST_SHOWN || it->read >= MOST_READ)
            return add_item(it, list, "...");
        const char *text = show(it, part_of(row, element, i * element->size));
        unsigned shown = it->shown;
        for (run = 1; type->kind == IR_ARRAY_TYPE && i + run < type->number && it->read < MOST_READ;
             run++) {
            bool is_equal =
                !strcmp(text, show(it, part_of(row, element, (i + run) * element->size)));
            it->shown = shown;
            if (!is_equal)
                break;
        }
        run = run < FEWEST_REPEATS ? 1 : run;
        list = add_item(
            it, list,
            run == 1 ? text : PHRASE(it->inquiry, "%s <repeats %" PRIu64 " times>", text, run));
    }
    return list;
}

static const char *show(struct showing *it, struct value value)
{
    const struct symbol *type = without_aliases(value.type);
    if (type->kind == IR_ARRAY_TYPE || type->kind == IR_VECTOR_TYPE)
        return PHRASE(it->inquiry, type->kind == IR_ARRAY_TYPE ? "{%s}" : "(%s)",
                      show_elements(it, &value));
    it->shown++, it->read++;
    if (type->kind != IR_STRUCT_TYPE) {
        value = fetch(it->inquiry, it->view, value);
        return show_scalar(it, &value);
    }
    const char *list = "";
    EACH_CHILD (member, type) {
        const char *text = show(it, part_of(&value, member->type, member->number));
        list = add_item(it, list,
                        *member->name ? PHRASE(it->inquiry, "%s = %s", member->name, text) : text);
    }
    return PHRASE(it->inquiry, "{%s}", list);
}

const char *show_value(struct inquiry *inquiry, const struct viewpoint *view, struct value value,
                       char form)
{
    return show(&(struct showing){inquiry, view, .form = form}, value);
}

struct request {
    const struct viewpoint *view;
    struct node *node;
    char form;
    struct shown shown;
};

static void evaluate_and_show(struct inquiry *inquiry, void *subject)
{
    struct request *request = subject;
    struct value value = evaluate(inquiry, request->view, request->node);
    request->shown = (struct shown){show_value(inquiry, request->view, value, request->form),
                                    .type = value.type};
    if ((request->shown.is_integer = is_integer_type(value.type) && value.type->size <= 8)) {
        value = fetch(inquiry, request->view, value);
        request->shown.integer = (int64_t)bits_of(&value);
    }
}

struct shown show_expression(struct inquiry *inquiry, const struct viewpoint *view,
                             struct node *node, char form)
{
    struct request request = {view, node, .form = form};
    return attempt(inquiry, evaluate_and_show, &request)
               ? request.shown
               : (struct shown){.text = PHRASE(inquiry, "<%s>", inquiry->reason)};
}

/* The first of `items` and those after it, while both the IDs and the values are evenly spaced. */
static struct item_set progression(const struct shown *by_item, const struct item_set *items,
                                   uint32_t first, uint32_t *last)
{
    struct item_set run = NO_ITEMS;
    uint32_t second = item_set_next(items, first + 1);
    for (uint32_t item = first; item != NO_ITEM && second != NO_ITEM;
         item = item_set_next(items, item + 1)) {
        uint64_t steps = item_set_count(&run), start = by_item[first].integer;
        if (!by_item[item].is_integer || item != first + steps * (second - first) ||
            (uint64_t)by_item[item].integer != start + steps * (by_item[second].integer - start))
            break;
        item_set_add(&run, one_item(*last = item));
    }
    return run;
}

void write_folded(struct inquiry *inquiry, FILE *out, const char *title,
                  const struct shown *by_item, struct item_set items)
{
    EACH_ITEM (first, &items) {
        uint32_t last = first;
        struct item_set run = progression(by_item, &items, first, &last), equal = NO_ITEMS;
        EACH_ITEM (item, &items)
            if (!strcmp(by_item[item].text, by_item[first].text))
                item_set_add(&equal, one_item(item));
        bool is_run = item_set_count(&run) > 3 && item_set_count(&run) > item_set_count(&equal);
        fprintf(out, "%s%s", title, by_item[first].text);
        if (is_run)
            fprintf(out, ", %s ... %s", by_item[item_set_next(&run, first + 1)].text,
                    by_item[last].text);
        fprintf(out, " in %s\n", report_items(&inquiry->words, is_run ? &run : &equal));
        items = item_set_without(&items, is_run ? &run : &equal);
    }
}

struct mention {
    const struct viewpoint *view;
    const char *text;
    struct shown shown;
};

static void show_mention(struct inquiry *inquiry, void *subject)
{
    struct mention *mention = subject;
    struct node *node = parse_whole(inquiry, &inquiry->words.arena, mention->text);
    mention->shown = show_expression(inquiry, mention->view, node, 0);
    if (node->found && node->found->kind == IR_ENUMERATOR)
        mention->shown.type = NULL;
}

static size_t length_of_name(const char *text)
{
    size_t length = 0;
    while (text[length] == '_' || (unsigned char)text[length] > 127 || isalnum(text[length]))
        length++;
    return length;
}

/* A name, with the members that follow it. */
static size_t length_of_mention(const char *text)
{
    size_t length = length_of_name(text);
    for (size_t sign; length && (sign = text[length] == '.'               ? 1
                                        : strncmp(text + length, "->", 2) ? 0
                                                                          : 2);)
        length += sign + length_of_name(text + length + sign);
    return length;
}

const char *show_line(struct inquiry *inquiry, const struct viewpoint *view)
{
    const char *list = "", *next = view->location->line->text;
    for (unsigned count = 0; *next && strncmp(next, "//", 2) != 0 && count < MOST_ON_A_LINE;) {
        int length = (int)length_of_mention(next);
        struct mention mention = {view, .text = PHRASE(inquiry, "%.*s", length, next)};
        next += length ?: 1;
        if (!length || isdigit(*mention.text) ||
            strstr(list, PHRASE(inquiry, ", %s = ", mention.text)) ||
            !find_name(view->symbols, view->location,
                       PHRASE(inquiry, "%.*s", (int)length_of_name(mention.text), mention.text)) ||
            !attempt(inquiry, show_mention, &mention) || !mention.shown.type)
            continue;
        enum ir_declaration_kind kind = without_aliases(mention.shown.type)->kind;
        if (kind <= IR_FLOAT_TYPE || kind == IR_VECTOR_TYPE) {
            list = PHRASE(inquiry, "%s, %s = %s", list, mention.text, mention.shown.text);
            count++;
        }
    }
    return *list ? list + strlen(", ") : NULL;
}
