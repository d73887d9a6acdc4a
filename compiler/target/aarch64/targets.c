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
    static const struct target oldest = {"generic", NEON_TRAITS};
    static const struct target with_atomics = {NULL, "+lse", NEON_TRAITS, .updates_fence = true};
    static const struct target with_halves = {NULL, "+lse,+fullfp16", NEON_TRAITS,
                                              .updates_fence = true};
    unsigned long features = instruction_set ? 0 : getauxval(AT_HWCAP);
    if (!(features & HWCAP_ATOMICS))
        return &oldest;
    return features & HWCAP_ASIMDHP ? &with_halves : &with_atomics;
}

void identify_processor(unsigned facts[PROCESSOR_FACTS])
{
    const unsigned long features[] = {getauxval(AT_HWCAP), getauxval(AT_HWCAP2)};
    memcpy(facts, features, sizeof(features));
}
