/* The instruction sets of arm64. Both have NEON; the host's may add atomics and arithmetic on
 * halves. */
#include "compiler/target/target.h"

#include <string.h>
#include <sys/auxv.h>

#define NEON_TRAITS                                                                        \
    .vector_bits = 128, .vector_registers = 32, .cheap_spills = 8, .converts_longs = true, \
    .fuses = true

const struct target *target_for(unsigned instruction_set)
{
    static const struct target host = {NULL, NEON_TRAITS, .updates_fence = true},
                               oldest = {"generic", NEON_TRAITS};
    return !instruction_set && getauxval(AT_HWCAP) & HWCAP_ATOMICS ? &host : &oldest;
}

void identify_processor(unsigned facts[PROCESSOR_FACTS])
{
    const unsigned long features[] = {getauxval(AT_HWCAP), getauxval(AT_HWCAP2)};
    memcpy(facts, features, sizeof(features));
}
