/* Evaluates an expression for one work-item. A value stays in its home until it is needed. */
#include "device/debug/values.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

struct evaluation {
    struct inquiry *inquiry;
    const struct viewpoint *view;
};

static struct value value_of(struct evaluation it, struct node *node)
{
    return evaluate(it.inquiry, it.view, node);
}

static const struct symbol *bare_type(const struct value *value)
{
    return without_aliases(value->type);
}

static const char *name_of_type(struct evaluation it, const struct value *value)
{
    return type_name(&it.inquiry->words.arena, value->type);
}

static const struct symbol *make_pointer(struct symbol *made, const struct symbol *to)
{
    *made = (struct symbol){IR_POINTER_TYPE, "", sizeof(uint64_t), IR_GENERIC, .type = to};
    return made;
}

static const struct symbol *make_row(struct symbol *made, enum ir_declaration_kind kind,
                                     const struct symbol *of, uint64_t length)
{
    *made = (struct symbol){kind, "", length * of->size, length, .type = of};
    return made;
}

static struct value value_at(const struct symbol *type, uint64_t address)
{
    return (struct value){type, (const uint8_t *)address, .is_in_memory = true};
}

static struct value past_reference(struct evaluation it, struct value value)
{
    if (bare_type(&value)->kind != IR_REFERENCE_TYPE)
        return value;
    value = fetch(it.inquiry, it.view, value);
    return value_at(bare_type(&value)->type, bits_of(&value));
}

/* Fetches it. An array becomes the address of its first element. */
static struct value operand_of(struct evaluation it, struct node *node)
{
    struct value value = value_of(it, node);
    if (bare_type(&value)->kind != IR_ARRAY_TYPE || !value.is_in_memory)
        return fetch(it.inquiry, it.view, value);
    return value_from_bits(make_pointer(&node->made[1], bare_type(&value)->type),
                           (uintptr_t)value.home);
}

static int64_t integer_of(struct evaluation it, struct node *node)
{
    if (!node)
        turn_down(it.inquiry, "an argument is missing");
    struct value value = operand_of(it, node);
    if (!is_integer_type(value.type))
        turn_down(it.inquiry, "expected an integer, and not %s", name_of_type(it, &value));
    return (int64_t)bits_of(&value);
}

static struct value pointee_of(struct evaluation it, struct value pointer, int64_t index)
{
    const struct symbol *type = bare_type(&pointer);
    if (type->kind != IR_POINTER_TYPE)
        turn_down(it.inquiry, "%s is no pointer", name_of_type(it, &pointer));
    pointer = fetch(it.inquiry, it.view, pointer);
    return value_at(type->type, bits_of(&pointer) + index * type->type->size);
}

/* Also in base classes, and in members that have no name. */
static bool find_member(struct value *value, const char *name)
{
    EACH_CHILD (member, bare_type(value)) {
        struct value part = part_of(value, member->type, member->number);
        if (member->kind == IR_MEMBER &&
            (*member->name ? !strcmp(member->name, name) : find_member(&part, name))) {
            *value = part;
            return true;
        }
    }
    return false;
}

/* The components that a suffix such as "xz", "s0f" or "hi" chooses. 0 if it is none. */
static unsigned read_swizzle(const char *name, unsigned length, unsigned *picks)
{
    unsigned half = (length + 1) / 2, count = 0;
    bool is_half = !strcmp(name, "lo") || !strcmp(name, "hi");
    bool is_comb = !strcmp(name, "even") || !strcmp(name, "odd");
    if ((is_half || is_comb) && half > IR_MAX_COMPONENTS)
        return 0;
    for (; (is_half || is_comb) && count < half; count++)
        picks[count] = is_half ? count + (*name == 'h') * half : 2 * count + (*name == 'o');
    bool has_digits = tolower(*name) == 's';
    const char *letters = has_digits ? "0123456789abcdef" : strchr("rgba", *name) ? "rgba" : "xyzw";
    for (name += has_digits; !is_half && !is_comb && *name; name++) {
        const char *found = strchr(letters, tolower(*name));
        if (!found || found - letters >= length || count == IR_MAX_COMPONENTS)
            return 0;
        picks[count++] = found - letters;
    }
    return count;
}

