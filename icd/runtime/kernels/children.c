/* Answers a kernel's questions, and runs the blocks that it enqueues. The kernel's memory is read
 * under no lock, since a fault there jumps out of this file. */
#include "icd/runtime/kernels/children.h"

#include "device/base/clock.h"
#include "device/report/report.h"
#include "icd/runtime/commands/device_queues.h"
#include "icd/runtime/kernels/family.h"
#include "icd/runtime/kernels/local_size.h"
#include "kernels/builtins/questions.h"

#include <stdlib.h>
#include <xxhash.h>

/* As OpenCL C numbers them. */
enum {
    WAITS_FOR_KERNEL = 1,
    LAST_FLAG = 2,
    ENQUEUE_FAILURE = -101,
    INVALID_QUEUE = -102,
    INVALID_RANGE = -160,
    QUEUE_FULL = -161,
    NO_EVENT = -100,
};

/* What a command takes of its queue's size, beside what its block has captured. */
enum { COMMAND_BYTES = 64 };

struct child {
    struct command command;
    struct family *family;
    struct built_kernel *block;
    struct queue *queue; /* held */
    uint64_t room;       /* that it takes there, until it starts */
    uint64_t event;      /* its number, or 0 */
    struct range range;
    void *literal;
    uint32_t literal_size;
    uint64_t local_sizes[];
};

static void leave_queue(struct child *child)
{
    child->queue->used -= child->room;
    child->room = 0;
}

static cl_int launch_block(struct child *child, struct kernel *kernel, struct memory *literal)
{
    const struct launch_command *owner = family_owner(child->family);
    kernel_set_memory(kernel, 0, literal);
    for (unsigned i = 1; i < kernel->signature->parameters.count; i++)
        kernel_set_word(kernel, i, child->local_sizes[i - 1]);
    kernel->indirect_kinds = owner->is_indirect;
    kernel->host_memory = owner->request.is_of_runtime ? HOST_MEMORY_USED : HOST_MEMORY_UNUSED;
    struct launch_failure failure;
    struct launch_command *launch = (struct launch_command *)launch_create(
        kernel, child->block, owner->device, child->range, &failure);
    if (!launch)
        return failure.code;
    launch_take_number(&launch->command);
    launch->family = child->family;
    launch->request.occasion.test = owner->request.occasion.test;
    launch->command.event = child->command.event;
    launch->command.followed = child->command.followed;
    for (size_t i = 0; !launch->request.code->variant.faithful && i < owner->request.object_count;
         i++)
        device_tell(platform_device(), (struct memory_event){MEMORY_WRITTEN, owner->objects[i].base,
                                                             .size = owner->objects[i].size});
    cl_int status = launch->command.run(&launch->command);
    launch->command.destroy(&launch->command);
    return status;
}

static cl_int run_child(struct command *command)
{
    struct child *child = (struct child *)command;
    leave_queue(child);
    if (!child->block || !range_items(&child->range))
        return CL_COMPLETE;
    struct context *context = child->queue->object.context;
    struct kernel *kernel = kernel_create(context, NULL, child->block);
    struct memory *literal = memory_create(context, CL_MEM_OBJECT_BUFFER, CL_MEM_READ_ONLY,
                                           child->literal_size, child->literal);
    cl_int status =
        kernel && literal ? launch_block(child, kernel, literal) : CL_OUT_OF_HOST_MEMORY;
    if (kernel)
        object_release(&kernel->object);
    if (literal)
        object_release(&literal->object);
    return status;
}

static void destroy_child(struct command *command)
{
    struct child *child = (struct child *)command;
    leave_queue(child);
    family_note_end(child->family, child->event);
    object_drop(&child->queue->object);
    free(child->literal);
    free(child);
}

static bool read_range(const struct ir_signature *signature, const struct block_range *given,
                       struct range *range)
{
    const struct device_limits *limits = &platform_device()->limits;
    *range =
        (struct range){given->dimensions, .global_size = {1, 1, 1}, .enqueued_size = {1, 1, 1}};
    uint64_t items = 1, group = 1;
    if (given->dimensions < 1 || given->dimensions > 3)
        return false;
    for (unsigned i = 0; i < given->dimensions; i++) {
        uint64_t size = given->global_size[i],
                 local = given->local_size[0] ? given->local_size[i] : 1;
        if (given->offset[i] > SIZE_MAX - size || __builtin_mul_overflow(items, size, &items) ||
            !local || local > limits->group_size || (group *= local) > limits->group_size ||
            (signature->needs_uniform_groups && size % local))
            return false;
        range->global_offset[i] = given->offset[i];
        range->global_size[i] = size;
        range->enqueued_size[i] = local;
    }
    if (items && !given->local_size[0])
        choose_local_size(signature, limits, !signature->needs_uniform_groups, range);
    return true;
}

