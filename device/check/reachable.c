/* Lists the objects that a launch can reach, and finds the one at an address. */
#include "device/check/check.h"
#include "device/check/host_memory.h"
#include "device/options/host.h"
#include "kernels/builtins/image_view.h"

#include <string.h>

/* No object lies outside these addresses, so most integers are quickly seen to be none. */
#define LOWEST_ADDRESS (UINT64_C(1) << 16)
#define HIGHEST_ADDRESS (UINT64_C(1) << 56)

static struct checked_object *add_object(struct check *check, struct checked_object fields)
{
    struct checked_object *object = arena_copy(check->arena, &fields, sizeof(fields));
    object->origin = FIRST_OBJECT + check->objects.count;
    LIST_PUSH(check->arena, check->objects, object);
    return object;
}

static struct checked_object *add_memory(struct check *check, const struct memory_object *memory,
                                         const char *kind, const char *name)
{
    bool is_mapped = check->request->is_mapped(memory->base, memory->size);
    return add_object(
        check, (struct checked_object){
                   .kind = kind,
                   .name = name,
                   .space = IR_GLOBAL,
                   .start = (uintptr_t)memory->base,
                   .size = memory->size,
                   .flags = (memory->flags & ~MEMORY_MAPPED) | (is_mapped ? MEMORY_MAPPED : 0),
                   .made_by = memory->origin,
                   .is_memory = true,
                   .written_bits = written_bits_of(memory->base, memory->size),
               });
}

static struct checked_object *add_constant(struct check *check, const char *kind, const char *name,
                                           uint64_t address, uint64_t size)
{
    return add_object(check, (struct checked_object){kind, name, IR_GLOBAL, address, size,
                                                     .flags = MEMORY_READ_ONLY});
}

static struct checked_object *add_memory_argument(struct check *check,
                                                  const struct memory_object *memory)
{
    const struct ir_parameter *parameter =
        &check->module->signature.parameters.items[memory->parameter];
    bool is_image = parameter->kind == IR_PARAMETER_IMAGE;
    struct checked_object *object = add_memory(check, memory, memory->kind, parameter->name);
    if (!object->made_by)
        object->made_by = arena_format(check->arena, "argument %d", memory->parameter);
    if (parameter->space == IR_CONSTANT_SPACE) {
        object->kind = "constant buffer";
        object->flags |= MEMORY_READ_ONLY;
    }
    if (!is_image)
        return object;
    uint64_t view = check->request->arguments[memory->parameter];
    struct checked_object *description =
        add_constant(check, "image", parameter->name, view, sizeof(struct image_view));
    description->view = object->view = (const struct image_view *)view;
    description->pixels = object;
    return description;
}

static void add_arguments(struct check *check)
{
    const struct launch_request *request = check->request;
    for (size_t i = 0; i < request->object_count; i++)
        if (request->objects[i].parameter >= 0)
            check->parameter_origins[request->objects[i].parameter] =
                add_memory_argument(check, &request->objects[i])->origin;
    LIST_EACH (one, check->objects)
        LIST_EACH (other, check->objects)
            (*one)->overlaps |= one != other && (*one)->start < (*other)->start + (*other)->size &&
                                (*other)->start < (*one)->start + (*one)->size;

    for (uint32_t i = 0; i < check->module->signature.parameters.count; i++) {
        const struct ir_parameter *parameter = &check->module->signature.parameters.items[i];
        struct checked_object local = {"local buffer", parameter->name, IR_LOCAL,
                                       request->arguments[i], .size = request->local_sizes[i]};
        if (!*parameter->name)
            local.made_by = arena_format(check->arena, "argument %u", i);
        if (parameter->kind == IR_PARAMETER_LOCAL)
            check->parameter_origins[i] = add_object(check, local)->origin;
        else if (parameter->kind == IR_PARAMETER_BYTES)
            check->parameter_origins[i] = add_constant(check, "argument", parameter->name,
                                                       request->arguments[i], parameter->size)
                                              ->origin;
    }
}

static struct checked_object *add_variable(struct check *check, uint32_t index)
{
    static const char *const kinds[] = {
        [IR_PRIVATE] = "private variable",
        [IR_GLOBAL] = "global variable",
        [IR_CONSTANT_SPACE] = "constant variable",
        [IR_LOCAL] = "local variable",
    };
    const struct ir_variable *variable = &check->module->variables.items[index];
    bool is_global = variable->space == IR_GLOBAL || variable->space == IR_CONSTANT_SPACE;
    return add_object(check,
                      (struct checked_object){
                          .kind = kinds[variable->space],
                          .name = variable->name,
                          .space = is_global ? IR_GLOBAL : variable->space,
                          .start = is_global ? (uintptr_t)check->request->code->variables[index]
                                             : variable->offset,
                          .size = variable->size,
                          .flags = variable->space == IR_CONSTANT_SPACE ? MEMORY_READ_ONLY : 0,
                          .is_memory = variable->space == IR_GLOBAL,
                          .is_ours = variable->name &&
                                     strncmp(variable->name, "__heddle", strlen("__heddle")) == 0,
                      });
}

void list_objects(struct check *check)
{
    const struct ir_module *module = check->module;
    check->parameter_origins =
        ARENA_NEW(check->arena, uint32_t, module->signature.parameters.count);
    check->variable_origins = ARENA_NEW(check->arena, uint32_t, module->variables.count);
    add_arguments(check);
    for (uint32_t i = 0; i < module->variables.count; i++)
        check->variable_origins[i] = add_variable(check, i)->origin;
    check->named_objects = check->objects.count;
}

/* Where the host's objects end is not known, so each run of its mappings counts as one. */
static bool find_in_host(struct check *check, const void *address, struct memory_object *found)
{
    if (!check->request->is_of_runtime || check->request->is_of_runtime(address))
        return false;
    if (!check->host_runs)
        check->host_runs = host_readable_runs(check->arena);
    const struct span *run = spans_overlapping(check->host_runs, span_at(address, 1), NULL, NULL);
    if (run)
        *found = (struct memory_object){(void *)run->start, run->end - run->start, -1,
                                        MEMORY_OF_HOST | MEMORY_HOST_SEES | MEMORY_HOST_MAY_SYNC,
                                        .kind = "host memory"};
    return run;
}

/* A shared allocation, a program's variable or the host's memory, which the kernel does not name.
 */
static struct checked_object *find_unnamed(struct check *check, uint64_t address)
{
    struct memory_object memory;
    if (!check->request->find_memory(check->request, (const void *)address, &memory) &&
        !find_in_host(check, (const void *)address, &memory))
        return NULL;
    struct map_key key = {(uintptr_t)memory.base, memory.size};
    struct checked_object *object = map_find(&check->found_objects, key);
    if (!object) {
        object = add_memory(check, &memory, memory.kind, memory.name);
        map_insert(check->arena, &check->found_objects, key, object);
    }
    return object;
}

struct checked_object *object_at(struct check *check, const struct group_place *group,
                                 uint32_t item, uint64_t address)
{
    if (address < LOWEST_ADDRESS || address > HIGHEST_ADDRESS)
        return NULL;
    struct checked_object *found = check->last_found;
    if (found && !found->overlaps && !(found->flags & MEMORY_OF_HOST) &&
        address - object_address(check, group, item, found) < found->size)
        return found;
    found = NULL;
    for (uint32_t i = 0; i < check->named_objects; i++) {
        struct checked_object *object = check->objects.items[i];
        if (address - object_address(check, group, item, object) < object->size &&
            (!found || object->size > found->size))
            found = object;
    }
    return check->last_found = found ? found : find_unnamed(check, address);
}
