/* Writes and reads containers. Reading trusts nothing, and needs no alignment. */
#include "icd/runtime/building/container.h"

#include <xxhash.h>

enum { PART_ALIGNMENT = 16 };

static const char magic[] = {'\x89', 'H', 'e', 'd', 'd', 'l', 'e', '\n'};

struct header {
    char magic[sizeof(magic)];
    uint32_t version, reserved;
    XXH128_hash_t checksum; /* of all that follows it */
    uint32_t kind, part_count;
    uint64_t size;
    uint64_t part_sizes[CONTAINER_PART_LIMIT];
};

static size_t room_for(size_t part_size)
{
    return round_up(part_size + 1, PART_ALIGNMENT);
}

static XXH128_hash_t checksum(const char *data, size_t size)
{
    size_t start = offsetof(struct header, kind);
    return XXH3_128bits(data + start, size - start);
}

size_t container_size(const struct container *container)
{
    size_t size = sizeof(struct header);
    for (unsigned i = 0; i < container->part_count; i++)
        size += room_for(container->parts[i].size);
    return size;
}

void container_write(const struct container *container, void *out)
{
    struct header header = {
        .version = CONTAINER_VERSION,
        .kind = container->kind,
        .part_count = container->part_count,
        .size = container_size(container),
    };
    memcpy(header.magic, magic, sizeof(magic));
    char *next = (char *)out + sizeof(header);
    for (unsigned i = 0; i < container->part_count; i++) {
        size_t size = header.part_sizes[i] = container->parts[i].size;
        if (size)
            memcpy(next, container->parts[i].data, size);
        memset(next + size, 0, room_for(size) - size);
        next += room_for(size);
    }
    memcpy(out, &header, sizeof(header));
    header.checksum = checksum(out, header.size);
    memcpy(out, &header, sizeof(header));
}

const char *container_read(struct bytes bytes, struct container *container)
{
    const char *data = bytes.data;
    struct header header;
    if (bytes.size < sizeof(magic) || memcmp(data, magic, sizeof(magic)) != 0)
        return "it is not from Heddle";
    if (bytes.size < sizeof(header))
        return "it is truncated";
    memcpy(&header, data, sizeof(header));
    if (header.version != CONTAINER_VERSION || header.reserved)
        return "its format is from a later Heddle";
    if (bytes.size < header.size)
        return "it is truncated";
    if (bytes.size > header.size)
        return "other bytes follow it";
    if (!XXH128_isEqual(header.checksum, checksum(data, bytes.size)) ||
        header.part_count > CONTAINER_PART_LIMIT)
        return "it is damaged";

    *container = (struct container){.kind = header.kind, .part_count = header.part_count};
    size_t offset = sizeof(header);
    for (unsigned i = 0; i < header.part_count; i++) {
        size_t size = header.part_sizes[i], left = bytes.size - offset;
        if (size >= left || room_for(size) > left || data[offset + size])
            return "it is damaged";
        container->parts[i] = (struct bytes){data + offset, size};
        offset += room_for(size);
    }
    return NULL;
}
