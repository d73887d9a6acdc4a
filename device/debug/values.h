/* C expressions, as one work-item would see them, and their values as text. Nothing here writes
 * a kernel's memory, or reads an address before it knows it to be good. */
#pragma once

#include "device/debug/symbols.h"
#include "device/progress/work_group.h"
#include "device/report/report.h"

/* The work on one question of the user's. A zeroed one is ready. */
struct inquiry {
    struct report words; /* for its phrases. The arena's escape also takes refusals. */
    char reason[320];
};

#define PHRASE(inquiry, ...) arena_format(&(inquiry)->words.arena, __VA_ARGS__)

_Noreturn void turn_down(struct inquiry *inquiry, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Calls `work`. False, with the reason in the inquiry, if it refuses or memory runs out. */
bool attempt(struct inquiry *inquiry, void (*work)(struct inquiry *inquiry, void *subject),
             void *subject);

/* The same for work that writes text. Gives that in the inquiry's arena, or NULL. */
typedef void text_writer(struct inquiry *inquiry, FILE *out, void *subject);
const char *attempt_text(struct inquiry *inquiry, text_writer *write, void *subject);

/* A work-item, in one of the calls that it stands in. */
struct viewpoint {
    const struct launch *launch;
    const struct symbols *symbols;
    const struct group_place *group;
    const uint8_t *record; /* of its variables */
    uint32_t item;
    const struct ir_location *location;
};

#define EACH_VARIABLE(variable, view)          \
    for (const struct symbol *variable = NULL; \
         (variable = next_variable((view).symbols, (view).location, variable));)

struct value {
    const struct symbol *type;
    const uint8_t *home;
    bool is_in_memory;               /* its home is a kernel's address, which may be bad */
    bool is_in_record;               /* its home is in the work-item's record */
    uint8_t bytes[MOST_VALUE_BYTES]; /* if it is in neither */
};

/* parse.c */

enum node_kind { NODE_NUMBER, NODE_NAME, NODE_CALL, NODE_MEMBER, NODE_CAST, NODE_OPERATOR };

/* It remembers what it has looked up, so it belongs to one thread and one module. */
struct node {
    enum node_kind kind;
    const char *text; /* a name or an operator; "[" is a subscript */
    struct node *operands[3];
    const struct symbol *type; /* of a number */
    uint64_t bits;             /* of a number; the stars of a cast */
    const struct ir_location *looked_at;
    const struct symbol *found;
    struct symbol made[2]; /* types of its result that the program lacks */
};

/* Reads one expression from the start of `*text`, up to a comma, an `if` or the end. */
struct node *parse_part(struct inquiry *inquiry, struct arena *arena, const char **text);
struct node *parse_whole(struct inquiry *inquiry, struct arena *arena, const char *text);

/* evaluate.c */

struct value evaluate(struct inquiry *inquiry, const struct viewpoint *view, struct node *node);
bool holds(struct inquiry *inquiry, const struct viewpoint *view, struct node *condition);

/* memory.c */

struct value value_of_variable(struct inquiry *inquiry, const struct viewpoint *view,
                               const struct symbol *variable);
/* An element or a member. */
struct value part_of(const struct value *whole, const struct symbol *type, uint64_t offset);
/* Gives a value of at most MOST_VALUE_BYTES its bytes, and takes its home away. */
struct value fetch(struct inquiry *inquiry, const struct viewpoint *view, struct value value);
/* "&tile[3]", or the address in hexadecimal. */
const char *name_address(struct inquiry *inquiry, const struct viewpoint *view, uint64_t address,
                         uint64_t element_bytes);

/* numbers.c. These take fetched values. */

static inline bool is_integer_type(const struct symbol *type)
{
    type = without_aliases(type);
    return type->kind >= IR_SIGNED_TYPE && type->kind <= IR_ENUM_TYPE;
}

bool is_signed_type(const struct symbol *type);
/* Of an integer or a pointer, extended by its sign. */
uint64_t bits_of(const struct value *value);
double real_of(const struct value *value);
struct value value_from_bits(const struct symbol *type, uint64_t bits);
struct value convert_value(struct inquiry *inquiry, const struct value *value,
                           const struct symbol *type);
/* A binary operator, "min" or "max", on scalar numbers. */
struct value calculate(struct inquiry *inquiry, const char *sign, const struct value *left,
                       const struct value *right);

/* show.c */

/* `form` is 'x' for hexadecimal integers, or 0. */
const char *show_value(struct inquiry *inquiry, const struct viewpoint *view, struct value value,
                       char form);

struct shown {
    const char *text;          /* the value, or the reason why there is none between < and > */
    const struct symbol *type; /* NULL in the second case */
    bool is_integer;
    int64_t integer;
};

/* It never refuses, unless memory runs out. */
struct shown show_expression(struct inquiry *inquiry, const struct viewpoint *view,
                             struct node *node, char form);
/* Writes a line for each run of equal or evenly spaced values. `by_item` has a text for `items`. */
void write_folded(struct inquiry *inquiry, FILE *out, const char *title,
                  const struct shown *by_item, struct item_set items);
/* "i = 7, limit = 8", for the numbers that its line names; NULL if there are none. */
const char *show_line(struct inquiry *inquiry, const struct viewpoint *view);
