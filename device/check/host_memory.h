/* Which bits of each buffer have been written, from one launch to the next. When memory runs out,
 * bits are forgotten in the way that raises no alarm. */
#pragma once

#include "device/base/commands.h"

void note_memory_event(const struct memory_event *event);

/* A byte for each of the range's, in which the written bits are set; or NULL if all of them are.
 * It lasts as long as the buffer. */
uint8_t *written_bits_of(const void *start, size_t size);
