/* Parses C expressions by precedence climbing. Names are looked up when they are evaluated. */
#include "compiler/ir/spelling.h"
#include "device/debug/values.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_EXPRESSION = 1000 };

struct parser {
    struct inquiry *inquiry;
    struct arena *arena;
    const char *next;
};

/* A sign stands before those that it begins with. As in gdb, `p[0]@4` is four elements. */
static const struct binary {
    const char *sign;
    unsigned rank;
} binaries[] = {{"||", 1}, {"&&", 2}, {"==", 6}, {"!=", 6}, {"<<", 8}, {">>", 8}, {"<=", 7},
                {">=", 7}, {"|", 3},  {"^", 4},  {"&", 5},  {"<", 7},  {">", 7},  {"@", 9},
                {"+", 10}, {"-", 10}, {"*", 11}, {"/", 11}, {"%", 11}};

static char peek(struct parser *parser)
{
    parser->next += strspn(parser->next, " \t");
    return *parser->next;
}

static bool take(struct parser *parser, const char *sign)
{
    bool is_there = peek(parser) && !strncmp(parser->next, sign, strlen(sign));
    parser->next += is_there ? strlen(sign) : 0;
    return is_there;
}

static _Noreturn void stumble(struct parser *parser, const char *wanted)
{
    char next = peek(parser);
    if (next == '=')
        turn_down(parser->inquiry, "the debugger changes no value; == compares");
    turn_down(parser->inquiry, "expected %s %s%.40s%s", wanted, next ? "at '" : "at the end",
              parser->next, next ? "'" : "");
}

static void expect(struct parser *parser, const char *sign)
{
    if (!take(parser, sign))
        stumble(parser, sign);
}

static bool starts_name(char letter)
{
    return letter == '_' || (unsigned char)letter > 127 || isalpha(letter);
}

/* NULL if there is none. */
static const char *take_name(struct parser *parser)
{
    if (!starts_name(peek(parser)))
        return NULL;
    const char *start = parser->next;
    while (starts_name(*parser->next) || isdigit(*parser->next))
        parser->next++;
    return arena_format(parser->arena, "%.*s", (int)(parser->next - start), start);
}

static struct node *new_node(struct parser *parser, struct node node)
{
    return arena_copy(parser->arena, &node, sizeof(node));
}

static struct node *parse_number(struct parser *parser)
{
    char *integer_end, *real_end;
    errno = 0;
    uint64_t bits = strtoull(parser->next, &integer_end, 0);
    bool is_too_large = errno, is_decimal = *parser->next != '0';
    locale_t host = ir_use_plain_locale();
    double real = strtod(parser->next, &real_end);
    uselocale(host);
    struct node number = {.kind = NODE_NUMBER};
    if (real_end > integer_end) {
        parser->next = real_end + (tolower(*real_end) == 'f');
        struct value exact = {.type = number_type(IR_FLOAT_TYPE, 8)};
        memcpy(exact.bytes, &real, sizeof(real));
        number.type = parser->next > real_end ? number_type(IR_FLOAT_TYPE, 4) : exact.type;
        memcpy(&number.bits, convert_value(parser->inquiry, &exact, number.type).bytes,
               sizeof(bits));
        return new_node(parser, number);
    }
    if (is_too_large)
        stumble(parser, "a number of at most 64 bits");
    size_t letters = strspn(integer_end, "uUlL");
    bool is_unsigned = strcspn(integer_end, "uU") < letters;
    bool is_long =
        letters > is_unsigned || bits > (is_unsigned || !is_decimal ? UINT32_MAX : INT32_MAX);
    is_unsigned |= bits > (is_long ? INT64_MAX : INT32_MAX);
    parser->next = integer_end + letters;
    number.type = number_type(is_unsigned ? IR_UNSIGNED_TYPE : IR_SIGNED_TYPE, is_long ? 8 : 4);
    number.bits = bits;
    return new_node(parser, number);
}

static bool is_among(const char *name, const char *words, struct parser *parser)
{
    return strstr(words, arena_format(parser->arena, " %s ", name + strspn(name, "_")));
}

/* After a parenthesis. A name that is no built-in type's is taken for a type by what follows. */
static struct node *parse_type(struct parser *parser)
{
    static const char qualifiers[] =
        " const volatile global local constant private generic struct union enum signed ";
    const char *start = parser->next, *name = NULL;
    bool is_unsigned = false, is_surely_type = false;
    for (const char *word; (word = take_name(parser));) {
        bool is_qualifier = is_among(word, qualifiers, parser) || !strcmp(word, "unsigned");
        is_unsigned |= !strcmp(word, "unsigned");
        is_surely_type |= is_qualifier || find_type(NULL, word);
        name = is_qualifier || name ? name : word;
    }
    struct node cast = {NODE_CAST, .text = name ?: "int"};
    cast.text = is_unsigned ? arena_format(parser->arena, "u%s", cast.text) : cast.text;
    while (take(parser, "*"))
        cast.bits++;
    if ((name || is_surely_type) && take(parser, ")") &&
        (is_surely_type || cast.bits || starts_name(peek(parser)) || isdigit(peek(parser))) &&
        (is_surely_type || strncmp(parser->next, "if ", 3) != 0))
        return new_node(parser, cast);
    parser->next = start;
    return NULL;
}

