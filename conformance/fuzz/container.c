/* Fuzzes the reader of program binaries and cache entries. The input gets a right size and checksum
 * first, or nothing would get past them. */
#include "icd/runtime/building/container.h"

#include <stdlib.h>
#include <xxhash.h>

enum { CHECKSUM_AT = 16, CHECKED_FROM = 32, SIZE_AT = 40 };

static void read_and_check(struct bytes bytes)
{
    struct container container;
    if (container_read(bytes, &container))
        return;
    for (unsigned i = 0; i < container.part_count; i++)
        if (((const char *)container.parts[i].data)[container.parts[i].size])
            abort();
    if (container_size(&container) > bytes.size)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_and_check((struct bytes){data, size});
    char *sealed = size >= SIZE_AT + sizeof(size) ? malloc(size) : NULL;
    if (!sealed)
        return 0;
    memcpy(sealed, data, size);
    memcpy(sealed + SIZE_AT, &size, sizeof(size));
    XXH128_hash_t checksum = XXH3_128bits(sealed + CHECKED_FROM, size - CHECKED_FROM);
    memcpy(sealed + CHECKSUM_AT, &checksum, sizeof(checksum));
    read_and_check((struct bytes){sealed, size});
    free(sealed);
    return 0;
}