static cl_int read_block(const struct launch_command *launch, const struct enqueue_order *order,
                         struct child *child)
{
    child->block = build_find_kernel(launch->kernel->build, (const char *)order->symbol, IR_BLOCK);
    if (!child->block || child->block->signature->parameters.count != 1 + order->local_count ||
        order->flags < 0 || order->flags > LAST_FLAG)
        return ENQUEUE_FAILURE;
    child->command.kernel = child->block->signature->name;
    if (!read_range(child->block->signature, (const struct block_range *)order->range,
                    &child->range))
        return INVALID_RANGE;
    uint64_t local_bytes = child->block->signature->local_bytes,
             limit = platform_device()->limits.local_bytes;
    for (unsigned i = 0; i < order->local_count; i++) {
        uint64_t size = child->local_sizes[i] = ((const uint64_t *)order->local_sizes)[i];
        if (!size)
            return CL_INVALID_ARG_SIZE;
        if (size > limit || (local_bytes += size) > limit)
            return CL_OUT_OF_RESOURCES;
    }
    /* A block's literal begins with its size. */
    child->literal_size = *(const uint32_t *)order->literal;
    child->literal =
        aligned_alloc(MEMORY_ALIGNMENT, round_up(child->literal_size, MEMORY_ALIGNMENT));
    if (!child->literal)
        return CL_OUT_OF_RESOURCES;
    memcpy(child->literal, (const void *)order->literal, child->literal_size);
    return CL_SUCCESS;
}

static cl_int hold_wait_list(struct family *family, const struct enqueue_order *order,
                             struct event **events)
{
    if (!order->wait_list != !order->wait_count || (!order->symbol && !order->wait_count))
        return CL_INVALID_EVENT_WAIT_LIST;
    for (unsigned i = 0; i < order->wait_count; i++)
        if (!(events[i] = family_hold_event(family, ((const uint64_t *)order->wait_list)[i])))
            return CL_INVALID_EVENT_WAIT_LIST;
    return CL_SUCCESS;
}

/* Children start only after their parent. On a GPU those that need not wait would make room, so a
 * kernel that keeps trying gets the queue's size again, now and then. */
static bool is_refused(const struct launch_command *launch, const struct child *child, int flags)
{
    enum { BEFORE_ROOM = 1 << 16, BEFORE_NOTICE = 1 << 24 };
    uint64_t used = child->queue->used, size = child->queue->size;
    if (used <= size)
        return false;
    if (flags != WAITS_FOR_KERNEL &&
        used - size <= family_add_refusals(child->family, 0) / BEFORE_ROOM * size)
        return false;
    if (family_add_refusals(child->family, 1) == BEFORE_NOTICE && flags == WAITS_FOR_KERNEL)
        report_send(&(struct report){
            .kind = "long wait",
            .kernel = launch->kernel->signature->name,
            .is_notice = true,
            .summary = "it keeps trying a queue on the device that is full; with "
                       "CLK_ENQUEUE_FLAGS_WAIT_KERNEL, its children make no room before it ends",
            .occasion = launch->request.occasion});
    return true;
}

/* Gives the number of the child's event, if that is wanted. Unless it fails, the child is gone. */
static int64_t hand_in(struct launch_command *launch, const struct enqueue_order *order,
                       struct child *child, struct event *const *wait_list)
{
    child->room = COMMAND_BYTES + child->literal_size;
    child->queue->used += child->room;
    if (is_refused(launch, child, order->flags))
        return QUEUE_FULL;
    struct event *event = event_create_child(
        launch->command.event->queue, child->block ? CL_COMMAND_NDRANGE_KERNEL : CL_COMMAND_MARKER,
        order->wait_count);
    if (!event)
        return CL_OUT_OF_RESOURCES;
    event->profiled = true;
    event->may_overlap_parent = order->flags != WAITS_FOR_KERNEL;
    if (order->wants_event && !(child->event = family_add_event(child->family, event)))
        return NO_EVENT;
    int64_t number = (int64_t)child->event;
    event_adopt(launch->command.event, event, &child->command, order->wait_count, wait_list);
    if (!number)
        object_release(&event->object);
    return number;
}

