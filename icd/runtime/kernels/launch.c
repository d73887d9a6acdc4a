/* Launch commands. Each is one allocation, with its arrays after the struct. */
#include "icd/runtime/kernels/launch.h"

#include "device/base/clock.h"
#include "device/report/report.h"
#include "icd/runtime/commands/command_races.h"
#include "icd/runtime/kernels/children.h"
#include "icd/runtime/kernels/local_size.h"
#include "icd/runtime/kernels/unnamed.h"
#include "icd/runtime/memory/mapped.h"
#include "icd/runtime/memory/svm.h"

#include <stdlib.h>
#include <unistd.h>

static enum host_state host_state(const void *host)
{
    const struct context *context = host;
    return context->streams == 1 ? HOST_HAS_NO_QUEUE : context->waiters ? HOST_WAITS : HOST_IS_FREE;
}

static void note_touch(const struct launch_request *request, const struct touch *touch)
{
    follow_touch(&launch_of(request)->command, touch);
}

static bool get_use(const struct command *command, size_t index, struct use *use)
{
    const struct launch_command *launch = (const struct launch_command *)command;
    if (index >= launch->request.object_count) {
        *use = USE_OF_ANY_MEMORY;
        return index == launch->request.object_count &&
               (launch->shares_with_host || launch->kernel->build->has_shown_a_variable);
    }
    struct memory *memory = launch->memories[index];
    *use = (struct use){
        .rows = {memory->data, memory->size, 1, .slices = 1},
        .reads = true,
        .writes = !(memory->flags & CL_MEM_READ_ONLY),
        .is_borrowed = memory->lender,
        .users = users_of(memory),
    };
    return true;
}

static const struct kernel_code *debug_code(const struct launch_request *request)
{
    return interpreted_variant_for(launch_of(request)->kernel, request->code, true);
}

static const struct kernel_code *modelled_code(const struct launch_request *request)
{
    return interpreted_variant_for(launch_of(request)->kernel, request->code, false);
}

/* Most programs wait for a launch just after they have enqueued it. */
static bool host_comes_to_wait(const struct context *context)
{
    enum { MOST_MILLISECONDS = 200 };
    for (int i = 0; i < MOST_MILLISECONDS && !context->waiters; i++)
        usleep(1000);
    return context->waiters;
}

static cl_int run_launch(struct command *command)
{
    struct launch_command *launch = (struct launch_command *)command;
    struct launch_request *request = &launch->request;
    bool is_checked = request->code->variant.faithful;
    for (size_t i = 0; i < request->object_count; i++)
        launch->objects[i] = memory_describe(launch->memories[i], launch->objects[i].parameter);
    request->has_rivals = command->followed && host_state(request->host) != HOST_HAS_NO_QUEUE;
    request->touched = command->followed ? note_touch : NULL;
    if (platform_options()->explore && request->is_of_runtime && is_checked &&
        request->code->module->signature.sees_groups)
        request->host_is_waiting = host_comes_to_wait(launch->context);
    if (launch->is_indirect && !is_checked && platform_options()->check)
        svm_tell_all_written(launch->context);

    bool is_timed = is_checked && !request->screening_code;
    uint64_t start = is_timed ? clock_now() : 0;
    enum launch_result result = device_run(platform_device(), request);
    if (is_timed)
        launch->kernel->checked_time += clock_now() - start;
    switch (result) {
    case LAUNCH_DONE:
        return CL_COMPLETE;
    case LAUNCH_NO_MEMORY:
        /* Else a program that only waits for its queue would take the old data for the result. */
        report_send(&(struct report){.kind = "out of resources",
                                     .kernel = request->code->module->signature.name,
                                     .occasion = request->occasion,
                                     .summary = "the host's memory ran out during the launch"});
        return CL_OUT_OF_HOST_MEMORY;
    case LAUNCH_FAILED:
        break;
    }
    return CL_OUT_OF_RESOURCES;
}

static void destroy_launch(struct command *command)
{
    struct launch_command *launch = (struct launch_command *)command;
    if (launch->family && !launch->is_child)
        family_free(launch->family);
    for (size_t i = 0; i < launch->request.object_count; i++)
        object_drop((struct object *)launch->memories[i]);
    drop_unnamed(launch);
    build_drop(launch->kernel->build);
    free(launch);
}

/* Takes the hold over. */
static void add_memory(struct launch_command *launch, struct memory *memory, int parameter)
{
    size_t index = launch->request.object_count++;
    launch->memories[index] = memory;
    launch->objects[index].parameter = parameter;
    if (users_of(memory) && !launch->command.sharing)
        launch->command.sharing = SHARES_ITS_USES;
}

__attribute__((format(printf, 3, 4))) static bool fail(struct launch_failure *failure, cl_int code,
                                                       const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    failure->code = code;
    vsnprintf(failure->reason, sizeof(failure->reason), format, arguments);
    va_end(arguments);
    return false;
}