static struct value evaluate_member(struct evaluation it, struct node *node)
{
    struct value whole = value_of(it, node->operands[0]);
    if (bare_type(&whole)->kind == IR_POINTER_TYPE)
        whole = pointee_of(it, whole, 0);
    const struct symbol *type = bare_type(&whole), *element = type->type;
    if (type->kind == IR_STRUCT_TYPE && find_member(&whole, node->text))
        return past_reference(it, whole);
    unsigned picks[IR_MAX_COMPONENTS];
    unsigned count =
        type->kind == IR_VECTOR_TYPE ? read_swizzle(node->text, type->number, picks) : 0;
    if (!count)
        turn_down(it.inquiry, "%s has no member '%s'", name_of_type(it, &whole), node->text);
    if (count == 1)
        return part_of(&whole, element, picks[0] * element->size);
    whole = fetch(it.inquiry, it.view, whole);
    struct value chosen = {.type = make_row(node->made, IR_VECTOR_TYPE, element, count)};
    for (unsigned i = 0; i < count; i++)
        memcpy(chosen.bytes + i * element->size, whole.bytes + picks[i] * element->size,
               element->size);
    return chosen;
}

static struct value evaluate_name(struct evaluation it, struct node *node)
{
    const struct viewpoint *view = it.view;
    if (node->looked_at != view->location)
        node->found = find_name(view->symbols, node->looked_at = view->location, node->text);
    if (node->found && node->found->kind == IR_ENUMERATOR)
        return value_from_bits(node->found->type, node->found->number);
    if (node->found)
        return past_reference(it, value_of_variable(it.inquiry, view, node->found));
    if (!strcmp(node->text, "true") || !strcmp(node->text, "false") || !strcmp(node->text, "NULL"))
        return value_from_bits(number_type(IR_SIGNED_TYPE, 4), *node->text == 't');
    /* A lambda's captures are members of its object. */
    const struct symbol *self = find_name(view->symbols, view->location, "this");
    struct value object = {0};
    if (self)
        object = pointee_of(it, value_of_variable(it.inquiry, view, self), 0);
    if (!self || !find_member(&object, node->text))
        turn_down(it.inquiry,
                  view->symbols->record_bytes ? "no variable '%s' is in scope"
                                              : "no variable '%s' is known; build with -g",
                  node->text);
    return past_reference(it, object);
}

static const struct symbol *type_of_cast(struct evaluation it, struct node *node)
{
    const struct symbol *type = find_type(it.view->symbols, node->text);
    if (!type)
        turn_down(it.inquiry, "the kernel has no type '%s'", node->text);
    if (node->bits > 1)
        turn_down(it.inquiry, "a cast has at most one *");
    return node->bits ? make_pointer(node->made, type) : type;
}

/* The operand of sizeof. */
static const struct symbol *type_named_by(struct evaluation it, struct node *node)
{
    bool is_type = node->kind == NODE_NAME
                       ? !find_name(it.view->symbols, it.view->location, node->text) &&
                             find_type(it.view->symbols, node->text)
                       : node->kind == NODE_CAST && !node->operands[0];
    return is_type ? type_of_cast(it, node) : value_of(it, node).type;
}

static bool ask_position(struct evaluation it, struct node *node, uint64_t *answer)
{
    const struct viewpoint *view = it.view;
    const struct range *range = &view->launch->request->range;
    uint32_t width = view->launch->module->width;
    struct work_item_name name = report_work_item(range, view->group->index, view->item);
    uint64_t linear = 0;
    for (unsigned i = 3; i-- > 0;)
        linear = linear * range->global_size[i] + name.global_id[i] - range->global_offset[i];
    const struct {
        const char *name;
        const uint64_t *by_dimension;
        uint64_t otherwise;
    } questions[] = {
        {"global_id", name.global_id, 0},
        {"local_id", name.local_id, 0},
        {"group_id", name.group_id, 0},
        {"global_size", range->global_size, 1},
        {"local_size", view->group->local_size, 1},
        {"num_groups", range->group_count, 1},
        {"global_offset", range->global_offset, 0},
        {"global_linear_id", NULL, linear},
        {"local_linear_id", NULL, view->item},
        {"sub_group_id", NULL, view->item / width},
        {"sub_group_local_id", NULL, view->item % width},
        {"max_sub_group_size", NULL, width},
    };
    for (size_t i = 0; i < COUNT_OF(questions) && !strncmp(node->text, "get_", 4); i++)
        if (!strcmp(questions[i].name, node->text + 4)) {
            uint64_t dimension = questions[i].by_dimension ? integer_of(it, node->operands[0]) : 3;
            *answer = dimension < 3 ? questions[i].by_dimension[dimension] : questions[i].otherwise;
            return true;
        }
    return false;
}

