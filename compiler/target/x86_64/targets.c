/* The instruction sets of x86-64, and which of them the host has. */
#include "compiler/target/target.h"

#include <cpuid.h>
#include <pthread.h>

enum { HOST, AVX512, AVX2, SSE }; /* as in INSTRUCTION_SETS */

static struct target targets[] = {
    [AVX512] = {"x86-64-v4", .vector_bits = 512, .vector_registers = 32, .cheap_spills = 12,
                .has_mask_registers = true, .has_masked_accesses = true, .has_gathers = true,
                .has_scatters = true, .converts_longs = true, .has_slow_roots = true, .fuses = true,
                .updates_fence = true, .keeps_order = true},
    [AVX2] = {"x86-64-v3", .vector_bits = 256, .vector_registers = 16, .cheap_spills = 8,
              .has_masked_accesses = true, .has_gathers = true, .fuses = true,
              .updates_fence = true, .keeps_order = true},
    [SSE] = {"x86-64-v2", .vector_bits = 128, .vector_registers = 16, .cheap_spills = 8,
             .updates_fence = true, .keeps_order = true},
};

static void fit_to_host(void)
{
    unsigned newest = __builtin_cpu_supports("x86-64-v4")   ? AVX512
                      : __builtin_cpu_supports("x86-64-v3") ? AVX2
                                                            : SSE;
    for (unsigned set = HOST; set < newest; set++)
        targets[set] = targets[newest];
    targets[HOST].processor = NULL;
    targets[HOST].fuses = __builtin_cpu_supports("fma");
}

const struct target *target_for(unsigned instruction_set)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fit_to_host);
    return &targets[instruction_set];
}

/* The model, its features, and which registers the system lets it use. */
void identify_processor(unsigned facts[PROCESSOR_FACTS])
{
    unsigned unused;
    __get_cpuid(1, &facts[0], &unused, &facts[1], &facts[2]);
    __get_cpuid_count(7, 0, &unused, &facts[3], &facts[4], &facts[5]);
    __get_cpuid_count(7, 1, &facts[6], &unused, &unused, &facts[7]);
    facts[8] = __builtin_cpu_supports("avx");
    facts[9] = __builtin_cpu_supports("avx512f");
}
