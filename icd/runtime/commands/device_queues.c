/* Keeps each context's list of queues on the device. */
#include "icd/runtime/commands/device_queues.h"

#include "icd/runtime/base/table_lock.h"

static struct queue **default_for(struct context *context, const struct partition *device)
{
    /* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): the API has checked the device */
    return &context->devices[context_place_of(context, device)].default_queue;
}

struct queue *device_queue_add(struct queue *queue, uint32_t size)
{
    struct context *context = queue->object.context;
    struct queue **known = default_for(context, queue->device);
    bool is_default = queue->mode & CL_QUEUE_ON_DEVICE_DEFAULT;
    lock_tables();
    if (is_default && *known && object_hold_watched(&(*known)->object)) {
        queue = *known;
        queue->object.references++;
    } else {
        queue->size = size;
        LIST_INSERT_HEAD(&context->device_queues, queue, on_device);
        *known = is_default ? queue : *known;
    }
    unlock_tables();
    return queue;
}

void device_queue_remove(struct queue *queue)
{
    struct queue **known = default_for(queue->object.context, queue->device);
    lock_tables();
    LIST_REMOVE(queue, on_device);
    *known = *known == queue ? NULL : *known;
    unlock_tables();
}

struct queue *device_queue_hold(struct context *context, uintptr_t handle)
{
    struct queue *queue;
    lock_tables();
    LIST_FOREACH(queue, &context->device_queues, on_device)
    if ((uintptr_t)queue == handle && object_hold_watched(&queue->object))
        break;
    unlock_tables();
    return queue;
}

struct queue *default_device_queue(struct context *context, const struct partition *device)
{
    if (context_place_of(context, device) < 0)
        return NULL;
    lock_tables();
    struct queue *queue = *default_for(context, device);
    unlock_tables();
    return queue;
}

void set_default_device_queue(struct queue *queue)
{
    lock_tables();
    *default_for(queue->object.context, queue->device) = queue;
    unlock_tables();
}
