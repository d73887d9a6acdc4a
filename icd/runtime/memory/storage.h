/* The bytes behind memory objects and shared allocations. */
#pragma once

#include "icd/runtime/base/context.h"

/* A zeroed one is empty. */
struct storage {
    struct context *context; /* which counts the large ones */
    char *data;
    size_t size;
    void *block;                 /* what to free; NULL if the bytes are borrowed */
    size_t mapped_size;          /* of the block, or 0 if it is from the heap */
    struct listed_block *listed; /* a mapped block, among all of them */
};

/* The data is aligned to MEMORY_ALIGNMENT. Fails when memory runs out. */
bool storage_allocate(struct storage *storage, struct context *context, size_t size);

/* Stands for bytes that belong to the application or to another object. */
void storage_borrow(struct storage *storage, struct context *context, void *data, size_t size);

void storage_free(struct storage *storage);

/* Whether the address is in a mapping of ours: in an object, beside one, or in one that is gone. */
bool storage_is_ours(const void *address);

/* The bytes from there to the end of its object; 0 if it is in none, or SIZE_MAX if not ours. */
size_t storage_room_at(const void *address);

/* Whether the application could have an object of its own that passes VARIANT_LARGE. */
bool host_may_have_large_memory(void);
