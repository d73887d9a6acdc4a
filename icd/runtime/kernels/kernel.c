/* Kernel objects and their arguments. As the specification allows, they have no lock. */
#include "icd/runtime/kernels/kernel.h"

#include "icd/runtime/base/platform.h"

#include <stdlib.h>

static void destroy_kernel(struct object *object)
{
    struct kernel *kernel = (struct kernel *)object;
    for (unsigned i = 0; i < kernel->signature->parameters.count; i++)
        object_unwatch((struct object *)kernel->arguments[i].memory);
    free(kernel->shared_pointers);
    if (kernel->program)
        program_detach_kernel(kernel->program);
    object_drop((struct object *)kernel->program);
}

static size_t value_room(const struct ir_parameter *parameter)
{
    return parameter->kind == IR_PARAMETER_BYTES ? round_up(parameter->size, MEMORY_ALIGNMENT) : 0;
}

struct kernel *kernel_create(struct context *context, struct program *program,
                             struct built_kernel *built)
{
    const struct ir_signature *signature = built->signature;
    unsigned count = signature->parameters.count;
    size_t size = sizeof(struct kernel) + count * sizeof(struct argument);
    LIST_EACH (parameter, signature->parameters)
        size += value_room(parameter);
    struct kernel *kernel = object_create(OBJECT_KERNEL, size, context, destroy_kernel);
    if (!kernel)
        return NULL;
    object_hold((struct object *)program);
    if (program)
        program_attach_kernel(program);
    kernel->program = program;
    kernel->built = built;
    kernel->signature = signature;
    kernel->values = (char *)&kernel->arguments[count];
    for (unsigned i = 0; i < count; i++) {
        kernel->arguments[i].offset = kernel->value_bytes;
        kernel->value_bytes += value_room(&signature->parameters.items[i]);
    }
    return kernel;
}

struct kernel *kernel_clone(const struct kernel *source)
{
    struct kernel *kernel = kernel_create(source->object.context, source->program, source->built);
    if (!kernel)
        return NULL;
    for (unsigned i = 0; i < kernel->signature->parameters.count; i++) {
        kernel->arguments[i] = source->arguments[i];
        object_watch((struct object *)kernel->arguments[i].memory);
    }
    memcpy(kernel->values, source->values, kernel->value_bytes);
    kernel->indirect_kinds = source->indirect_kinds;
    kernel->host_memory = source->host_memory;
    size_t bytes = source->shared_pointer_count * sizeof(struct declared_pointer);
    if (!bytes)
        return kernel;
    if (!(kernel->shared_pointers = malloc(bytes))) {
        object_release(&kernel->object);
        return NULL;
    }
    memcpy(kernel->shared_pointers, source->shared_pointers, bytes);
    kernel->shared_pointer_count = source->shared_pointer_count;
    return kernel;
}

/* No build changes while a kernel is attached. */
struct built_kernel *kernel_built_for(const struct kernel *kernel, const struct partition *device)
{
    int place = context_place_of(kernel->object.context, device);
    const struct build *build = program_build_at(kernel->program, place);
    if (build == kernel->built->build)
        return kernel->built;
    return build && build->interface ? build_find_kernel(build, ir_symbol_of(kernel->signature),
                                                         IR_FOR_HOST)
                                     : NULL;
}

static void set_argument(struct argument *argument, uint64_t word, struct memory *memory)
{
    if (argument->memory != memory) {
        object_watch((struct object *)memory);
        object_unwatch((struct object *)argument->memory);
    }
    *argument = (struct argument){
        .is_set = true, .offset = argument->offset, .word = word, .memory = memory};
}

void kernel_set_word(struct kernel *kernel, unsigned index, uint64_t word)
{
    set_argument(&kernel->arguments[index], word, NULL);
}

void kernel_set_value(struct kernel *kernel, unsigned index, const void *value)
{
    const struct ir_parameter *parameter = &kernel->signature->parameters.items[index];
    uint64_t word = 0;
    if (parameter->kind == IR_PARAMETER_BYTES)
        memcpy(kernel->values + kernel->arguments[index].offset, value, parameter->size);
    else
        memcpy(&word, value, parameter->size < sizeof(word) ? parameter->size : sizeof(word));
    kernel_set_word(kernel, index, word);
}

void kernel_set_memory(struct kernel *kernel, unsigned index, struct memory *memory)
{
    uintptr_t word = memory_is_image(memory) ? (uintptr_t)&memory->view : (uintptr_t)memory->data;
    set_argument(&kernel->arguments[index], word, memory);
}

void kernel_set_shared_pointer(struct kernel *kernel, unsigned index, const void *pointer)
{
    kernel_set_word(kernel, index, (uintptr_t)pointer);
    kernel->arguments[index].is_shared_pointer = pointer != NULL;
}

bool kernel_declare_shared_pointers(struct kernel *kernel, enum pointer_list list,
                                    const void *const *pointers, size_t count)
{
    struct declared_pointer *all = calloc(count + kernel->shared_pointer_count + 1, sizeof(*all));
    if (!all)
        return false;
    for (size_t i = 0; i < count; i++)
        all[i] = (struct declared_pointer){pointers[i], list};
    for (size_t i = 0; i < kernel->shared_pointer_count; i++)
        if (kernel->shared_pointers[i].list != list)
            all[count++] = kernel->shared_pointers[i];
    free(kernel->shared_pointers);
    kernel->shared_pointers = all;
    kernel->shared_pointer_count = count;
    return true;
}

uint64_t kernel_local_bytes(const struct kernel *kernel, const struct built_kernel *built)
{
    uint64_t total = built->signature->local_bytes;
    for (unsigned i = 0; i < kernel->signature->parameters.count; i++)
        if (kernel->signature->parameters.items[i].kind == IR_PARAMETER_LOCAL &&
            __builtin_add_overflow(total, kernel->arguments[i].word, &total))
            return UINT64_MAX;
    return total;
}

size_t kernel_group_limit(const struct built_kernel *built)
{
    const uint32_t *size = built->signature->required_size;
    size_t required = (size_t)size[0] * size[1] * size[2],
           limit = platform_device()->limits.group_size;
    return required && required < limit ? required : limit;
}
