/* The memory of a work-group. What kernels address is mapped apart from the heap, so that a small
 * overrun of local or private memory spoils nothing of the host's. */
#include "device/progress/work_group.h"

#include "compiler/target/target.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    /* A masked access that reaches into a page not yet in use takes a slow trap each time, so no
     * area starts at the start of one. */
    LEAD = 4 * FRAME_ALIGNMENT,
    PADDING = VARIANT_PADDING,
    FENCE = 256 << 10, /* whole pages, of any size */
    /* Keeps the starts of the two areas out of the same cache sets. */
    STAGGER = 17 * FRAME_ALIGNMENT,
};

static bool map_areas(struct work_group *group, size_t fence)
{
    size_t page = getpagesize();
    size_t slack = group->alignment > FRAME_ALIGNMENT ? round_up(group->alignment, page) : 0;
    size_t inside = round_up(3 * PADDING + STAGGER + group->most_register_bytes, page) + page +
                    group->most_local_bytes + 2 * slack;
    uint8_t *mapping = mmap(NULL, inside + 2 * fence, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED)
        return false;
    if (fence) {
        mprotect(mapping, fence, PROT_NONE);
        mprotect(mapping + fence + inside, fence, PROT_NONE);
    }
    group->mapping = mapping;
    group->mapping_size = inside + 2 * fence;
    uintptr_t start = (uintptr_t)mapping + fence;
    group->registers = (uint8_t *)round_up(start + PADDING + STAGGER, group->alignment);
    group->place.local_memory = (uint8_t *)round_up(
        start + inside - slack - PADDING - group->most_local_bytes - page + LEAD, group->alignment);
    return true;
}

static uint64_t at_least(uint64_t bytes, uint64_t least)
{
    return round_up(bytes > least ? bytes : least, getpagesize());
}

/* A fenced one is a core's own, and lasts: it gets room for most launches to come. Pages that are
 * never touched cost nothing. */
struct work_group *work_group_new(const struct launch *launch, bool fenced)
{
    struct work_group *group = calloc(1, sizeof(*group));
    if (!group)
        return NULL;
    const struct device_limits *limits = launch->limits;
    group->most_items = fenced ? IR_MAX_GROUP : (uint32_t)round_up(launch->items, IR_MAX_WIDTH);
    group->most_local_bytes =
        at_least(launch->request->local_bytes, fenced ? limits->local_bytes : 0);
    group->most_register_bytes = at_least(launch->register_bytes, fenced ? 1 << 20 : 0);
    group->alignment =
        launch->module->alignment > FRAME_ALIGNMENT ? launch->module->alignment : FRAME_ALIGNMENT;
    group->is_fenced = fenced;
    group->place.scheduler = &group->scheduler;
    if (scheduler_create(&group->scheduler, limits->named_barriers, group->most_items) &&
        map_areas(group, fenced ? FENCE : 0))
        return group;
    work_group_free(group);
    return NULL;
}

void work_group_free(struct work_group *group)
{
    if (group->mapping)
        munmap(group->mapping, group->mapping_size);
    scheduler_destroy(&group->scheduler);
    free(group);
}

static void dump_gateway_event(void *group, const struct core_event *event)
{
    static const char *const banks[] = {"named", "vendor", "work-group", "split", "sub-group"};
    if (event->kind != CORE_SIGNAL && event->kind != CORE_LEAVE && event->kind != CORE_RELEASE)
        return;
    char what[64] = "release";
    if (event->kind != CORE_RELEASE)
        snprintf(what, sizeof(what), "%s by lanes 0x%" PRIx64 " from work-item %u",
                 event->kind == CORE_SIGNAL ? "signal" : "leave", event->lanes.mask,
                 event->lanes.base);
    fprintf(stderr, "work-group %" PRIu64 ", %s barrier %u, phase %" PRIu64 ": %s\n",
            ((struct work_group *)group)->place.index, banks[event->barrier.bank],
            event->barrier.number, event->phase, what);
}

void work_group_begin(struct work_group *group, const struct launch *launch, uint64_t index,
                      const uint64_t id[3], const uint64_t local_size[3])
{
    struct group_place *place = &group->place;
    uint32_t width = launch->module->width;
    memcpy(place->id, id, sizeof(place->id));
    memcpy(place->local_size, local_size, sizeof(place->local_size));
    place->index = index;
    place->items = (uint32_t)(local_size[0] * local_size[1] * local_size[2]);
    place->sub_groups = (place->items + width - 1) >> __builtin_ctz(width);
    group->state = ROUND_RESTING;
    group->restless = false;
    group->useful_turns = 0;
    group->scheduler.listener = (struct listener){
        launch->options->dump & OPTION_DUMP_GATEWAY ? dump_gateway_event : NULL, .context = group};
    group->scheduler.policy = launch->policy;
    scheduler_reset(&group->scheduler, launch->module, place->sub_groups);
}

uint64_t work_group_bytes(const struct launch *launch)
{
    uint64_t tables = launch->items * (sizeof(struct entry) + sizeof(uint32_t)) + getpagesize();
    return sizeof(struct work_group) + tables +
           round_up(launch->request->local_bytes, getpagesize()) +
           round_up(STAGGER + launch->register_bytes, getpagesize());
}
