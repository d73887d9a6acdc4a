/* Memory accesses, a lane at a time. A kernel's pointers are the host's, and need not be aligned.
 */
#include "device/engines/interpreter/access.h"

#include "device/base/item_set.h"
#include "device/engines/interpreter/arithmetic.h"

/* Runs `statement` with `unit` as the unsigned integer of that many bytes. */
#define WITH_UNIT(bytes, statement) \
    do {                            \
        if ((bytes) == 4) {         \
            typedef uint32_t unit;  \
            statement;              \
        } else if ((bytes) == 8) {  \
            typedef uint64_t unit;  \
            statement;              \
        } else if ((bytes) == 1) {  \
            typedef uint8_t unit;   \
            statement;              \
        } else {                    \
            typedef uint16_t unit;  \
            statement;              \
        }                           \
    } while (0)

/* Races are the kernel's own affair, and other cores run it too. */
#define KERNEL_MEMORY __attribute__((no_sanitize("thread", "address", "undefined")))
#define UNIT_AT(address) \
    (((struct __attribute__((packed, may_alias)) { unit value; } *)(address))->value)

KERNEL_MEMORY static void load(const uint64_t *pointers, uint64_t offset, unsigned bytes,
                               uint64_t lanes, uint64_t *out)
{
    WITH_UNIT(bytes, EACH_LANE (lane, lanes) out[lane] = UNIT_AT(pointers[lane] + offset));
}

KERNEL_MEMORY static void store(const uint64_t *pointers, uint64_t offset, unsigned bytes,
                                uint64_t lanes, const uint64_t *in)
{
    WITH_UNIT(bytes, EACH_LANE (lane, lanes) UNIT_AT(pointers[lane] + offset) = (unit)in[lane]);
}

uint64_t peek(uint64_t address, unsigned bytes)
{
    uint64_t value;
    load(&address, 0, bytes, 1, &value);
    return value;
}

static bool would_alter(const uint64_t *pointers, uint64_t offset, unsigned bytes, uint64_t lanes,
                        const uint64_t *in)
{
    uint64_t before[IR_MAX_WIDTH];
    load(pointers, offset, bytes, lanes, before);
    EACH_LANE (lane, lanes)
        if (before[lane] != in[lane])
            return true;
    return false;
}

KERNEL_MEMORY static uint64_t load_atomically(uint64_t address, unsigned bytes)
{
    WITH_UNIT(bytes, return __atomic_load_n((unit *)address, __ATOMIC_SEQ_CST));
}

/* Returns what was there. */
KERNEL_MEMORY static uint64_t replace(uint64_t address, unsigned bytes, uint64_t expected,
                                      uint64_t value)
{
    WITH_UNIT(bytes,
              return __sync_val_compare_and_swap((unit *)address, (unit)expected, (unit)value));
}

/* An atomic that would leave memory as it is only reads, so that spinning lanes do not take the
 * cache line from the core that they wait for. The fence stands for the write. */
static bool carry_out_atomic(const struct ir_op *op, const struct values *values, uint64_t lanes)
{
    enum ir_combine how = IR_ATOMIC_WHAT(op->immediate);
    const uint64_t *pointers = values_of(values, op->operands[0]);
    const uint64_t *given = values_of(values, op->operands[op->operand_count - 1]);
    const uint64_t *expected =
        how == IR_ATOMIC_COMPARE_EXCHANGE ? values_of(values, op->operands[1]) : NULL;
    uint64_t *out = values_of(values, op);
    unsigned bytes = ir_bytes(op->type);
    bool altered = false;
    if (how != IR_ATOMIC_LOAD && op->space != IR_LOCAL)
        __sync_synchronize();
    EACH_LANE (lane, lanes) {
        uint64_t old = load_atomically(pointers[lane], bytes), value, seen;
        for (;; old = seen) {
            value =
                expected && expected[lane] != old ? old : combine(how, op->type, old, given[lane]);
            if (value == old || (seen = replace(pointers[lane], bytes, old, value)) == old)
                break;
        }
        altered |= value != old;
        out[lane] = old;
    }
    return altered;
}

/* A volatile load acquires and a volatile store releases, on every processor. */
KERNEL_MEMORY static void order_volatile(const struct ir_op *op)
{
    if (op->flags & IR_VOLATILE)
        __atomic_thread_fence(__ATOMIC_ACQ_REL);
}

bool carry_out_access(const struct ir_op *op, const struct values *values, uint64_t lanes,
                      unsigned width)
{
    if (op->code == IR_ATOMIC)
        return carry_out_atomic(op, values, lanes);

    const uint64_t *pointers = values_of(values, op->operands[0]);
    unsigned bytes = ir_bytes(ir_access_type(op));
    bool altered = false;
    for (unsigned i = 0; i < op->components; i++) {
        if (op->code == IR_LOAD) {
            load(pointers, i * bytes, bytes, lanes, values_of(values, op) + i * width);
            order_volatile(op);
            continue;
        }
        const uint64_t *in = values_of(values, op->operands[1 + i]);
        if (op->flags & IR_VOLATILE && op->space != IR_PRIVATE)
            altered |= would_alter(pointers, i * bytes, bytes, lanes, in);
        order_volatile(op);
        store(pointers, i * bytes, bytes, lanes, in);
    }
    return altered;
}