/* A scalar serves for every component. As in OpenCL C, a true comparison of vectors gives -1. */
static struct value combine_values(struct evaluation it, struct node *node, const char *sign,
                                   const struct value *left, const struct value *right)
{
    const struct symbol *a = bare_type(left), *b = bare_type(right);
    const struct symbol *vector = a->kind == IR_VECTOR_TYPE ? a : b, *element = vector->type;
    if (vector->kind != IR_VECTOR_TYPE)
        return calculate(it.inquiry, sign, left, right);
    if (a->kind == b->kind && (a->number != b->number || a->type->size != b->type->size))
        turn_down(it.inquiry, "the vectors have different types");
    bool compares = sign[1] == '=' || (strchr("<>", *sign) && !sign[1]);
    const struct symbol *type = compares ? number_type(IR_SIGNED_TYPE, element->size) : element;
    struct value result = {.type = make_row(node->made, IR_VECTOR_TYPE, type, vector->number)};
    for (uint64_t offset = 0; offset < result.type->size; offset += type->size) {
        struct value x = a->kind == IR_VECTOR_TYPE ? part_of(left, a->type, offset) : *left;
        struct value y = b->kind == IR_VECTOR_TYPE ? part_of(right, b->type, offset) : *right;
        struct value one = calculate(it.inquiry, sign, &x, &y);
        one = compares ? value_from_bits(type, -bits_of(&one))
                       : convert_value(it.inquiry, &one, type);
        memcpy(result.bytes + offset, one.bytes, type->size);
    }
    return result;
}

static struct value with_integer(struct evaluation it, struct node *node, const char *sign,
                                 const struct value *value, int integer)
{
    struct value other = value_from_bits(number_type(IR_SIGNED_TYPE, 4), integer);
    return combine_values(it, node, sign, value, &other);
}

static struct value evaluate_call(struct evaluation it, struct node *node)
{
    const struct symbol *size_type = number_type(IR_UNSIGNED_TYPE, 8);
    struct node *first = node->operands[0], *second = node->operands[1];
    const char *name = node->text + (*node->text == 'f');
    uint64_t position;
    if (ask_position(it, node, &position))
        return value_from_bits(size_type, position);
    if (first && !strcmp(name, "sizeof"))
        return value_from_bits(size_type, type_named_by(it, first)->size);
    struct value value = first ? operand_of(it, first) : (struct value){0};
    if (first && second && (!strcmp(name, "min") || !strcmp(name, "max"))) {
        struct value other = operand_of(it, second);
        return combine_values(it, node, name, &value, &other);
    }
    if (first && !strcmp(name, "abs")) {
        const struct symbol *type = bare_type(&value);
        struct value negated = with_integer(it, node, "*", &value, -1);
        return without_aliases(type->kind == IR_VECTOR_TYPE ? type->type : type)->kind ==
                       IR_UNSIGNED_TYPE
                   ? value
                   : combine_values(it, node, "max", &value, &negated);
    }
    if (!first || (strcmp(name, "isnan") != 0 && strcmp(name, "isinf") != 0))
        turn_down(it.inquiry,
                  "cannot call '%s' so; only get_global_id and its kin, sizeof, min, "
                  "max, abs, isnan and isinf",
                  node->text);
    value = convert_value(it.inquiry, &value, number_type(IR_FLOAT_TYPE, 8));
    return value_from_bits(number_type(IR_SIGNED_TYPE, 4), name[2] == 'n'
                                                               ? isnan(real_of(&value)) != 0
                                                               : isinf(real_of(&value)) != 0);
}

static struct value evaluate_unary(struct evaluation it, struct node *node)
{
    if (*node->text == '&') {
        struct value place = value_of(it, node->operands[0]);
        if (!place.is_in_memory)
            turn_down(it.inquiry, "that is in a register, and has no address");
        return value_from_bits(make_pointer(node->made, place.type), (uintptr_t)place.home);
    }
    struct value value = operand_of(it, node->operands[0]);
    switch (*node->text) {
    case '*':
        return pointee_of(it, value, 0);
    case '!':
        return with_integer(it, node, "==", &value, 0);
    case '~':
        return with_integer(it, node, "^", &value, -1);
    default:
        return with_integer(it, node, "*", &value, *node->text == '-' ? -1 : 1);
    }
}

