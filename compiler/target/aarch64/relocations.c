/* The relocations that LLVM leaves in position-independent arm64 code. */
#include "compiler/target/target.h"

#include <elf.h>
#include <string.h>

/* An address is made in two instructions: its block of 4 KB, and its offset in that. */
enum { BLOCK_BITS = 12, BLOCK_MASK = (1 << BLOCK_BITS) - 1 };

static const char out_of_reach[] =
    "a relocation lies outside its section, or cannot reach its symbol";

static bool fits(int64_t value, unsigned bits)
{
    return value >> (bits - 1) == 0 || value >> (bits - 1) == -1;
}

static void set_field(char *place, unsigned first, unsigned bits, uint64_t value)
{
    uint32_t instruction, mask = ((UINT32_C(1) << bits) - 1) << first;
    memcpy(&instruction, place, sizeof(instruction));
    instruction = (instruction & ~mask) | ((uint32_t)value << first & mask);
    memcpy(place, &instruction, sizeof(instruction));
}

static const char *set_block(char *place, uintptr_t address)
{
    int64_t distance = (int64_t)((address >> BLOCK_BITS) - ((uintptr_t)place >> BLOCK_BITS));
    set_field(place, 29, 2, distance);
    set_field(place, 5, 19, distance >> 2);
    return fits(distance, 21) ? NULL : out_of_reach;
}

/* An access counts its offset in units of its own size. */
static const char *set_offset(char *place, uintptr_t address, unsigned size)
{
    set_field(place, 10, BLOCK_BITS, (address & BLOCK_MASK) / size);
    return address % size ? "a relocation's symbol is not aligned" : NULL;
}

static const char *set_branch(char *place, uintptr_t address)
{
    int64_t distance = (int64_t)(address - (uintptr_t)place) / 4;
    set_field(place, 0, 26, distance);
    return fits(distance, 26) ? NULL : out_of_reach;
}

static const char *set_data(const struct relocation *relocation, uint64_t value, size_t size)
{
    if (size > relocation->room || !fits((int64_t)value, 8 * size))
        return out_of_reach;
    memcpy(relocation->place, &value, size);
    return NULL;
}

void write_stub(char *stub, const uintptr_t *slot)
{
    /* adrp x16, 0; ldr x16, [x16]; br x16 */
    static const uint32_t indirect_jump[] = {0x90000010, 0xf9400210, 0xd61f0200};
    memcpy(stub, indirect_jump, sizeof(indirect_jump));
    set_block(stub, (uintptr_t)slot);
    set_offset(stub + sizeof(*indirect_jump), (uintptr_t)slot, sizeof(*slot));
}

const char *apply_relocation(const struct relocation *relocation)
{
    char *place = relocation->place;
    uintptr_t symbol = relocation->symbol + relocation->addend;
    if (relocation->room < sizeof(uint32_t))
        return out_of_reach;
    /* clang-format off */
    switch (relocation->type) {
    case R_AARCH64_ABS64:               return set_data(relocation, symbol, 8);
    case R_AARCH64_PREL64:              return set_data(relocation, symbol - (uintptr_t)place, 8);
    case R_AARCH64_PREL32:              return set_data(relocation, symbol - (uintptr_t)place, 4);
    case R_AARCH64_CALL26:
    case R_AARCH64_JUMP26:              return set_branch(place, relocation->callee + relocation->addend);
    case R_AARCH64_ADR_PREL_PG_HI21:    return set_block(place, symbol);
    case R_AARCH64_ADD_ABS_LO12_NC:
    case R_AARCH64_LDST8_ABS_LO12_NC:   return set_offset(place, symbol, 1);
    case R_AARCH64_LDST16_ABS_LO12_NC:  return set_offset(place, symbol, 2);
    case R_AARCH64_LDST32_ABS_LO12_NC:  return set_offset(place, symbol, 4);
    case R_AARCH64_LDST64_ABS_LO12_NC:  return set_offset(place, symbol, 8);
    case R_AARCH64_LDST128_ABS_LO12_NC: return set_offset(place, symbol, 16);
    case R_AARCH64_ADR_GOT_PAGE:        return set_block(place, relocation->slot);
    case R_AARCH64_LD64_GOT_LO12_NC:    return set_offset(place, relocation->slot, 8);
    default:                            return "a relocation is of an unknown type";
    }
    /* clang-format on */
}

/* The processor converts halves by itself. */
void *runtime_function(const char *name)
{
    (void)name;
    return NULL;
}
