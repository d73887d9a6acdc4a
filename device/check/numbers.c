/* The checker of `bad number`. The compiler has worked out in notes whether each operation went
 * wrong; see compiler/front/optimize/number_notes.c. */
#include "device/check/check.h"
#include "device/engines/interpreter/arithmetic.h"

#include <inttypes.h>

enum { IS_FAULT, WHAT, FIRST_VALUE };

/* "3 / 0", or "1, 2, 3" for the arguments of a function. */
static const char *report_operands(struct report *report, const struct step *step, unsigned lane,
                                   struct ir_number_note what)
{
    const char *text = "";
    for (unsigned i = FIRST_VALUE; i < step->op->operand_count; i++) {
        uint64_t bits = operand_values(step, i)[lane];
        if (i > FIRST_VALUE)
            text = what.sign ? report_phrase(report, "%s %c ", text, what.sign)
                             : report_phrase(report, "%s, ", text);
        text = what.fault < IR_OVERFLOW ? report_phrase(report, "%s%.9g", text, to_f64(bits))
               : what.is_signed         ? report_phrase(report, "%s%" PRId64, text, (int64_t)bits)
                                        : report_phrase(report, "%s%" PRIu64, text, bits);
    }
    return text;
}

static void judge(void *state, const struct step *step)
{
    static const char *const faults[] = {
        [IR_NEW_NAN] = "a NaN from finite values",
        [IR_NEW_INFINITY] = "an infinity from finite values",
        [IR_BAD_CONVERSION] = "a conversion out of range",
        [IR_OVERFLOW] = "a signed overflow",
        [IR_ZERO_DIVISOR] = "a division by zero",
        [IR_WIDE_FACTOR] = "a factor of more than 24 bits",
    };
    struct check *check = state;
    uint64_t lanes = true_lanes(operand_values(step, IS_FAULT), step->lanes.mask);
    if (!lanes)
        return;
    struct ir_number_note what;
    memcpy(&what, &step->op->operands[WHAT]->immediate, sizeof(what));
    struct report *report =
        count_fault(check, (struct fault_site){"bad number", faults[what.fault], .op = step->op},
                    __builtin_popcountll(lanes));
    if (!report)
        return;
    report_summary(report, "%s: %s", faults[what.fault],
                   report_operands(report, step, first_lane(lanes), what));
    if (what.fault == IR_OVERFLOW || what.fault == IR_BAD_CONVERSION)
        report_summary(report, "%s does not fit %s integer of %u bits", report->summary,
                       what.is_signed ? "a signed" : "an unsigned", what.bits);
    report_actor(report, check, step->op, actor_of(step, first_lane(lanes)), "computed");
}

static unsigned hooks_for(void *state, const struct ir_op *op)
{
    (void)state;
    return is_note(op, IR_NOTE_NUMBER) << HOOK_BEFORE_OP;
}

static bool begin_launch(const struct observed_launch *observed, void **state)
{
    *state = check_of(observed);
    return true;
}

static bool is_wanted(const struct options *options)
{
    return options->check & CHECK_NUMBERS;
}

const struct observer number_checker = {
    .is_wanted = is_wanted,
    .is_checker = true,
    .begin_launch = begin_launch,
    .hooks_for = hooks_for,
    .before_op = judge,
};
