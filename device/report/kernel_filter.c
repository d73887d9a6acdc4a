/* A bit for each pattern of --check-kernel. */
#include "device/report/kernel_filter.h"

#include "device/report/launcher_link.h"
#include "device/report/report.h"

#include <fnmatch.h>
#include <stdatomic.h>
#include <string.h>

static _Atomic uint64_t matched;
static _Atomic(const struct options *) unjudged; /* of a process that has launched a kernel */

void filter_note_match(const struct options *options, const char *pattern)
{
    for (unsigned i = 0; i < options->check_kernels.count; i++)
        if (!strcmp(options->check_kernels.items[i], pattern) &&
            !(atomic_fetch_or(&matched, lane_bit(i)) >> i & 1))
            ask_launcher(LAUNCHER_NOTE_MATCH, (struct bytes){pattern, strlen(pattern)}, NULL);
}

void filter_note_launch(const struct options *options, const char *kernel)
{
    for (unsigned i = 0; i < options->check_kernels.count; i++) {
        unjudged = options;
        if (!(matched >> i & 1) && !fnmatch(options->check_kernels.items[i], kernel, 0))
            filter_note_match(options, options->check_kernels.items[i]);
    }
}

bool filter_finish(const struct options *options)
{
    bool all_match = true;
    for (unsigned i = 0; i < options->check_kernels.count && options->check & CHECKS_OF_KERNELS;
         i++) {
        if (matched >> i & 1)
            continue;
        struct report report = {.kind = "nothing checked"};
        report_summary(&report, "--check-kernel '%s' matches no kernel that was launched",
                       options->check_kernels.items[i]);
        report_send(&report);
        all_match = false;
    }
    return all_match;
}

/* Before the totals are written. */
__attribute__((destructor(102))) static void finish_without_launcher(void)
{
    if (unjudged && !has_launcher())
        filter_finish(unjudged);
}
