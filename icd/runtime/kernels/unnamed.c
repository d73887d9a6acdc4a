/* Finds and hashes unnamed memory, and judges whether some of it may be the host's. */
#include "icd/runtime/kernels/unnamed.h"

#include "device/report/report.h"
#include "icd/runtime/base/table_lock.h"
#include "icd/runtime/kernels/children.h"
#include "icd/runtime/memory/svm.h"

#include <search.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xxhash.h>

/* Of the arguments that hold the address, the largest, since others may be parts of it. */
static bool find_argument(const struct launch_command *launch, const void *address,
                          struct memory_object *found)
{
    bool is_found = false;
    for (size_t i = 0; i < launch->request.object_count; i++) {
        const struct memory *memory = launch->memories[i];
        const struct memory_object *object = &launch->objects[i];
        /* An image's handle is the address of its view. */
        struct memory_object view = {(void *)&memory->view, sizeof(memory->view), object->parameter,
                                     MEMORY_READ_ONLY, .kind = object->kind};
        if (memory_is_image(memory) && (uintptr_t)address - (uintptr_t)view.base < view.size)
            object = &view;
        if ((uintptr_t)address - (uintptr_t)object->base >= object->size || object->parameter < 0 ||
            (is_found && object->size <= found->size))
            continue;
        is_found = true;
        *found = *object;
        found->name = launch->kernel->signature->parameters.items[object->parameter].name;
        found->parameter = -1;
    }
    return is_found;
}

static int compare_addresses(const void *left, const void *right)
{
    return ((uintptr_t)left > (uintptr_t)right) - ((uintptr_t)left < (uintptr_t)right);
}

/* Those who have found an object go on using it, and what the checkers know of its bytes, even if
 * the host frees it. Takes the hold over. */
static void keep_found(struct launch_command *launch, struct memory *memory)
{
    lock_tables();
    bool is_new = !tfind(memory, &launch->found, compare_addresses) &&
                  tsearch(memory, &launch->found, compare_addresses);
    unlock_tables();
    if (!is_new)
        object_drop(&memory->object);
}

static void drop_found(void *memory)
{
    object_drop(memory);
}

void drop_unnamed(struct launch_command *launch)
{
    tdestroy(launch->found, drop_found);
}

bool find_unnamed(const struct launch_request *request, const void *address,
                  struct memory_object *found)
{
    struct launch_command *launch = launch_of(request);
    if (build_variable_at(launch->kernel->build, address, found) ||
        (launch->is_child && find_argument(family_owner(launch->family), address, found)))
        return true;
    struct memory *memory = svm_hold(launch->context, address);
    if (!memory)
        return false;
    *found = memory_describe(memory, -1);
    keep_found(launch, memory);
    return true;
}

static bool is_of_host(const struct launch_command *launch, uintptr_t address)
{
    enum { ADDRESS_BITS = 56 };
    struct memory_object variable;
    return address >= NEAR_NULL && !(address >> ADDRESS_BITS) &&
           !storage_is_ours((const void *)address) &&
           !build_variable_at(launch->kernel->build, (const void *)address, &variable) &&
           !mincore((void *)(address - address % getpagesize()), 1, &(unsigned char){0});
}

static bool structs_point_at_host(const struct launch_command *launch)
{
    const struct ir_signature *signature = launch->kernel->signature;
    for (uint32_t i = 0; i < signature->parameters.count; i++) {
        const struct ir_parameter *parameter = &signature->parameters.items[i];
        const uint64_t *words = (const uint64_t *)launch->request.arguments[i];
        for (uint32_t k = 0; parameter->pointers && k < parameter->size / sizeof(*words); k++)
            if (parameter->pointers & ir_word_bit(k) && is_of_host(launch, words[k]))
                return true;
    }
    return false;
}

enum pointer_sources { ONLY_PARAMETERS, ALSO_STRUCTS, ANYWHERE };

/* Of it and its children. The structs that are its arguments lie in constant memory. */
static enum pointer_sources pointer_sources_of(const struct ir_module *module)
{
    bool takes_words = false, makes_pointers = false;
    for (uint32_t id = 0; id < module->op_count; id++) {
        const struct ir_op *op = module->ops[id];
        bool reads = op->code == IR_LOAD || op->code == IR_ATOMIC;
        bool converts = op->code == IR_BITCAST && op->type == IR_PTR;
        if (op->code == IR_ASK || (converts && op->operands[0]->code == IR_PARAMETER))
            return ANYWHERE;
        takes_words |= reads && op->space != IR_PRIVATE && op->space != IR_CONSTANT_SPACE &&
                       (op->type == IR_PTR || op->type == IR_I64 || op->flags & IR_COPY);
        makes_pointers |= converts || (reads && op->type == IR_PTR);
    }
    return !makes_pointers ? ONLY_PARAMETERS : takes_words ? ANYWHERE : ALSO_STRUCTS;
}

bool may_reach_host(const struct launch_command *launch)
{
    return launch->shares_with_host || structs_point_at_host(launch) ||
           (launch->request.is_of_runtime &&
            pointer_sources_of(launch->request.code->module) == ANYWHERE);
}

static bool hash_span(const struct span *span, const void *data)
{
    uint64_t *hash = (uint64_t *)data;
    *hash = XXH3_64bits_withSeed((const void *)span->start, span->end - span->start, *hash);
    return false;
}

uint64_t hash_unnamed(const struct launch_request *request)
{
    static _Atomic uint64_t guesses;
    const struct launch_command *launch = launch_of(request);
    const struct launch_command *owner = launch->is_child ? family_owner(launch->family) : launch;
    if (may_reach_host(owner))
        return ++guesses;
    uint64_t hash = 0;
    for (size_t i = 0; launch->is_child && i < owner->request.object_count; i++)
        hash = XXH3_64bits_withSeed(owner->objects[i].base, owner->objects[i].size, hash);
    const struct placed_variables *variables = &launch->kernel->build->variables;
    for (uint32_t i = 0; i < variables->list->count; i++)
        if (variables->list->items[i].space == IR_GLOBAL)
            hash =
                XXH3_64bits_withSeed(variables->addresses[i], variables->list->items[i].size, hash);
    if (pointer_sources_of(request->code->module) == ONLY_PARAMETERS)
        return hash;
    lock_tables();
    spans_overlapping(launch->context->allocations, span_at(NULL, SIZE_MAX), hash_span, &hash);
    unlock_tables();
    return hash;
}
