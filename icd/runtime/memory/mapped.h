/* The ranges that the host has mapped just now: their map commands have run, and their unmap
 * commands have not. mappings.h has those that have been asked for. */
#pragma once

#include "compiler/base/spans.h"

/* Takes over the range, which is from malloc. */
void mapped_add(struct span *range);
void mapped_remove(const void *start);
void mapped_remove_all(const void *start, size_t size);

/* Whether any byte of the range is. */
bool is_mapped(const void *start, size_t size);