static struct value evaluate_subscript(struct evaluation it, struct node *node)
{
    struct value row = value_of(it, node->operands[0]);
    const struct symbol *type = bare_type(&row);
    int64_t index = integer_of(it, node->operands[1]);
    if (type->kind != IR_ARRAY_TYPE && type->kind != IR_VECTOR_TYPE)
        return pointee_of(it, row, index);
    if ((uint64_t)index >= type->number && (type->number || !row.is_in_memory))
        turn_down(it.inquiry, "index %" PRId64 " is outside %s", index, name_of_type(it, &row));
    return part_of(&row, type->type, index * type->type->size);
}

static struct value evaluate_run(struct evaluation it, struct node *node)
{
    struct value first = value_of(it, node->operands[0]);
    int64_t length = integer_of(it, node->operands[1]);
    if (!first.is_in_memory || length < 1 || length > INT32_MAX)
        turn_down(it.inquiry, "@ needs an element in memory before it, and a count after it");
    first.type = make_row(node->made, IR_ARRAY_TYPE, first.type, length);
    return first;
}

static struct value evaluate_binary(struct evaluation it, struct node *node)
{
    const char *sign = node->text;
    struct value left = operand_of(it, node->operands[0]),
                 right = operand_of(it, node->operands[1]);
    bool left_points = bare_type(&left)->kind == IR_POINTER_TYPE;
    bool right_points = bare_type(&right)->kind == IR_POINTER_TYPE;
    if (!(left_points || right_points) || !strchr("+-", *sign))
        return combine_values(it, node, sign, &left, &right);
    const struct value *pointer = left_points ? &left : &right,
                       *other = left_points ? &right : &left;
    uint64_t stride = bare_type(pointer)->type->size ?: 1, steps = bits_of(other);
    if (left_points && right_points && *sign == '-')
        return value_from_bits(number_type(IR_SIGNED_TYPE, 8),
                               (int64_t)(bits_of(&left) - steps) / (int64_t)stride);
    if (!is_integer_type(other->type) || (right_points && *sign == '-'))
        turn_down(it.inquiry, "a pointer moves only by an integer");
    return value_from_bits(pointer->type,
                           bits_of(pointer) + (*sign == '-' ? -steps : steps) * stride);
}

static struct value evaluate_operator(struct evaluation it, struct node *node)
{
    const char *sign = node->text;
    struct node *const *operands = node->operands;
    if (!operands[1])
        return evaluate_unary(it, node);
    if (*sign == '?')
        return value_of(it, operands[holds(it.inquiry, it.view, operands[0]) ? 1 : 2]);
    if (strcmp(sign, "&&") != 0 && strcmp(sign, "||") != 0)
        return (*sign == '['   ? evaluate_subscript
                : *sign == '@' ? evaluate_run
                               : evaluate_binary)(it, node);
    bool first = holds(it.inquiry, it.view, operands[0]);
    return value_from_bits(number_type(IR_SIGNED_TYPE, 4),
                           first == (*sign == '|') ? first
                                                   : holds(it.inquiry, it.view, operands[1]));
}

struct value evaluate(struct inquiry *inquiry, const struct viewpoint *view, struct node *node)
{
    struct evaluation it = {inquiry, view};
    switch (node->kind) {
    case NODE_NUMBER:
        return value_from_bits(node->type, node->bits);
    case NODE_NAME:
        return evaluate_name(it, node);
    case NODE_CALL:
        return evaluate_call(it, node);
    case NODE_MEMBER:
        return evaluate_member(it, node);
    case NODE_OPERATOR:
        return evaluate_operator(it, node);
    case NODE_CAST:
        break;
    }
    struct value value = operand_of(it, node->operands[0]);
    return convert_value(inquiry, &value, type_of_cast(it, node));
}

bool holds(struct inquiry *inquiry, const struct viewpoint *view, struct node *condition)
{
    struct value value = operand_of((struct evaluation){inquiry, view}, condition);
    return convert_value(inquiry, &value, number_type(IR_BOOL_TYPE, 1)).bytes[0];
}
