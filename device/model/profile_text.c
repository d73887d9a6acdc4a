/* Writes the profile for a terminal: each kernel's totals, then its source with a row of figures
 * beside each line. */
#include "device/model/advice.h"
#include "device/report/report.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_BARRIERS = 8 };

#define PLURAL(count) (count), ((count) == 1 ? "" : "s")

struct figure {
    char text[24];
};

/* In six characters, and blank for 0. */
static struct figure short_count(uint64_t count)
{
    struct figure figure = {""};
    const char *units = "\0kMGTP";
    for (uint64_t most = 1000000; count >= most; most = 100000, units++)
        count = (count + 500) / 1000;
    if (count)
        snprintf(figure.text, sizeof(figure.text), "%" PRIu64 "%.1s", count, units);
    return figure;
}

/* With one decimal, and a point whatever the host's locale. */
static struct figure tenths(double value)
{
    struct figure figure;
    unsigned rounded = (unsigned)(value * 10 + 0.5);
    snprintf(figure.text, sizeof(figure.text), "%u.%u", rounded / 10, rounded % 10);
    return figure;
}

void profile_write_launch(FILE *out, const char *name, uint64_t cycles,
                          const struct counters *total)
{
    fprintf(out,
            "heddle: timing of kernel %s: %" PRIu64 " cycles, %" PRIu64
            " instructions, %s%% lane utilisation\n",
            name, cycles, total->instructions, tenths(100 * lane_utilisation(total)).text);
}

static void write_verdict(FILE *out, const struct kernel_profile *kernel)
{
    struct verdict verdict = judge_kernel(kernel);
    double time = (double)nanoseconds_of(kernel->core, kernel->cycles);
    bool is_long = time >= 1e7;
    fprintf(out, "  time              %s %s at %u MHz\n", tenths(time / (is_long ? 1e6 : 1e3)).text,
            is_long ? "ms" : "us", kernel->core->clock);
    fprintf(out, "  bound by          %s\n", verdict.bound);
    for (const struct advice *each = verdict.advice; each < verdict.advice + verdict.advice_count;
         each++) {
        fprintf(out, "  %-18s", each == verdict.advice ? "to change" : "");
        report_write_words(out, each->line->line.file);
        fprintf(out, ":%u (%.0f%%): %s\n", each->line->line.number, 100 * each->share, each->text);
    }
    if (kernel->modelled_groups < kernel->groups)
        fprintf(out,
                "  sample            %" PRIu64
                " work-groups; their work is within %s%% of the mean of all\n",
                kernel->modelled_groups, tenths(100 * kernel->doubt).text);
}

static void write_totals(FILE *out, const struct kernel_profile *kernel)
{
    const struct counters *total = &kernel->total;
    fprintf(out, "  cycles            %" PRIu64 " on %u core%s\n", kernel->cycles,
            PLURAL(kernel->core->cores));
    fprintf(out, "  instructions      %" PRIu64 ", %s in a cycle\n", total->instructions,
            tenths(ratio(total->instructions, kernel->cycles)).text);
    fprintf(out, "  lane utilisation  %s%% of %u lanes\n",
            tenths(100 * lane_utilisation(total)).text, kernel->width);
    fprintf(out, "  occupancy         %s%%; %s%% possible: %s for %u work-group%s on a core\n",
            tenths(100 * achieved_occupancy(kernel)).text,
            tenths(100 * possible_occupancy(kernel)).text,
            kernel->limit == LIMIT_LOCAL_MEMORY || kernel->limit == LIMIT_REGISTERS
                ? limit_name(kernel->limit)
                : "room",
            PLURAL(kernel->groups_per_core));
    if (kernel->registers)
        fprintf(out, "  registers         %u for a work-item, and %" PRIu64 " bytes in memory\n",
                kernel->registers, kernel->spilled_bytes);
    fprintf(out,
            "  branches          %" PRIu64 ", with %" PRIu64 " divergent; branch switches: %" PRIu64
            "\n",
            total->branches, total->divergent_branches, total->branch_switches);
    if (total->global_accesses)
        fprintf(out, "  global accesses   %" PRIu64 ", with %s transactions each\n",
                total->global_accesses,
                tenths(ratio(total->transactions, total->global_accesses)).text);
    if (total->l2_bytes)
        fprintf(out,
                "  bytes             %" PRIu64 " asked for, %" PRIu64 " through L2, %" PRIu64
                " through DRAM\n",
                total->global_bytes, total->l2_bytes, total->dram_bytes);
    if (total->local_accesses)
        fprintf(out, "  local accesses    %" PRIu64 ", with %" PRIu64 " bank conflict%s\n",
                total->local_accesses, PLURAL(total->bank_conflicts));
    if (kernel->suspensions)
        fprintf(out, "  suspensions       %" PRIu64 "\n", kernel->suspensions);
}

