/* Searches a launch's buffers, local parameters and variables, and then what else it may reach. */
#include "device/progress/find_object.h"

static uint64_t distance(const struct found_object *object, uint64_t address)
{
    if (address < object->base)
        return object->base - address;
    return address - object->base < object->size ? 0 : address - object->base - object->size + 1;
}

static void consider(struct found_object *best, uint64_t address, struct found_object object)
{
    object.holds_address = distance(&object, address) == 0;
    if (best->holds_address)
        best->flags |= object.holds_address ? object.flags : 0;
    else if (!best->kind || distance(&object, address) < distance(best, address))
        *best = object;
}

struct found_object find_object(const struct launch *launch, const struct group_place *group,
                                uint64_t address)
{
    const struct launch_request *request = launch->request;
    const struct ir_module *module = launch->module;
    const struct ir_parameter *parameters = module->signature.parameters.items;
    uint64_t local_memory = (uintptr_t)group->local_memory;
    struct found_object best = {0};
    for (size_t i = 0; i < request->object_count; i++) {
        const struct memory_object *object = &request->objects[i];
        const char *name = object->parameter < 0 ? NULL : parameters[object->parameter].name;
        consider(&best, address,
                 (struct found_object){object->kind, name, (uintptr_t)object->base, object->size,
                                       .flags = object->flags});
    }
    for (uint32_t i = 0; i < module->signature.parameters.count; i++)
        if (parameters[i].kind == IR_PARAMETER_LOCAL)
            consider(&best, address,
                     (struct found_object){"local buffer", parameters[i].name,
                                           local_memory + request->arguments[i],
                                           .size = request->local_sizes[i]});
    for (uint32_t i = 0; i < module->variables.count; i++) {
        const struct ir_variable *variable = &module->variables.items[i];
        if (variable->space == IR_PRIVATE)
            continue;
        bool is_local = variable->space == IR_LOCAL;
        uint64_t base =
            is_local ? local_memory + variable->offset : (uintptr_t)request->code->variables[i];
        consider(&best, address,
                 (struct found_object){is_local ? "local variable" : "variable", variable->name,
                                       base, .size = variable->size});
    }
    struct memory_object other;
    if (!best.holds_address && request->find_memory(request, (const void *)address, &other))
        return (struct found_object){other.kind, other.name,  (uintptr_t)other.base,
                                     other.size, other.flags, true};
    return best;
}