/* A kernel that has only buffers is taken to have no pointer to the host's own memory in them. */
static bool hold_objects(struct launch_command *launch, const struct kernel *kernel,
                         struct launch_failure *failure)
{
    bool has_pointers = kernel->indirect_kinds || kernel->host_memory == HOST_MEMORY_USED;
    launch->shares_with_host = kernel->host_memory == HOST_MEMORY_USED;
    for (unsigned i = 0; i < kernel->signature->parameters.count; i++) {
        const struct argument *argument = &kernel->arguments[i];
        struct memory *memory = argument->memory;
        if (memory && !object_hold_watched(&memory->object)) {
            failure->argument = i;
            return fail(failure, CL_INVALID_KERNEL_ARGS, "an argument has been released");
        }
        if (argument->is_shared_pointer) {
            has_pointers = true;
            memory = svm_hold(launch->context, (const void *)argument->word);
            launch->shares_with_host |= !memory;
        }
        if (memory)
            add_memory(launch, memory, (int)i);
    }
    for (size_t i = 0; i < kernel->shared_pointer_count; i++) {
        const void *address = kernel->shared_pointers[i].address;
        struct memory *memory = svm_hold(launch->context, address);
        if (memory)
            add_memory(launch, memory, -1);
        launch->shares_with_host |= !memory && address;
    }
    launch->is_indirect = has_pointers;
    if (kernel->indirect_kinds)
        launch->command.sharing = SHARES_ANY;
    if (launch->shares_with_host || (has_pointers && kernel->host_memory != HOST_MEMORY_UNUSED))
        launch->request.is_of_runtime = storage_is_ours;
    return true;
}

static bool overlap(const struct memory *a, const struct memory *b)
{
    return (uintptr_t)a->data < (uintptr_t)b->data + b->size &&
           (uintptr_t)b->data < (uintptr_t)a->data + a->size;
}

static struct known_arguments describe_buffers(const struct launch_command *launch,
                                               const struct kernel *kernel)
{
    enum { MOST_COMPARED = 32 };
    struct known_arguments known = {.buffers_apart = true, .buffers_padded = true};
    unsigned unknown = 0;
    for (unsigned i = 0; i < kernel->signature->parameters.count; i++)
        unknown += kernel->arguments[i].is_shared_pointer;
    for (size_t i = 0; i < launch->request.object_count && launch->objects[i].parameter >= 0; i++) {
        const struct memory *memory = launch->memories[i];
        unknown -= kernel->arguments[launch->objects[i].parameter].is_shared_pointer;
        if (memory_is_image(memory))
            continue;
        known.buffers_padded &= memory_is_padded(memory);
        bool may_be_variable =
            memory->flags & CL_MEM_USE_HOST_PTR && launch->kernel->build->has_shown_a_variable;
        known.buffers_apart &= i < MOST_COMPARED && !may_be_variable;
        for (size_t k = 0; known.buffers_apart && k < i; k++)
            known.buffers_apart =
                memory_is_image(launch->memories[k]) || !overlap(launch->memories[k], memory);
    }
    return unknown ? (struct known_arguments){0} : known;
}

/* What a variant may assume of its buffers, images and samplers. */
static struct known_arguments describe_arguments(const struct launch_command *launch,
                                                 const struct kernel *kernel)
{
    struct known_arguments known = describe_buffers(launch, kernel);
    unsigned count = kernel->signature->parameters.count;
    for (unsigned i = 0; i < count && known.count < COUNT_OF(known.items); i++) {
        const struct argument *argument = &kernel->arguments[i];
        enum ir_parameter_kind kind = kernel->signature->parameters.items[i].kind;
        if (kind == IR_PARAMETER_SAMPLER) {
            known.items[known.count++] = (struct known_argument){i, .sampler = argument->word};
        } else if (kind == IR_PARAMETER_IMAGE) {
            const struct image_view *view = &argument->memory->view;
            known.items[known.count++] = (struct known_argument){
                i, .pixel_size = view->pixel_size, view->channel_order, view->channel_type};
        }
    }
    return known;
}

/* Counts the range's work-groups too. */
static bool find_code(struct launch_command *launch, const struct kernel *kernel,
                      struct launch_failure *failure)
{
    struct range *range = &launch->request.range;
    for (unsigned i = 0; i < 3; i++)
        range->group_count[i] = (range->global_size[i] - 1) / range->enqueued_size[i] + 1;
    const struct device_limits *limits = &platform_device()->limits;
    uint64_t bytes = kernel_local_bytes(kernel, launch->kernel);
    if (bytes > limits->local_bytes)
        return fail(failure, CL_OUT_OF_RESOURCES,
                    "a work-group needs %lu bytes of local memory, and the limit is %lu", bytes,
                    limits->local_bytes);
    struct variant_failure why;
    struct known_arguments known = describe_arguments(launch, kernel);
    bool is_large = context_has_large_memory(launch->context) ||
                    (launch->request.is_of_runtime && host_may_have_large_memory());
    launch->request.code = variant_for(launch->kernel, range, &known, is_large, &why);
    if (!launch->request.code)
        return why.out_of_memory ? false : fail(failure, CL_OUT_OF_RESOURCES, "%s", why.reason);
    bytes = launch->request.code->module->private_bytes;
    if (bytes > limits->private_bytes)
        return fail(failure, CL_OUT_OF_RESOURCES,
                    "a work-item needs %lu bytes of private memory, and the limit is %lu", bytes,
                    limits->private_bytes);
    return true;
}

