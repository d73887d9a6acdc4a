/* Launch commands. Each is one allocation, with its arrays after the struct. */
#include "icd/runtime/kernels/launch.h"

#include "device/base/clock.h"
#include "device/report/report.h"
#include "icd/runtime/base/platform.h"
#include "icd/runtime/commands/command_races.h"
#include "icd/runtime/memory/mapped.h"
#include "icd/runtime/memory/svm.h"

#include <stdlib.h>

struct launch_command {
    struct command command;
    struct build *build; /* held, for the code and the variables */
    struct built_kernel *kernel;
    struct launch_request request;
    struct memory_object *objects;
    struct memory **memories; /* held; by object, and NULL for a shared allocation */
};

static enum host_state host_state(const void *host)
{
    const struct context *context = host;
    return context->streams == 1 ? HOST_HAS_NO_QUEUE : context->waiters ? HOST_WAITS : HOST_IS_FREE;
}

static struct launch_command *launch_of(const struct launch_request *request)
{
    return request->owner;
}

static void note_touch(const struct launch_request *request, const struct touch *touch)
{
    follow_touch(&launch_of(request)->command, touch);
}

static bool get_use(const struct command *command, size_t index, struct use *use)
{
    const struct launch_command *launch = (const struct launch_command *)command;
    if (index >= launch->request.object_count)
        return false;
    const struct memory *memory = launch->memories[index];
    const struct memory_object *shared = &launch->objects[index];
    *use = (struct use){
        .rows = {memory ? memory->data : shared->base, memory ? memory->size : shared->size, 1,
                 .slices = 1},
        .reads = true,
        .writes = !memory || !(memory->flags & CL_MEM_READ_ONLY),
    };
    return true;
}

static bool find_memory(const struct launch_request *request, const void *address,
                        struct memory_object *found)
{
    const struct launch_command *launch = launch_of(request);
    const struct placed_variables *variables = &launch->build->variables;
    for (uint32_t i = 0; i < variables->list->count; i++) {
        const struct ir_variable *variable = &variables->list->items[i];
        if ((uintptr_t)address - (uintptr_t)variables->addresses[i] >= variable->size)
            continue;
        unsigned flags = variable->space == IR_GLOBAL ? 0 : MEMORY_READ_ONLY;
        *found = (struct memory_object){variables->addresses[i], variable->size, -1, flags,
                                        variable->name};
        return true;
    }
    return svm_find((struct context *)request->host, address, found);
}

static cl_int run_launch(struct command *command)
{
    struct launch_command *launch = (struct launch_command *)command;
    for (size_t i = 0; i < launch->request.object_count; i++)
        if (launch->memories[i])
            launch->objects[i] = memory_describe(launch->memories[i], launch->objects[i].parameter);
    launch->request.has_rivals =
        command->followed && host_state(launch->request.host) != HOST_HAS_NO_QUEUE;
    launch->request.touched = command->followed ? note_touch : NULL;
    bool is_timed = launch->request.code->variant.faithful && !launch->request.screening_code;
    uint64_t start = is_timed ? clock_now() : 0;
    enum launch_result result = device_run(platform_device(), &launch->request);
    if (is_timed)
        launch->kernel->checked_time += clock_now() - start;
    switch (result) {
    case LAUNCH_DONE:
        return CL_COMPLETE;
    case LAUNCH_NO_MEMORY:
        /* Else a program that only waits for its queue would take the old data for the result. */
        report_send(&(struct report){.kind = "out of resources",
                                     .kernel = launch->request.code->module->signature.name,
                                     .occasion = launch->request.occasion,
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
    for (size_t i = 0; i < launch->request.object_count; i++)
        object_drop((struct object *)launch->memories[i]);
    build_drop(launch->build);
    free(launch);
}

static void add_memory(struct launch_command *launch, struct memory *memory, int parameter)
{
    size_t index = launch->request.object_count++;
    launch->memories[index] = memory;
    launch->objects[index].parameter = parameter;
}

static void add_shared(struct launch_command *launch, struct context *context, const void *pointer,
                       int parameter)
{
    size_t index = launch->request.object_count;
    if (!svm_find(context, pointer, &launch->objects[index]))
        return;
    launch->memories[index] = NULL;
    launch->objects[index].parameter = parameter;
    launch->request.object_count++;
}

static void add_objects(struct launch_command *launch, const struct kernel *kernel)
{
    struct context *context = kernel->object.context;
    for (int i = 0; i < (int)kernel->signature->parameters.count; i++) {
        const struct argument *argument = &kernel->arguments[i];
        if (argument->memory)
            add_memory(launch, argument->memory, i);
        if (argument->is_shared_pointer)
            add_shared(launch, context, (const void *)argument->word, i);
    }
    for (size_t i = 0; i < kernel->shared_pointer_count; i++)
        add_shared(launch, context, kernel->shared_pointers[i], -1);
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

struct command *launch_create(const struct kernel *kernel, const struct kernel_code *code,
                              const struct range *range)
{
    static _Atomic uint64_t launches;
    size_t count = kernel->signature->parameters.count;
    size_t object_limit = count + kernel->shared_pointer_count;
    size_t padding = kernel->value_bytes ? MEMORY_ALIGNMENT : 0;
    struct launch_command *launch =
        malloc(sizeof(*launch) + object_limit * (sizeof(struct memory_object) + sizeof(void *)) +
               2 * count * sizeof(uint64_t) + padding + kernel->value_bytes);
    if (!launch)
        return NULL;
    struct memory_object *objects = (void *)(launch + 1);
    struct memory **memories = (void *)(objects + object_limit);
    uint64_t *words = (void *)(memories + object_limit);
    char *values = (void *)(words + 2 * count);
    *launch = (struct launch_command){
        .command = {.run = run_launch,
                    .destroy = destroy_launch,
                    .get_use = get_use,
                    .kernel = kernel->signature->name},
        .build = build_hold(kernel->built->build),
        .kernel = kernel->built,
        .request = {.code = code,
                    .screening_code = screening_variant_for(kernel->built, code, range),
                    .occasion = {++launches, running_test()},
                    .range = *range,
                    .objects = objects,
                    .host_state = host_state,
                    .host = kernel->object.context,
                    .owner = launch,
                    .find_memory = find_memory,
                    .is_mapped = is_mapped},
        .objects = objects,
        .memories = memories,
    };
    copy_arguments(&launch->request, kernel, words,
                   padding ? values + -(uintptr_t)values % MEMORY_ALIGNMENT : values);
    add_objects(launch, kernel);
    for (unsigned i = 0;
         i < COUNT_OF(launch->request.code_by_width) && platform_options()->portability; i++)
        launch->request.code_by_width[i] = variant_at_width(kernel->built, code, 8 << i);
    return &launch->command;
}
