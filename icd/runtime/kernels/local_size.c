/* Chooses local sizes: rows that fill whole sub-groups, enough work-groups for every core, and
 * powers of two where possible, since each new size is a variant to compile. */
#include "icd/runtime/kernels/local_size.h"
#include "icd/runtime/base/platform.h"

enum {
    GOOD_ROW = 32,             /* a whole sub-group of the usual width */
    TILE_ROW = 256,            /* in two dimensions, so that a work-group spans a few rows */
    FEW_ITEMS = 1024,          /* too few for their grouping to matter */
    GROUPS_PER_CORE = 8,       /* to even out their running times */
    PRIVATE_BYTES = 256 << 10, /* of a work-group, to stay in a core's own cache */
};

static uint64_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* The limit is a power of two. */
static uint64_t even_divisor(uint64_t number, uint64_t limit)
{
    return smaller(number & -number, limit);
}

static uint64_t any_divisor(uint64_t number, uint64_t limit)
{
    uint64_t divisor = smaller(number, limit);
    while (number % divisor)
        divisor--;
    return divisor;
}

static uint64_t power_of_two_within(uint64_t limit)
{
    return UINT64_C(1) << (63 - __builtin_clzl(limit));
}

/* 1024, 256, 64 or 32, within the device's limit. */
static uint64_t wanted_items(const struct ir_signature *signature,
                             const struct device_limits *limits, uint64_t total)
{
    uint64_t items = IR_MAX_GROUP;
    while (items > 2 * GOOD_ROW && (total / items < (uint64_t)GROUPS_PER_CORE * limits->cores ||
                                    signature->private_bytes > PRIVATE_BYTES / items))
        items /= 4;
    if (total / items < limits->cores)
        items = GOOD_ROW;
    return smaller(items, power_of_two_within(limits->group_size));
}

/* The result divides `length` unless a remainder is allowed and every divisor is poor. */
static uint64_t choose_row(const struct ir_signature *signature, uint64_t length, uint64_t limit,
                           bool is_only_row, bool may_leave_remainder)
{
    uint64_t row = even_divisor(length, limit);
    /* A tall tile of short rows would defeat the processor's prefetching. */
    if (!is_only_row && row >= GOOD_ROW && row < limit / 2)
        return GOOD_ROW * any_divisor(length / GOOD_ROW, limit / GOOD_ROW);
    if (row == length || row >= smaller(GOOD_ROW, limit))
        return row;
    if (length <= limit && (signature->sees_groups || (!is_only_row && length < 2 * GOOD_ROW)))
        return length;
    /* Remainders all share one variant, where divisors would each have their own. */
    if (may_leave_remainder && !signature->sees_groups)
        return limit;
    row = any_divisor(length, limit);
    return may_leave_remainder && row < GOOD_ROW / 2 ? limit : row;
}

void choose_local_size(const struct ir_signature *signature, const struct device_limits *limits,
                       bool may_leave_remainder, struct range *range)
{
    const uint64_t *global = range->global_size;
    uint64_t *local = range->enqueued_size, rows = global[1] * global[2];
    uint64_t wanted = wanted_items(signature, limits, global[0] * rows);
    uint64_t row_limit = rows % 2 ? wanted : smaller(wanted, TILE_ROW);
    local[0] = choose_row(signature, global[0], row_limit, rows == 1, may_leave_remainder);

    /* With a remainder, code for a single row is much the faster. */
    uint64_t items = local[0];
    for (unsigned i = 1; i < 3; i++) {
        uint64_t room = global[0] % local[0] ? 1 : wanted / items;
        local[i] = even_divisor(global[i], power_of_two_within(room));
        if (items * local[i] < GOOD_ROW)
            local[i] = any_divisor(global[i], room);
        items *= local[i];
    }
}

bool turn_local_size(const struct kernel_code *code, const struct device_limits *limits,
                     struct range *range)
{
    const struct ir_signature *signature = &code->module->signature;
    const uint64_t *global = range->global_size;
    if (!code->plan || !plan_runs_down_columns(code->plan) || range->enqueued_size[0] == 1 ||
        signature->sees_groups || signature->required_size[0])
        return false;
    struct range turned = {.global_size = {global[1], global[0], global[2]}};
    choose_local_size(signature, limits, false, &turned);
    if (turned.enqueued_size[0] < 2 * range->enqueued_size[1])
        return false;
    range->enqueued_size[0] = turned.enqueued_size[1];
    range->enqueued_size[1] = turned.enqueued_size[0];
    range->enqueued_size[2] = turned.enqueued_size[2];
    return true;
}

void improve_local_size(const struct ir_signature *signature, const struct device_limits *limits,
                        struct range *range)
{
    const uint64_t *local = range->enqueued_size;
    bool is_good = local[0] % (GOOD_ROW / 2) == 0 && local[0] * local[1] * local[2] >= GOOD_ROW;
    if (is_good || signature->sees_groups || signature->required_size[0] ||
        range_items(range) < FEW_ITEMS)
        return;
    struct variant variant = {0};
    device_choose_variant(platform_device(), signature->name, &variant);
    if (variant.vector && !variant.interruptible)
        choose_local_size(signature, limits, true, range);
}