static bool choose_code(struct launch_command *launch, const struct kernel *kernel,
                        struct launch_failure *failure)
{
    struct launch_request *request = &launch->request;
    if (!find_code(launch, kernel, failure) ||
        (!platform_device()->samples &&
         turn_local_size(request->code, &platform_device()->limits, &request->range) &&
         !find_code(launch, kernel, failure)))
        return false;
    request->screening_code = screening_variant_for(launch->kernel, request->code, &request->range);
    for (unsigned i = 0; i < COUNT_OF(request->code_by_width) && platform_options()->portability;
         i++)
        request->code_by_width[i] = variant_at_width(launch->kernel, request->code, 8 << i);
    return true;
}

/* `words` has room for the arguments, and then for their local sizes. */
static void copy_arguments(struct launch_request *request, const struct kernel *kernel,
                           uint64_t *words, char *values)
{
    unsigned count = kernel->signature->parameters.count;
    uint64_t *local_sizes = words + count;
    memcpy(values, kernel->values, kernel->value_bytes);
    request->arguments = words;
    request->local_sizes = local_sizes;
    request->local_bytes = request->code->module->local_bytes;
    for (unsigned i = 0; i < count; i++) {
        const struct argument *argument = &kernel->arguments[i];
        enum ir_parameter_kind kind = kernel->signature->parameters.items[i].kind;
        words[i] =
            kind == IR_PARAMETER_BYTES ? (uintptr_t)values + argument->offset : argument->word;
        local_sizes[i] = kind == IR_PARAMETER_LOCAL ? argument->word : 0;
        if (kind == IR_PARAMETER_LOCAL) {
            words[i] = round_up(request->local_bytes, MEMORY_ALIGNMENT);
            request->local_bytes = words[i] + local_sizes[i];
        }
    }
}

/* Few programs have a context callback. */
static void report_refusal(struct built_kernel *built, const struct launch_failure *failure,
                           const char *test)
{
    if (failure->code == CL_OUT_OF_RESOURCES && !atomic_exchange(&built->was_refused, true))
        report_send(&(struct report){.kind = "out of resources",
                                     .kernel = built->signature->name,
                                     .summary = failure->reason,
                                     .occasion.test = test});
}

void launch_take_number(struct command *command)
{
    static _Atomic uint64_t launches;
    ((struct launch_command *)command)->request.occasion.launch = ++launches;
}

struct command *launch_create(const struct kernel *kernel, struct built_kernel *built,
                              struct partition *device, struct range range,
                              struct launch_failure *failure)
{
    size_t count = kernel->signature->parameters.count;
    size_t object_limit = count + kernel->shared_pointer_count;
    size_t padding = kernel->value_bytes ? MEMORY_ALIGNMENT : 0;
    struct launch_command *launch =
        malloc(sizeof(*launch) + object_limit * (sizeof(struct memory_object) + sizeof(void *)) +
               2 * count * sizeof(uint64_t) + padding + kernel->value_bytes);
    failure->code = CL_OUT_OF_HOST_MEMORY;
    if (!launch)
        return NULL;
    struct memory_object *objects = (void *)(launch + 1);
    struct memory **memories = (void *)(objects + object_limit);
    uint64_t *words = (void *)(memories + object_limit);
    char *values = (void *)(words + 2 * count);
    bool is_child = built->signature->role == IR_BLOCK;
    build_hold(built->build);
    *launch = (struct launch_command){
        .command = {.run = run_launch,
                    .destroy = destroy_launch,
                    .get_use = get_use,
                    .kernel = built->signature->name},
        .context = kernel->object.context,
        .device = device,
        .kernel = built,
        .request = {.occasion.test = is_child ? NULL : running_test(),
                    .range = range,
                    .objects = objects,
                    .most_cores = partition_cores(device),
                    .host_state = host_state,
                    .host = kernel->object.context,
                    .owner = launch,
                    .find_memory = find_unnamed,
                    .hash_unnamed = hash_unnamed,
                    .answer = answer_kernel,
                    .debug_code = debug_code,
                    .modelled_code = modelled_code,
                    .modelled_time = &launch->command.modelled_time,
                    .is_mapped = is_mapped},
        .objects = objects,
        .memories = memories,
        .is_child = is_child,
    };
    if (!hold_objects(launch, kernel, failure) || !choose_code(launch, kernel, failure)) {
        report_refusal(built, failure, launch->request.occasion.test);
        destroy_launch(&launch->command);
        return NULL;
    }
    copy_arguments(&launch->request, kernel, words,
                   padding ? values + -(uintptr_t)values % MEMORY_ALIGNMENT : values);
    if (platform_options()->check && kernel->host_memory != HOST_MEMORY_UNUSED &&
        may_reach_host(launch)) {
        launch->shares_with_host = launch->is_indirect = true;
        launch->request.is_of_runtime = storage_is_ours;
    }
    return &launch->command;
}
