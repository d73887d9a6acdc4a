/* The file that --trace names. The launcher writes it when the program has ended, from the events
 * of all processes. Without a launcher, a process writes its own at exit. */
#pragma once

#include "device/options/options.h"

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* False if there is no trace, which is reported, or if it is full. Else gives the launch's number
 * and the cycle at which it starts. */
bool trace_file_begin_launch(const struct options *options, uint64_t *number, uint64_t *origin);
void trace_file_end_launch(uint64_t end);

/* Each gives the first of numbers that no other launch has, from 1 on. */
uint64_t trace_file_new_tracks(uint64_t count);
uint64_t trace_file_new_identifier(void);

/* Adds an event, if there is room, and deletes it. It may be NULL. */
void trace_file_add(json_t *event);
bool trace_file_is_full(void);

/* For the launcher, with or without --trace. Both report their failure. The descriptor is what it
 * lends to the processes under it. */
bool trace_file_open_for_others(const struct options *options, int *descriptor);
bool trace_file_finish(void);