static struct node *parse_choice(struct parser *parser);
static struct node *parse_unary(struct parser *parser);

static struct node *parse_primary(struct parser *parser)
{
    if (take(parser, "(")) {
        struct node *inner = parse_choice(parser);
        expect(parser, ")");
        return inner;
    }
    const char *next = parser->next;
    if (isdigit(*next) || (*next == '.' && isdigit(next[1])))
        return parse_number(parser);
    if (*next == '\'' && next[1] && next[2] == '\'') {
        parser->next += 3;
        return new_node(parser, (struct node){NODE_NUMBER, .type = number_type(IR_SIGNED_TYPE, 4),
                                              .bits = next[1]});
    }
    struct node named = {NODE_NAME, .text = take_name(parser)};
    if (!named.text)
        stumble(parser, "a value");
    if (!take(parser, "("))
        return new_node(parser, named);
    named.kind = NODE_CALL;
    if (!strcmp(named.text, "sizeof") && (named.operands[0] = parse_type(parser)))
        return new_node(parser, named);
    for (unsigned i = 0; i < 2 && peek(parser) != ')' && (!i || take(parser, ",")); i++)
        named.operands[i] = parse_choice(parser);
    expect(parser, ")");
    return new_node(parser, named);
}

static struct node *parse_postfix(struct parser *parser)
{
    for (struct node *node = parse_primary(parser);;) {
        if (take(parser, "[")) {
            node = new_node(parser, (struct node){NODE_OPERATOR, "[",
                                                  .operands = {node, parse_choice(parser)}});
            expect(parser, "]");
        } else if (take(parser, ".") || take(parser, "->")) {
            node =
                new_node(parser, (struct node){NODE_MEMBER, take_name(parser), .operands = {node}});
            if (!node->text)
                stumble(parser, "the name of a member");
        } else {
            return node;
        }
    }
}

static struct node *parse_unary(struct parser *parser)
{
    static const char *const signs[] = {"-", "+", "!", "~", "*", "&"};
    if (take(parser, "++") || take(parser, "--"))
        turn_down(parser->inquiry, "the debugger changes no value");
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (take(parser, signs[i]))
            return new_node(
                parser, (struct node){NODE_OPERATOR, signs[i], .operands = {parse_unary(parser)}});
    const char *start = parser->next;
    struct node *cast = take(parser, "(") ? parse_type(parser) : NULL;
    if (cast) {
        cast->operands[0] = parse_unary(parser);
        return cast;
    }
    parser->next = start;
    return parse_postfix(parser);
}

static struct node *parse_binary(struct parser *parser, unsigned least_rank)
{
    for (struct node *node = parse_unary(parser);;) {
        const char *before = parser->next;
        const struct binary *binary = binaries, *end = binaries + COUNT_OF(binaries);
        while (binary < end && !take(parser, binary->sign))
            binary++;
        if (binary == end || binary->rank < least_rank) {
            parser->next = before;
            return node;
        }
        node = new_node(parser,
                        (struct node){NODE_OPERATOR, binary->sign,
                                      .operands = {node, parse_binary(parser, binary->rank + 1)}});
    }
}

static struct node *parse_choice(struct parser *parser)
{
    struct node choice = {NODE_OPERATOR, "?", .operands = {parse_binary(parser, 0)}};
    if (!take(parser, "?"))
        return choice.operands[0];
    choice.operands[1] = parse_choice(parser);
    expect(parser, ":");
    choice.operands[2] = parse_choice(parser);
    return new_node(parser, choice);
}

struct node *parse_part(struct inquiry *inquiry, struct arena *arena, const char **text)
{
    struct parser parser = {inquiry, arena, *text};
    if (strlen(*text) > LONGEST_EXPRESSION)
        turn_down(inquiry, "an expression has at most %d bytes", LONGEST_EXPRESSION);
    struct node *node = parse_choice(&parser);
    char next = peek(&parser);
    *text = parser.next;
    if (next && next != ',' && strcmp(take_name(&parser) ?: "", "if") != 0) {
        parser.next = *text;
        stumble(&parser, "an operator");
    }
    return node;
}

struct node *parse_whole(struct inquiry *inquiry, struct arena *arena, const char *text)
{
    struct node *node = parse_part(inquiry, arena, &text);
    if (*text)
        stumble(&(struct parser){inquiry, arena, text}, "an operator");
    return node;
}
