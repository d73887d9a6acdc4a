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
    static const struct target targets[] = {{NULL, NEON_TRAITS}, {"generic", NEON_TRAITS}};
    return &targets[instruction_set];
}

void identify_processor(unsigned facts[PROCESSOR_FACTS])
{
    const unsigned long features[] = {getauxval(AT_HWCAP), getauxval(AT_HWCAP2)};
    memcpy(facts, features, sizeof(features));
}
