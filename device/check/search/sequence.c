/* Keeps the graph closed, as a set of earlier accesses for each. */
#include "device/check/search/sequence.h"

bool needs_sequence(const struct views *views)
{
    bool has_sequential = false, has_weaker = false;
    for (uint32_t id = 0; id < views->module->op_count; id++) {
        const struct ir_op *op = views->module->ops[id];
        bool is_sequential = views->orderings[id].is_sequential;
        if (is_sequential && !ir_communicates(op))
            return false;
        has_sequential |= is_sequential;
        has_weaker |= ir_communicates(op) && (!is_sequential || op->flags & IR_FAILS_RELAXED);
    }
    return has_sequential && has_weaker;
}

static uint64_t writes_passed_over(const struct sequence *sequence, const struct sequenced *access)
{
    uint64_t passed = 0;
    for (uint32_t i = 0; i < sequence->count; i++) {
        const struct sequenced *other = &sequence->accesses[i];
        if (other->word == access->word && other->writes && other->time > access->time)
            passed |= lane_bit(i);
    }
    return passed;
}

bool sequence_allows(const struct sequence *sequence, const view known, struct sequenced *access)
{
    access->earlier = 0;
    for (uint32_t i = 0; i < sequence->count; i++) {
        const struct sequenced *other = &sequence->accesses[i];
        bool is_older = other->word == access->word &&
                        (other->writes || access->writes ? other->time <= access->time
                                                         : other->time < access->time);
        if (is_older || known_time(known[DOMAIN_GLOBAL], i) || known_time(known[DOMAIN_LOCAL], i))
            access->earlier |= lane_bit(i) | other->earlier;
    }
    return !(access->earlier & writes_passed_over(sequence, access));
}

void sequence_add(struct sequence *sequence, struct sequenced access, uint32_t time)
{
    uint64_t passed = writes_passed_over(sequence, &access);
    for (uint32_t i = 0; i < sequence->count; i++)
        if ((lane_bit(i) | sequence->accesses[i].earlier) & passed)
            sequence->accesses[i].earlier |= lane_bit(sequence->count) | access.earlier;
    access.time = access.writes ? time : access.time;
    sequence->accesses[sequence->count++] = access;
}
