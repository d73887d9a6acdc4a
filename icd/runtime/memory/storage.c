/* Places allocations where kernels run fast and can do little harm. Each has a mapping of its own:
 *
 *     guard | slack, stagger | data | slack | guard
 *
 * A kernel that overruns a little lands in the slack, as it would land in a GPU's large pages. One
 * that runs away faults on a guard before it reaches another buffer or the host's heap. */
#include "icd/runtime/memory/storage.h"

#include "compiler/base/spans.h"
#include "compiler/ir/variant.h"
#include "device/options/host.h"
#include "icd/runtime/base/platform.h"
#include "icd/runtime/base/table_lock.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    HUGE_PAGE_BYTES = 2 << 20,
    GUARD_BYTES = 256 << 10,
    SLACK_BYTES = 2 * VARIANT_PADDING,

    /* Buffers that start at one offset in their pages compete for the same cache sets. */
    STAGGER_BYTES = (8 << 10) + 13 * MEMORY_ALIGNMENT,
    STAGGER_COUNT = 16,

    /* A process may have 65,530 areas, and each of our mappings takes up to three. */
    MAPPING_LIMIT = 8192,

    /* Freed mappings are kept for programs that make temporary buffers in a loop. */
    SPARE_LIMIT = 32,
    SPARE_BYTES_LIMIT = 64 << 20,
};

struct listed_block {
    struct span span; /* first */
    const char *data;
    size_t size; /* 0 while it is spare */
};

/* These change under the tables' lock. */
static atomic_uint mapping_count;
static _Atomic uint64_t open_bytes;
static struct span *mappings;

/* Oldest first. */
static struct storage spares[SPARE_LIMIT];
static size_t spare_count, spare_bytes;

static size_t open_size(size_t size)
{
    return round_up(size + 2 * SLACK_BYTES + STAGGER_COUNT * STAGGER_BYTES, getpagesize());
}

static bool map_block(struct storage *storage)
{
    static atomic_uint serial;
    size_t size = open_size(storage->size);
    size_t page = storage->size >= HUGE_PAGE_BYTES ? HUGE_PAGE_BYTES : getpagesize();
    size_t mapped_size = size + page + 2 * GUARD_BYTES;
    char *block = mmap(NULL, mapped_size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED)
        return false;
    char *start = (char *)round_up((uintptr_t)block + GUARD_BYTES, page);
    if (mprotect(start, size, PROT_READ | PROT_WRITE) ||
        !(storage->listed = malloc(sizeof(*storage->listed)))) {
        munmap(block, mapped_size);
        return false;
    }
    if (page == HUGE_PAGE_BYTES)
        madvise(start, size, MADV_HUGEPAGE);
    storage->block = block;
    storage->mapped_size = mapped_size;
    storage->data = start + SLACK_BYTES + serial++ % STAGGER_COUNT * STAGGER_BYTES;
    *storage->listed =
        (struct listed_block){span_at(block, mapped_size), storage->data, storage->size};
    lock_tables();
    spans_add(&mappings, &storage->listed->span);
    mapping_count++;
    open_bytes += size;
    unlock_tables();
    return true;
}

/* Under the tables' lock, before the block is unmapped. */
static void unlist_block(const struct storage *storage)
{
    spans_remove(&mappings, &storage->listed->span);
    free(storage->listed);
    mapping_count--;
    open_bytes -= open_size(storage->size);
}

static bool allocate_on_heap(struct storage *storage)
{
    storage->block = malloc(storage->size + 2 * MEMORY_ALIGNMENT);
    storage->data = (char *)round_up((uintptr_t)storage->block, MEMORY_ALIGNMENT);
    return storage->block != NULL;
}

static struct storage remove_spare(size_t index)
{
    struct storage spare = spares[index];
    spare_count--;
    spare_bytes -= spare.size;
    memmove(spares + index, spares + index + 1, (spare_count - index) * sizeof(*spares));
    return spare;
}

/* A use after a free shows only while the address is no other object's, so for the checkers only
 * the spare that would be the next to go is taken. */
static bool take_spare(struct storage *storage)
{
    bool waits = platform_options()->check & CHECK_BOUNDS;
    lock_tables();
    for (size_t index = waits ? spare_count == SPARE_LIMIT : spare_count;
         index-- && !storage->block;) {
        if (open_size(spares[index].size) != open_size(storage->size))
            continue;
        struct storage spare = remove_spare(index);
        storage->block = spare.block;
        storage->mapped_size = spare.mapped_size;
        storage->listed = spare.listed;
        storage->listed->size = storage->size;
        storage->data = spare.data;
    }
    unlock_tables();
    return storage->block != NULL;
}

static void keep_spare(const struct storage *storage)
{
    lock_tables();
    while (spare_count == SPARE_LIMIT || spare_bytes + storage->size > SPARE_BYTES_LIMIT) {
        struct storage oldest = remove_spare(0);
        unlist_block(&oldest);
        munmap(oldest.block, oldest.mapped_size);
    }
    storage->listed->size = 0;
    spares[spare_count++] = *storage;
    spare_bytes += storage->size;
    unlock_tables();
}

static bool is_large(const struct storage *storage)
{
    return storage->size >= VARIANT_LARGE;
}

void storage_borrow(struct storage *storage, struct context *context, void *data, size_t size)
{
    *storage = (struct storage){.context = context, .data = data, .size = size};
    if (is_large(storage))
        context->large_allocations++;
}

bool storage_allocate(struct storage *storage, struct context *context, size_t size)
{
    storage_borrow(storage, context, NULL, size);
    if (take_spare(storage))
        return true;
    if (mapping_count < MAPPING_LIMIT ? map_block(storage) : allocate_on_heap(storage))
        return true;
    storage_free(storage);
    return false;
}

void storage_free(struct storage *storage)
{
    if (is_large(storage))
        storage->context->large_allocations--;
    if (!storage->mapped_size) {
        free(storage->block);
    } else if (storage->size <= SPARE_BYTES_LIMIT) {
        keep_spare(storage);
    } else {
        lock_tables();
        unlist_block(storage);
        unlock_tables();
        munmap(storage->block, storage->mapped_size);
    }
    *storage = (struct storage){0};
}

size_t storage_room_at(const void *address)
{
    lock_tables();
    const struct listed_block *block =
        (const struct listed_block *)spans_overlapping(mappings, span_at(address, 1), NULL, NULL);
    size_t offset = block ? (uintptr_t)address - (uintptr_t)block->data : 0;
    size_t room = !block ? SIZE_MAX : offset < block->size ? block->size - offset : 0;
    unlock_tables();
    return room;
}

bool storage_is_ours(const void *address)
{
    return storage_room_at(address) != SIZE_MAX;
}

bool host_may_have_large_memory(void)
{
    return host_mapped_bytes() >= VARIANT_LARGE + open_bytes;
}
