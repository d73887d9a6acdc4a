/* printf's formatting: known answers, and seeded random formats that must do no harm. */
#include "compiler/ir/ir.h"
#include "device/base/choices.h"
#include "device/engines/print.h"

#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static _Alignas(8) uint8_t arguments[1024];
static size_t used;

static void add(const void *elements, uint32_t size, size_t count)
{
    struct ir_print_argument shape = {size, (uint32_t)count};
    memcpy(arguments + used, &shape, sizeof(shape));
    memcpy(arguments + used + sizeof(shape), elements, size * count);
    used += sizeof(shape) + round_up(size * count, 8);
}

#define ADD(type, ...) add((type[]){__VA_ARGS__}, sizeof(type), COUNT_OF(((type[]){__VA_ARGS__})))

static int64_t print(char *text, size_t size, const char *format)
{
    memset(arguments + used, 0, sizeof(struct ir_print_argument));
    used = 0;
    return format_print(text, size, format, arguments);
}

/* NULL for a call that must fail. */
static void expect(const char *format, const char *expected)
{
    char text[200] = "";
    assert_int_equal(print(text, sizeof(text), format), expected ? (int64_t)strlen(expected) : -1);
    if (expected)
        assert_string_equal(text, expected);
}

static void scalars_print_as_in_c(void **state)
{
    (void)state;
    ADD(int, -5), ADD(int, -1), ADD(int, 0x1ff), ADD(int64_t, INT64_MIN), ADD(int, 'x');
    expect("%+05d %u %#hhx %ld %-3c|100%%", "-0005 4294967295 0xff -9223372036854775808 x  |100%");
    ADD(double, 1.5), ADD(float, 0.25f), ADD(const char *, "héllo"), ADD(int, 4), ADD(int, 7);
    expect("%.2f %a %6.3s %*d", "1.50 0x1p-2    hé    7");
}

static void vectors_print_with_commas(void **state)
{
    (void)state;
    ADD(float, 1, 2, 3, 4), ADD(int8_t, -6, 5), ADD(uint16_t, 0x3c00, 0xc100), ADD(int, 1, 2, 3, 9);
    expect("%2.2v4hlf %#v2hhx %v2hg %3v3hld", "1.00,2.00,3.00,4.00 0xfa,0x5 1,-2.5   1,  2,  3");
}

static void wrong_calls_fail(void **state)
{
    (void)state;
    static const char *const formats[] = {"%d %d",         "%n", "%s", "%v2hld", "%",
                                          "%99999999999d", "%v"};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        ADD(int, 1);
        expect(formats[i], NULL);
    }
}

/* No argument is as large as a pointer, so that none is followed. FUZZ_ROUNDS makes a longer run.
 */
static void random_formats_stay_inside_the_text(void **state)
{
    (void)state;
    static const char letters[] = "%%%%%%%vvhhll*.-+ #0123468diuxXofegaAcspn\n\xc3";
    const char *rounds = getenv("FUZZ_ROUNDS");
    struct choices generator = (struct choices){.state = 1};
    unsigned printed = 0;
    for (long round = rounds ? strtol(rounds, NULL, 10) : 50000; round > 0; round--) {
        char format[12] = "", text[33] = {[32] = '!'};
        for (uint64_t i = choose(&generator, sizeof(format)); i; i--)
            format[i - 1] = letters[choose(&generator, (sizeof(letters) - 1))];
        ADD(int, (int)(choose(&generator, 99)) - 9), ADD(float, 1, 2, 3, 4), ADD(int8_t, 1, 2);
        int64_t length = print(text, sizeof(text) - 1, format);
        assert_int_equal(text[32], '!');
        printed += length > 0;
    }
    assert_true(printed > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scalars_print_as_in_c),
        cmocka_unit_test(vectors_print_with_commas),
        cmocka_unit_test(wrong_calls_fail),
        cmocka_unit_test(random_formats_stay_inside_the_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
