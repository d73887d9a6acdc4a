/* The regions that the host has mapped, in the order of its calls and not of their commands. */
#pragma once

#include "icd/runtime/memory/transfer.h"

enum mapping_result { MAPPING_ADDED, MAPPING_OVERLAPS, MAPPING_NO_MEMORY };

/* Two regions for writing must not overlap, even through different views of one object. */
enum mapping_result mappings_add(struct place place, struct extent extent, bool for_writing);

/* False if the object has no such mapping at that pointer. `removed` may be NULL. */
bool mappings_remove(struct memory *memory, const void *pointer, bool for_writing,
                     struct mapped_box *removed);

/* For an object that ends while it is mapped. */
void mappings_clear(struct memory *memory);
