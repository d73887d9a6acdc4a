/* C's conversions and arithmetic, on the values of the debugger. */
#include "device/debug/values.h"
#include "device/engines/interpreter/arithmetic.h"

#include <math.h>

bool is_signed_type(const struct symbol *type)
{
    type = without_aliases(type);
    return type->kind == IR_ENUM_TYPE ? without_aliases(type->type)->kind != IR_UNSIGNED_TYPE
                                      : type->kind == IR_SIGNED_TYPE;
}

static bool is_real(const struct value *value)
{
    return without_aliases(value->type)->kind == IR_FLOAT_TYPE;
}

uint64_t bits_of(const struct value *value)
{
    uint64_t bits = 0, size = value->type->size < sizeof(bits) ? value->type->size : sizeof(bits);
    memcpy(&bits, value->bytes, size);
    unsigned spare = (64 - 8 * size) % 64;
    return is_signed_type(value->type) ? (uint64_t)((int64_t)(bits << spare) >> spare) : bits;
}

double real_of(const struct value *value)
{
    uint64_t bits = bits_of(value), size = value->type->size;
    if (!is_real(value))
        return is_signed_type(value->type) ? (double)(int64_t)bits : (double)bits;
    return to_real(bits, size);
}

struct value value_from_bits(const struct symbol *type, uint64_t bits)
{
    struct value value = {.type = type};
    memcpy(value.bytes, &bits, sizeof(bits));
    return value;
}

static struct value value_from_real(const struct symbol *type, double real)
{
    return value_from_bits(type, type->size == 2   ? from_f16((_Float16)real)
                                 : type->size == 4 ? from_f32((float)real)
                                                   : from_f64(real));
}

static void need_scalar(struct inquiry *inquiry, const struct symbol *type)
{
    enum ir_declaration_kind kind = without_aliases(type)->kind;
    if (kind == IR_VOID_TYPE || kind > IR_POINTER_TYPE || type->size > sizeof(uint64_t))
        turn_down(inquiry, "%s is no number of up to 64 bits",
                  type_name(&inquiry->words.arena, type));
}

struct value convert_value(struct inquiry *inquiry, const struct value *value,
                           const struct symbol *type)
{
    need_scalar(inquiry, value->type);
    need_scalar(inquiry, type);
    enum ir_declaration_kind kind = without_aliases(type)->kind;
    double real = real_of(value);
    if (kind == IR_FLOAT_TYPE)
        return value_from_real(type, real);
    if (kind == IR_BOOL_TYPE)
        return value_from_bits(type, real != 0);
    if (is_real(value) && !(real >= -0x1p63 && real < 0x1p64))
        turn_down(inquiry, "%g is outside the range of any integer", real);
    return value_from_bits(type, !is_real(value) ? bits_of(value)
                                 : real < 0      ? (uint64_t)(int64_t)real
                                                 : (uint64_t)real);
}

static const struct symbol *promoted(const struct value *value)
{
    uint64_t size = value->type->size;
    if (is_real(value))
        return number_type(IR_FLOAT_TYPE, size);
    return size < 4
               ? number_type(IR_SIGNED_TYPE, 4)
               : number_type(is_signed_type(value->type) ? IR_SIGNED_TYPE : IR_UNSIGNED_TYPE, size);
}

static const struct symbol *common_type(const struct symbol *a, const struct symbol *b)
{
    if ((a->kind == IR_FLOAT_TYPE) != (b->kind == IR_FLOAT_TYPE))
        return a->kind == IR_FLOAT_TYPE ? a : b;
    return a->size > b->size || (a->size == b->size && a->kind == IR_UNSIGNED_TYPE) ? a : b;
}

static enum ir_relation relation_of(const struct value *a, const struct value *b)
{
    uint64_t shift = is_signed_type(a->type) ? UINT64_C(1) << 63 : 0;
    uint64_t x = bits_of(a) + shift, y = bits_of(b) + shift;
    if (!is_real(a))
        return x < y ? IR_LESS : x > y ? IR_GREATER : IR_EQUAL;
    return real_of(a) < real_of(b)    ? IR_LESS
           : real_of(a) > real_of(b)  ? IR_GREATER
           : real_of(a) == real_of(b) ? IR_EQUAL
                                      : IR_UNORDERED;
}

/* The outcomes for which a comparison is true; 0 for any other operator. */
static unsigned outcomes_of(const char *sign)
{
    unsigned equal = sign[1] == '=' ? IR_EQUAL : 0;
    if (*sign == '!')
        return IR_LESS | IR_GREATER | IR_UNORDERED;
    if (*sign == '=' || *sign == sign[1])
        return equal;
    return *sign == '<' ? IR_LESS | equal : *sign == '>' ? IR_GREATER | equal : 0;
}

static uint64_t divide(struct inquiry *inquiry, const struct value *a, const struct value *b)
{
    uint64_t x = bits_of(a), y = bits_of(b);
    if (!y)
        turn_down(inquiry, "a division by zero");
    return !is_signed_type(a->type) ? x / y
           : y == UINT64_MAX        ? -x
                                    : (uint64_t)((int64_t)x / (int64_t)y);
}

static uint64_t calculate_integers(struct inquiry *inquiry, char sign, const struct value *a,
                                   const struct value *b)
{
    uint64_t x = bits_of(a), y = bits_of(b), count = y % (8 * a->type->size);
    /* clang-format off */
    switch (sign) {
    case '+': return x + y;
    case '-': return x - y;
    case '*': return x * y;
    case '/': return divide(inquiry, a, b);
    case '%': return x - divide(inquiry, a, b) * y;
    case '&': return x & y;
    case '|': return x | y;
    case '^': return x ^ y;
    case '<': return x << count;
    default:  return is_signed_type(a->type) ? (uint64_t)((int64_t)x >> count) : x >> count;
    }
    /* clang-format on */
}

struct value calculate(struct inquiry *inquiry, const char *sign, const struct value *left,
                       const struct value *right)
{
    need_scalar(inquiry, left->type);
    need_scalar(inquiry, right->type);
    bool shifts = !strcmp(sign, "<<") || !strcmp(sign, ">>");
    const struct symbol *type =
        shifts ? promoted(left) : common_type(promoted(left), promoted(right));
    struct value a = convert_value(inquiry, left, type), b = convert_value(inquiry, right, type);
    if (outcomes_of(sign))
        return value_from_bits(number_type(IR_SIGNED_TYPE, 4),
                               (outcomes_of(sign) & relation_of(&a, &b)) != 0);
    if (*sign == 'm')
        return relation_of(&a, &b) == (sign[1] == 'i' ? IR_GREATER : IR_LESS) ? b : a;
    if (!is_real(left) && !is_real(right))
        return value_from_bits(type, calculate_integers(inquiry, *sign, &a, &b));
    if (!strchr("+-*/", *sign))
        turn_down(inquiry, "%s needs integers", sign);
    double x = real_of(&a), y = real_of(&b);
    return value_from_real(type, *sign == '+'   ? x + y
                                 : *sign == '-' ? x - y
                                 : *sign == '*' ? x * y
                                                : x / y);
}
