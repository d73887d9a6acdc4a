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
    program_detach_kernel(kernel->program);
    object_drop(&kernel->program->object);
}

static size_t value_room(const struct ir_parameter *parameter)
{
    return parameter->kind == IR_PARAMETER_BYTES ? round_up(parameter->size, MEMORY_ALIGNMENT) : 0;
}

struct kernel *kernel_create(struct program *program, struct built_kernel *built)
{
    const struct ir_signature *signature = built->signature;
    unsigned count = signature->parameters.count;
    size_t size = sizeof(struct kernel) + count * sizeof(struct argument);
    LIST_EACH (parameter, signature->parameters)
        size += value_room(parameter);
    struct kernel *kernel =
        object_create(OBJECT_KERNEL, size, program->object.context, destroy_kernel);
    if (!kernel)
        return NULL;
    object_hold(&program->object);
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
    struct kernel *kernel = kernel_create(source->program, source->built);
    if (!kernel)
        return NULL;
    for (unsigned i = 0; i < kernel->signature->parameters.count; i++) {
        kernel->arguments[i] = source->arguments[i];
        object_watch((struct object *)kernel->arguments[i].memory);
    }
    memcpy(kernel->values, source->values, kernel->value_bytes);
    if (kernel_declare_shared_pointers(kernel, source->shared_pointers,
                                       source->shared_pointer_count))
        return kernel;
    object_release(&kernel->object);
    return NULL;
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

bool kernel_declare_shared_pointers(struct kernel *kernel, const void *pointers, size_t count)
{
    void **copy = count ? calloc(count, sizeof(*copy)) : NULL;
    if (count && !copy)
        return false;
    if (count)
        memcpy(copy, pointers, count * sizeof(*copy));
    free(kernel->shared_pointers);
    kernel->shared_pointers = copy;
    kernel->shared_pointer_count = count;
    return true;
}

static void drop_arguments(const struct kernel *kernel, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        object_drop((struct object *)kernel->arguments[i].memory);
}

int kernel_hold_arguments(const struct kernel *kernel)
{
    for (unsigned i = 0; i < kernel->signature->parameters.count; i++) {
        struct memory *memory = kernel->arguments[i].memory;
        if (memory && !object_hold_watched(&memory->object)) {
            drop_arguments(kernel, i);
            return (int)i;
        }
    }
    return -1;
}

void kernel_drop_arguments(const struct kernel *kernel)
{
    drop_arguments(kernel, kernel->signature->parameters.count);
}

static bool overlap(const struct memory *a, const struct memory *b)
{
    return (uintptr_t)a->data < (uintptr_t)b->data + b->size &&
           (uintptr_t)b->data < (uintptr_t)a->data + a->size;
}

static struct known_arguments describe_buffers(const struct kernel *kernel)
{
    struct known_arguments known = {.buffers_apart = true, .buffers_padded = true};
    const struct memory *buffers[32];
    unsigned count = 0;
    for (unsigned i = 0; i < kernel->signature->parameters.count; i++) {
        const struct argument *argument = &kernel->arguments[i];
        if (argument->is_shared_pointer)
            return (struct known_arguments){0};
        if (!argument->memory || memory_is_image(argument->memory))
            continue;
        known.buffers_padded &= memory_is_padded(argument->memory);
        known.buffers_apart &= count < COUNT_OF(buffers);
        for (unsigned k = 0; known.buffers_apart && k < count; k++)
            known.buffers_apart = !overlap(buffers[k], argument->memory);
        if (known.buffers_apart)
            buffers[count++] = argument->memory;
    }
    return known;
}

struct known_arguments kernel_known_arguments(const struct kernel *kernel)
{
    struct known_arguments known = describe_buffers(kernel);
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

uint64_t kernel_local_bytes(const struct kernel *kernel)
{
    uint64_t total = kernel->signature->local_bytes;
    for (unsigned i = 0; i < kernel->signature->parameters.count; i++)
        if (kernel->signature->parameters.items[i].kind == IR_PARAMETER_LOCAL &&
            __builtin_add_overflow(total, kernel->arguments[i].word, &total))
            return UINT64_MAX;
    return total;
}

size_t kernel_group_limit(const struct kernel *kernel)
{
    const uint32_t *size = kernel->signature->required_size;
    size_t required = (size_t)size[0] * size[1] * size[2],
           limit = platform_device()->limits.group_size;
    return required && required < limit ? required : limit;
}
