/* Copies, fills and maps. */
#include "icd/runtime/memory/transfer.h"
#include "icd/runtime/base/platform.h"

#include "icd/runtime/memory/mapped.h"

#include <stdlib.h>
#include <string.h>

struct transfer {
    struct command command;
    struct place to, from;
    struct extent extent;
    bool maps_for_writing, ends_maps;
    struct span *mapped; /* owned until a map runs, which then cannot fail */
    size_t pattern_size;
    char pattern[];
};

static struct rows rows_of(struct place place, struct extent extent)
{
    return (struct rows){place.start,   extent.bytes,    extent.rows,
                         extent.slices, place.row_pitch, place.slice_pitch};
}

static char *row_at(struct place place, struct extent extent, size_t row)
{
    return rows_at(rows_of(place, extent), row);
}

static size_t row_count(struct extent extent)
{
    return extent.rows * extent.slices;
}

static bool is_dense(struct place place, struct extent extent)
{
    return (extent.rows == 1 || place.row_pitch == extent.bytes) &&
           (extent.slices == 1 || place.slice_pitch == extent.bytes * extent.rows);
}

struct span span_of_box(struct place place, struct extent extent)
{
    return rows_span(rows_of(place, extent));
}

static struct extent in_fewest_rows(struct place place, struct extent extent)
{
    return is_dense(place, extent) ? one_row(extent.bytes * row_count(extent)) : extent;
}

/* Walks both boxes' rows in the order of their addresses. */
bool boxes_overlap(struct place first, struct extent first_extent, struct place second,
                   struct extent second_extent)
{
    if (span_of_box(first, first_extent).end <= (uintptr_t)second.start ||
        span_of_box(second, second_extent).end <= (uintptr_t)first.start)
        return false;
    for (size_t i = 0, j = 0; i < row_count(first_extent) && j < row_count(second_extent);) {
        const char *a = row_at(first, first_extent, i), *b = row_at(second, second_extent, j);
        if (a + first_extent.bytes <= b)
            i++;
        else if (b + second_extent.bytes <= a)
            j++;
        else
            return true;
    }
    return false;
}

static void tell_of_write(const void *start, const void *source, size_t size)
{
    device_tell(platform_device(), (struct memory_event){MEMORY_WRITTEN, start, size, source});
}

/* A buffer that uses the host's memory may be read into that very memory, or near it. */
void copy_box(struct place to, struct place from, struct extent extent)
{
    if (is_dense(to, extent) && is_dense(from, extent))
        extent = one_row(extent.bytes * row_count(extent));
    for (size_t row = 0; row < row_count(extent); row++) {
        memmove(row_at(to, extent, row), row_at(from, extent, row), extent.bytes);
        tell_of_write(row_at(to, extent, row), row_at(from, extent, row), extent.bytes);
    }
}

static cl_int run_copy(struct command *command)
{
    const struct transfer *copy = (struct transfer *)command;
    struct place detour = {NULL, command->detour, copy->extent.bytes,
                           .slice_pitch = copy->extent.bytes * copy->extent.rows};
    device_begin_transfer(platform_device());
    copy_box(command->detour ? detour : copy->to, copy->from, copy->extent);
    device_end_transfer(platform_device());
    return CL_COMPLETE;
}

/* Doubles the filled part up to a piece that stays in the cache, then repeats that piece. */
static void fill_row(char *row, size_t size, const char *pattern, size_t pattern_size)
{
    enum { PIECE_BYTES = 16 << 10 };
    if (!size || !memcmp(pattern, pattern + 1, pattern_size - 1)) {
        memset(row, pattern[0], size);
        return;
    }
    memcpy(row, pattern, pattern_size);
    for (size_t filled = pattern_size, piece = filled; filled < size; filled += piece) {
        if (piece < PIECE_BYTES)
            piece = filled;
        memcpy(row + filled, row, piece < size - filled ? piece : size - filled);
    }
}

static cl_int run_fill(struct command *command)
{
    const struct transfer *fill = (struct transfer *)command;
    struct extent extent = in_fewest_rows(fill->to, fill->extent);
    device_begin_transfer(platform_device());
    for (size_t row = 0; row < row_count(extent); row++) {
        fill_row(row_at(fill->to, extent, row), extent.bytes, fill->pattern, fill->pattern_size);
        tell_of_write(row_at(fill->to, extent, row), NULL, extent.bytes);
    }
    device_end_transfer(platform_device());
    return CL_COMPLETE;
}

