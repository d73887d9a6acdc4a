/* Where values lie, and reading them safely. */
#include "device/debug/values.h"
#include "device/engines/interpreter/observing.h"
#include "device/progress/find_object.h"

#include <inttypes.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

/* Also among the work-item's private variables and the arguments that were passed by value. */
static struct found_object find_seen_object(const struct viewpoint *view, uint64_t address)
{
    const struct ir_module *module = view->launch->module;
    const struct interpretation *engine = view->launch->engine_state;
    uint64_t own =
        (uintptr_t)view->group->private_memory + view->item * engine->slots->private_stride;
    LIST_EACH (variable, module->variables)
        if (variable->space == IR_PRIVATE && address - own - variable->offset < variable->size)
            return (struct found_object){"variable", variable->name, own + variable->offset,
                                         variable->size, .holds_address = true};
    for (uint32_t i = 0; i < module->signature.parameters.count; i++) {
        const struct ir_parameter *parameter = &module->signature.parameters.items[i];
        uint64_t base = view->launch->request->arguments[i];
        if (parameter->kind == IR_PARAMETER_BYTES && address - base < parameter->size)
            return (struct found_object){"argument", parameter->name, base, parameter->size,
                                         .holds_address = true};
    }
    return find_object(view->launch, view->group, address);
}

static bool is_near(const struct found_object *object, uint64_t address)
{
    enum { NEAR = 1 << 14 };
    return object->kind && object->name && *object->name &&
           address - object->base + NEAR < object->size + 2 * (uint64_t)NEAR;
}

static void read_memory(struct inquiry *inquiry, const struct viewpoint *view, uint64_t address,
                        void *into, uint64_t size)
{
    struct found_object object = find_seen_object(view, address);
    if (object.holds_address && address - object.base + size <= object.size) {
        memcpy(into, (const void *)address, size);
        return;
    }
    bool (*is_of_runtime)(const void *) = view->launch->request->is_of_runtime;
    if (is_of_runtime && !is_of_runtime((const void *)address) &&
        process_vm_readv(getpid(), &(struct iovec){into, size}, 1,
                         &(struct iovec){(void *)address, size}, 1, 0) == (ssize_t)size)
        return;
    if (is_near(&object, address))
        turn_down(inquiry, "offset %" PRId64 " is outside %s '%s', which has %" PRIu64 " bytes",
                  (int64_t)(address - object.base), object.kind, object.name, object.size);
    turn_down(inquiry, "the kernel has no memory at address 0x%" PRIx64, address);
}

struct value fetch(struct inquiry *inquiry, const struct viewpoint *view, struct value value)
{
    if (value.type->size > MOST_VALUE_BYTES || !value.type->size)
        turn_down(inquiry, "a whole %s cannot be used there",
                  type_name(&inquiry->words.arena, value.type));
    if (value.is_in_record)
        memcpy(value.bytes, value.home, value.type->size);
    else if (value.is_in_memory)
        read_memory(inquiry, view, (uintptr_t)value.home, value.bytes, value.type->size);
    value.is_in_record = value.is_in_memory = false;
    return value;
}

struct value part_of(const struct value *whole, const struct symbol *type, uint64_t offset)
{
    struct value part = {type, (const uint8_t *)((uintptr_t)whole->home + offset),
                         whole->is_in_memory, .is_in_record = whole->is_in_record};
    if (!part.is_in_memory && !part.is_in_record && offset < MOST_VALUE_BYTES)
        memcpy(part.bytes, whole->bytes + offset, MOST_VALUE_BYTES - offset);
    return part;
}

struct value value_of_variable(struct inquiry *inquiry, const struct viewpoint *view,
                               const struct symbol *variable)
{
    const uint8_t *state = view->record + variable->place;
    struct value value = {variable->type, state + 1, .is_in_record = true};
    if (*state == VARIABLE_UNSET ||
        (*state == VARIABLE_HAS_VALUE && value.type->size > MOST_VALUE_BYTES))
        turn_down(inquiry, "%s has no value here", variable->name);
    if (*state == VARIABLE_HAS_ADDRESS) {
        value = (struct value){variable->type, .is_in_memory = true};
        memcpy((void *)&value.home, state + 1, sizeof(value.home));
    }
    return value;
}

const char *name_address(struct inquiry *inquiry, const struct viewpoint *view, uint64_t address,
                         uint64_t element_bytes)
{
    struct found_object object = find_seen_object(view, address);
    int64_t offset = (int64_t)(address - object.base), stride = (int64_t)element_bytes;
    if (!is_near(&object, address))
        return PHRASE(inquiry, "0x%" PRIx64, address);
    if (!offset && object.size == element_bytes && !strstr(object.kind, "buffer"))
        return PHRASE(inquiry, "&%s", object.name);
    return stride && offset % stride == 0
               ? PHRASE(inquiry, "&%s[%" PRId64 "]", object.name, offset / stride)
               : PHRASE(inquiry, "%s + %" PRId64 " bytes", object.name, offset);
}
