/* Asks the system for its CPUs and memory, and reads the limits of control groups of version 1
 * and 2. */
#include "device/options/host.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The limit that one control group sets, or 0 or less for none. */
typedef long limit_reader(const char *folder);

/* The first line of a file, or an empty string. */
static char *read_line(char *line, int size, const char *folder, const char *name)
{
    char path[2 * PATH_MAX];
    snprintf(path, sizeof(path), "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file || !fgets(line, size, file))
        *line = '\0';
    if (file)
        fclose(file);
    return line;
}

static long read_number(const char *folder, const char *name)
{
    char line[64];
    return strtol(read_line(line, sizeof(line), folder, name), NULL, 10);
}

static long cpu_limit(const char *folder)
{
    char line[64], *rest;
    long quota = strtol(read_line(line, sizeof(line), folder, "cpu.max"), &rest, 10);
    long period = strtol(rest, NULL, 10);
    if (!*line) {
        quota = read_number(folder, "cpu.cfs_quota_us");
        period = read_number(folder, "cpu.cfs_period_us");
    }
    return quota > 0 && period > 0 ? (quota + period - 1) / period : 0;
}

static long memory_limit(const char *folder)
{
    return read_number(folder, "memory.max") ?: read_number(folder, "memory.limit_in_bytes");
}

/* A limit on any ancestor binds too. In a container, only the mount's own may be visible. */
static long within_ancestors(long amount, limit_reader *limit_of, const char *mount,
                             const char *group)
{
    char folder[2 * PATH_MAX];
    snprintf(folder, sizeof(folder), "%s%s/", mount, group);
    for (char *slash; (slash = strrchr(folder + strlen(mount), '/'));) {
        *slash = '\0';
        long limit = limit_of(folder);
        if (limit > 0 && limit < amount)
            amount = limit;
    }
    return amount;
}

/* The lines are "ID:CONTROLLERS:GROUP". Version 2 has one line, with no controllers. */
static long within_groups(long amount, limit_reader *limit_of, const char *root,
                          const char *controller)
{
    char line[PATH_MAX / 2], path[PATH_MAX];
    snprintf(path, sizeof(path), "%s/proc/self/cgroup", root);
    FILE *groups = fopen(path, "re");
    while (groups && fgets(line, sizeof(line), groups)) {
        char *group = line;
        line[strcspn(line, "\n")] = '\0';
        strsep(&group, ":");
        char *names = strsep(&group, ":");
        for (const char *name; group && (name = strsep(&names, ","));) {
            snprintf(path, sizeof(path), "%s/sys/fs/cgroup/%s", root, name);
            if (!*name || strcmp(name, controller) == 0)
                amount = within_ancestors(amount, limit_of, path, group);
        }
    }
    if (groups)
        fclose(groups);
    return amount;
}

uint32_t host_cpus(const char *root)
{
    cpu_set_t set;
    long cpus = sched_getaffinity(0, sizeof(set), &set) == 0 ? CPU_COUNT(&set)
                                                             : sysconf(_SC_NPROCESSORS_ONLN);
    return cpus > 1 ? (uint32_t)within_groups(cpus, cpu_limit, root, "cpu") : 1;
}

uint64_t host_memory_bytes(const char *root)
{
    long bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    return (uint64_t)within_groups(bytes, memory_limit, root, "memory");
}

uint64_t host_mapped_bytes(void)
{
    enum { WRITABLE_FIELD = 6 };
    char line[128], *rest = read_line(line, sizeof(line), "/proc/self", "statm");
    uint64_t pages = 0;
    for (int i = 0; i < WRITABLE_FIELD; i++)
        pages = strtoull(rest, &rest, 10);
    return pages ? pages * getpagesize() : UINT64_MAX;
}

struct span *host_readable_runs(struct arena *arena)
{
    jmp_buf *escape = arena->escape;
    arena->escape = NULL; /* a jump would leak the file */
    FILE *file = fopen("/proc/self/maps", "re");
    struct span *runs = NULL, *last = NULL;
    for (char line[2 * PATH_MAX], *rest; file && fgets(line, sizeof(line), file);) {
        uintptr_t start = strtoull(line, &rest, 16), end = strtoull(rest + 1, &rest, 16);
        if (rest[1] != 'r')
            continue;
        if (last && last->end == start)
            spans_remove(&runs, last);
        else if ((last = ARENA_NEW(arena, struct span, 1)))
            last->start = start;
        else
            break;
        last->end = end;
        spans_add(&runs, last);
    }
    if (file)
        fclose(file);
    arena->escape = escape;
    return runs;
}