static cl_int run_map(struct command *command)
{
    struct transfer *map = (struct transfer *)command;
    struct extent extent = in_fewest_rows(map->to, map->extent);
    /* Between the rows of a part of an image lie pixels that are not mapped. */
    *map->mapped = span_at(map->to.start, extent.bytes);
    device_begin_transfer(platform_device());
    mapped_add(map->mapped);
    device_end_transfer(platform_device());
    map->mapped = NULL;
    for (size_t row = 0; map->maps_for_writing && row < row_count(extent); row++)
        tell_of_write(row_at(map->to, extent, row), NULL, extent.bytes);
    return CL_COMPLETE;
}

static cl_int run_unmap(struct command *command)
{
    const struct transfer *unmap = (struct transfer *)command;
    mapped_remove(unmap->to.start);
    return CL_COMPLETE;
}

static bool get_use(const struct command *command, size_t index, struct use *use)
{
    const struct transfer *transfer = (const struct transfer *)command;
    struct place place = index ? transfer->from : transfer->to;
    bool maps = command->run == run_map || command->run == run_unmap;
    *use = (struct use){
        .rows = rows_of(place, in_fewest_rows(place, transfer->extent)),
        .reads = index || maps,
        .writes = !index && (!maps || transfer->maps_for_writing),
        .is_exact = command->run != run_unmap || transfer->maps_for_writing,
        .is_lent = place.is_lent,
        .is_mapped = command->run == run_map,
        .is_unmapped = transfer->ends_maps,
        .is_borrowed = place.memory && place.memory->lender,
        .users = users_of(place.memory),
    };
    return index < 2 && place.start;
}

static void destroy_transfer(struct command *command)
{
    struct transfer *transfer = (struct transfer *)command;
    object_drop((struct object *)transfer->to.memory);
    object_drop((struct object *)transfer->from.memory);
    free(transfer->mapped);
    free(transfer);
}

static struct command *create_transfer(struct transfer fields, struct bytes pattern);

static struct command *duplicate_transfer(const struct command *command)
{
    const struct transfer *transfer = (const struct transfer *)command;
    return create_transfer(*transfer, (struct bytes){transfer->pattern, transfer->pattern_size});
}

static struct command *create_transfer(struct transfer fields, struct bytes pattern)
{
    struct transfer *transfer = malloc(sizeof(*transfer) + pattern.size);
    if (!transfer)
        return NULL;
    *transfer = fields;
    transfer->command.destroy = destroy_transfer;
    transfer->command.get_use = get_use;
    transfer->command.duplicate = duplicate_transfer;
    if (users_of(fields.to.memory) || users_of(fields.from.memory))
        transfer->command.sharing = SHARES_ITS_USES;
    transfer->pattern_size = pattern.size;
    if (pattern.size)
        memcpy(transfer->pattern, pattern.data, pattern.size);
    object_hold((struct object *)transfer->to.memory);
    object_hold((struct object *)transfer->from.memory);
    return &transfer->command;
}

struct command *copy_command(struct place to, struct place from, struct extent extent)
{
    struct transfer copy = {.command.run = run_copy, .to = to, .from = from, .extent = extent};
    return create_transfer(copy, (struct bytes){0});
}

struct command *fill_command(struct place to, struct extent extent, struct bytes pattern)
{
    struct transfer fill = {.command.run = run_fill, .to = to, .extent = extent};
    return create_transfer(fill, pattern);
}

struct command *map_command(struct place place, struct extent extent, bool for_writing)
{
    struct transfer map = {.command.run = run_map,
                           .to = place,
                           .extent = extent,
                           .maps_for_writing = for_writing,
                           .mapped = malloc(sizeof(struct span))};
    struct command *command = map.mapped ? create_transfer(map, (struct bytes){0}) : NULL;
    if (!command)
        free(map.mapped);
    return command;
}

struct command *unmap_command(struct mapped_box box)
{
    struct transfer unmap = {.command.run = run_unmap,
                             .to = box.place,
                             .extent = box.extent,
                             .maps_for_writing = box.for_writing,
                             .ends_maps = box.is_last};
    return create_transfer(unmap, (struct bytes){0});
}