static int64_t enqueue(struct launch_command *launch, struct family *family,
                       const struct enqueue_order *order)
{
    struct queue *queue = device_queue_hold(launch->context, order->queue);
    if (!queue)
        return INVALID_QUEUE;
    struct child *child = malloc(sizeof(*child) + order->local_count * sizeof(uint64_t));
    if (!child) {
        object_drop(&queue->object);
        return CL_OUT_OF_RESOURCES;
    }
    *child = (struct child){
        {run_child, destroy_child, .call = order->symbol ? "enqueue_kernel" : "enqueue_marker"},
        family,
        .queue = queue};
    struct event **wait_list = calloc((size_t)order->wait_count + 1, sizeof(*wait_list));
    int64_t result = wait_list ? hold_wait_list(family, order, wait_list) : CL_OUT_OF_RESOURCES;
    if (!result && order->symbol)
        result = read_block(launch, order, child);
    if (!result)
        result = hand_in(launch, order, child, wait_list);
    if (result < 0)
        destroy_child(&child->command);
    for (size_t i = 0; wait_list && i < order->wait_count && wait_list[i]; i++)
        object_drop(&wait_list[i]->object);
    free(wait_list);
    return result;
}

static uint64_t answer_of_block(const struct launch_command *launch, enum question question,
                                const char *symbol)
{
    struct built_kernel *block = build_find_kernel(launch->kernel->build, symbol, IR_BLOCK);
    if (!block || question == ASK_GROUP_LIMIT)
        return block ? kernel_group_limit(block) : 0;
    block->width_was_told = true;
    return built_kernel_width(block);
}

/* A full queue is no mistake, but the child is lost if the kernel does not look at the result. */
static void report_failure(const struct launch_command *launch, const struct enqueue_order *order,
                           int64_t code)
{
    const char *cause =
        code == INVALID_QUEUE                ? "the queue is not valid; the host must create it"
        : code == INVALID_RANGE              ? "the range or its local size is not valid"
        : code == QUEUE_FULL                 ? "the queue is full"
        : code == CL_INVALID_EVENT_WAIT_LIST ? "the wait list or one of its events is not valid"
        : code == CL_INVALID_ARG_SIZE        ? "a size of local memory is 0"
        : code == ENQUEUE_FAILURE            ? "the flags or the block's arguments are not valid"
                                             : "it needs more memory than there is";
    struct report report = {.kind = "API error",
                            .kernel = launch->kernel->signature->name,
                            .is_notice = code == QUEUE_FULL,
                            .occasion = launch->request.occasion};
    report_summary(&report, "%s fails: %s", order->symbol ? "enqueue_kernel" : "enqueue_marker",
                   cause);
    report.site = XXH3_64bits_withSeed(report.kernel, strlen(report.kernel), code);
    report_send(&report);
}

/* Without -g, every failure has one code. */
static int64_t answer_enqueue(struct launch_command *launch, const struct enqueue_order *order)
{
    struct family *family = family_of(launch);
    int64_t result = family ? enqueue(launch, family, order) : CL_OUT_OF_RESOURCES;
    if (result < 0 && platform_options()->check & CHECK_API)
        report_failure(launch, order, result);
    return result < 0 && !has_option(launch->kernel->build->options, "-g") ? ENQUEUE_FAILURE
                                                                           : result;
}

static bool capture_times(struct family *family, struct event_order order)
{
    /* A bad address must fault now, while the kernel can be blamed. */
    for (int i = 0; i < 2; i++)
        __atomic_fetch_add((uint64_t *)order.value + i, 0, __ATOMIC_RELAXED);
    return family_capture_times(family, order.event, (uint64_t *)order.value);
}

uint64_t answer_kernel(const struct launch_request *request, uint64_t question, const void *details)
{
    struct launch_command *launch = launch_of(request);
    struct family *family = question >= ASK_USER_EVENT ? family_of(launch) : NULL;
    if (question >= ASK_USER_EVENT && !family)
        return 0;
    const struct event_order *order = details;
    switch ((enum question)question) {
    case ASK_CLOCK:
        return clock_now();
    case ASK_DEFAULT_QUEUE:
        return (uintptr_t)default_device_queue(launch->context, launch->device);
    case ASK_ENQUEUE:
        return answer_enqueue(launch, details);
    case ASK_GROUP_LIMIT:
    case ASK_WIDTH:
        return answer_of_block(launch, question, details);
    case ASK_USER_EVENT:
        return family_add_user_event(family);
    case ASK_IS_EVENT:
        return family_count_reference(family, order->event, 0);
    case ASK_RETAIN:
        return family_count_reference(family, order->event, 1);
    case ASK_RELEASE:
        return family_count_reference(family, order->event, -1);
    case ASK_SET_STATUS:
        return family_set_status(family, order->event, launch->command.event, (cl_int)order->value);
    case ASK_CAPTURE_TIMES:
        return capture_times(family, *order);
    }
    return 0;
}