static void write_share(FILE *out, const char *name, uint64_t cycles, uint64_t whole)
{
    fprintf(out, "    %-30s %12" PRIu64 " %5s%%", name, cycles,
            tenths(100 * ratio(cycles, whole)).text);
}

static void write_barriers(FILE *out, const struct kernel_profile *kernel)
{
    uint64_t whole = counters_stalled(&kernel->total), others = 0;
    for (uint32_t i = 0, shown = 0; i < profile_barrier_count(kernel->core); i++) {
        const struct barrier_counters *barrier = &kernel->barriers[i];
        if (!barrier->releases)
            continue;
        if (shown++ >= MOST_BARRIERS) {
            others += barrier->stalls;
            continue;
        }
        char name[sizeof(struct barrier_name) + 2];
        snprintf(name, sizeof(name), "  %s", barrier_name(i).text);
        write_share(out, name, barrier->stalls, whole);
        fprintf(out, "  %" PRIu64 " release%s\n", PLURAL(barrier->releases));
    }
    if (others) {
        write_share(out, "  other named barriers", others, whole);
        fputc('\n', out);
    }
}

static void write_stalls(FILE *out, const struct kernel_profile *kernel)
{
    uint64_t whole = counters_stalled(&kernel->total);
    fprintf(out, "  stalled cycles    %" PRIu64 ", summed over sub-groups\n", whole);
    for (unsigned cause = 0; cause < STALL_CAUSES; cause++) {
        if (!kernel->total.stalls[cause])
            continue;
        write_share(out, stall_name(cause), kernel->total.stalls[cause], whole);
        fputc('\n', out);
        if (cause == STALL_BARRIER)
            write_barriers(out, kernel);
    }
}

#define COLUMNS "%7s %6s %6s %6s %6s %-10s %5s %6s %4s %5s | "

static void write_line(FILE *out, const struct line_profile *each)
{
    const struct counters *counters = &each->counters;
    struct figure blank = {""};
    struct figure lanes = counters->instructions ? tenths(100 * lane_utilisation(counters)) : blank;
    struct figure transactions =
        counters->global_accesses ? tenths(ratio(counters->transactions, counters->global_accesses))
                                  : blank;
    fprintf(out, COLUMNS, short_count(counters->instructions).text, lanes.text,
            short_count(counters->divergent_branches).text,
            short_count(counters->branch_switches).text,
            short_count(counters_stalled(counters)).text,
            counters_stalled(counters) ? stall_name(main_cause(counters)) : "", transactions.text,
            short_count(counters->bank_conflicts).text, short_count(counters->conflict_ways).text,
            short_count(each->line.number).text);
    report_write_words(out, each->line.number ? each->line.text : "(no line)");
    fputc('\n', out);
}

static void write_lines(FILE *out, const struct kernel_profile *kernel)
{
    const char *file = NULL;
    LIST_EACH (each, kernel->lines) {
        if (!file || (strcmp(file, each->line.file) && each->line.number)) {
            fprintf(out, "\n" COLUMNS, "instr", "lanes%", "diverg", "switch", "stalls", "mostly",
                    "trans", "confl", "ways", "line");
            file = each->line.number ? each->line.file : each[kernel->lines.count > 1].line.file;
            report_write_words(out, file);
            fputc('\n', out);
        }
        write_line(out, each);
    }
}

void profile_write_text(FILE *out, const struct kernel_profile *kernels)
{
    for (const struct kernel_profile *kernel = kernels; kernel; kernel = kernel->next) {
        fprintf(out,
                "%sheddle: profile of kernel %s: %" PRIu64 " launch%s, %" PRIu64 " work-group%s",
                kernel == kernels ? "" : "\n", kernel->name, kernel->launches,
                kernel->launches == 1 ? "" : "es", PLURAL(kernel->groups));
        if (kernel->failed_launches)
            fprintf(out, "; %" PRIu64 " failed, and counted until then", kernel->failed_launches);
        fputc('\n', out);
        write_verdict(out, kernel);
        write_totals(out, kernel);
        write_stalls(out, kernel);
        write_lines(out, kernel);
    }
}
