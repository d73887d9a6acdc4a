/* The queues that are on the device. Each is only a name and an amount of room: what a kernel
 * enqueues there becomes a child of its command. */
#pragma once

#include "icd/runtime/commands/event.h"

/* Lists a new queue. If it is to be the default and there is one, returns that instead, retained.
 */
struct queue *device_queue_add(struct queue *queue, uint32_t size);
void device_queue_remove(struct queue *queue);

/* The context's queue that has this handle, held, or NULL. */
struct queue *device_queue_hold(struct context *context, uintptr_t handle);

/* Only a handle, which may be NULL. */
struct queue *default_device_queue(struct context *context, const struct partition *device);
void set_default_device_queue(struct queue *queue);
