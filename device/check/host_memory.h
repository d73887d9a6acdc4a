/* What is known of buffers between launches: which ranges the host has mapped and, under --check,
 * which bits have been written. The runtime tells of each by address. When memory runs out, bits
 * are forgotten in the way that raises no alarm. */
#pragma once

#include "compiler/base/spans.h"
#include "device/device.h"

/* A new buffer, of which nothing has been written. */
void host_memory_allocated(const void *start, size_t size);
void host_memory_freed(const void *start, size_t size);

/* `source` is where the bytes were copied from, or NULL. Either may be the host's own memory. */
void host_memory_written(const void *start, const void *source, size_t size);

/* Takes over the range, which is from malloc. */
void host_memory_mapped(struct span *range);
void host_memory_unmapped(const void *start);
/* Whether any byte of the range is. */
bool host_memory_is_mapped(const void *start, size_t size);

/* A kernel that is not checked may write anything in its buffers. */
void host_memory_launching(const struct launch_request *request);

/* For the checkers. */

/* A byte for each of the range's, in which the written bits are set; or NULL if all of them are.
 * It lasts as long as the buffer. */
uint8_t *host_memory_written_bits(const void *start, size_t size);
