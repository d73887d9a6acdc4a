/* Programs: keeps their builds and their kernels in step. */
#include "icd/runtime/kernels/program.h"

#include "icd/runtime/base/table_lock.h"
#include "icd/runtime/kernels/launch.h"

#include <stdlib.h>

static void destroy_program(struct object *object)
{
    struct program *program = (struct program *)object;
    for (cl_uint i = 0; i < object->context->device_count; i++)
        build_drop(program->devices[i].build);
    free(program->constants);
    free((void *)program->text.data);
}

bool device_list_has(struct device_list list, const struct context *context, cl_uint place)
{
    for (cl_uint i = 0; i < list.count; i++)
        if (context_place_of(context, (const struct partition *)list.items[i]) == (int)place)
            return true;
    return !list.count;
}

struct program *program_create(struct context *context, enum build_input input, struct bytes text)
{
    size_t size = sizeof(struct program) + context->device_count * sizeof(struct program_device);
    struct program *program = object_create(OBJECT_PROGRAM, size, context, destroy_program);
    if (!program) {
        free((void *)text.data);
        return NULL;
    }
    program->input = input;
    program->text = text;
    return program;
}

struct build *program_build_at(const struct program *program, int place)
{
    const struct context *context = program->object.context;
    while (place >= 0 && !program->devices[place].build)
        place = context_place_of(context, context->devices[place].partition->parent);
    return place < 0 ? NULL : program->devices[place].build;
}

struct build *program_hold_build(struct program *program, cl_uint place, bool *is_building)
{
    lock_tables();
    struct build *build = build_hold(program_build_at(program, (int)place));
    if (is_building)
        *is_building = program->is_building;
    unlock_tables();
    return build;
}

static struct build *first_executable(const struct program *program)
{
    for (cl_uint i = 0; i < program->object.context->device_count; i++)
        if (program->devices[i].build && program->devices[i].build->interface)
            return program->devices[i].build;
    return NULL;
}

struct build *program_hold_executable(struct program *program)
{
    lock_tables();
    struct build *build = build_hold(first_executable(program));
    unlock_tables();
    return build;
}

enum program_obstacle program_reserve(struct program *program)
{
    lock_tables();
    enum program_obstacle obstacle = program->is_building    ? PROGRAM_BUILDING
                                     : program->kernel_count ? PROGRAM_HAS_KERNELS
                                                             : PROGRAM_FREE;
    if (obstacle == PROGRAM_FREE)
        program->is_building = true;
    unlock_tables();
    return obstacle;
}

static bool construct(struct context *context, struct built_kernel *built)
{
    struct kernel *kernel = kernel_create(context, NULL, built);
    struct range one = {1, .global_size = {1, 1, 1}, .enqueued_size = {1, 1, 1}};
    struct command *launch =
        kernel ? launch_create(kernel, built, &the_device, one, &(struct launch_failure){0}) : NULL;
    bool is_done = launch && launch->run(launch) == CL_COMPLETE;
    if (launch)
        launch->destroy(launch);
    if (kernel)
        object_release(&kernel->object);
    return is_done;
}

struct build *build_and_construct(struct context *context, const struct build_order *order,
                                  enum build_result *result)
{
    struct build *build = build_create(order, result);
    for (uint32_t i = 0;
         *result == BUILD_DONE && build->interface && i < build->interface->kernels.count; i++)
        if (build->kernels[i].signature->role == IR_CONSTRUCTOR &&
            !construct(context, &build->kernels[i])) {
            build_withdraw(build, "error: the constructor of a program-scope variable failed\n");
            *result = BUILD_FAILED;
        }
    return build;
}

static void replace_build(struct program *program, cl_uint place, struct build *build)
{
    lock_tables();
    struct build *replaced = program->devices[place].build;
    program->devices[place].build = build;
    unlock_tables();
    build_drop(replaced);
}

/* Each device has a binary and global variables of its own. Else one build serves them all. */
enum build_result program_build(struct program *program, struct build_order order,
                                struct device_list devices, cl_uint *place)
{
    struct context *context = program->object.context;
    bool is_binary = program->input == FROM_BINARY;
    order.input = program->input;
    order.constants = program->constants;
    order.constant_count = program->constant_count;
    enum build_result worst = BUILD_DONE, result = BUILD_DONE;
    struct build *build = NULL;
    for (cl_uint i = 0; i < context->device_count && result != BUILD_NO_MEMORY; i++) {
        const struct program_device *own = &program->devices[i];
        if (own->is_left_out || !device_list_has(devices, context, i))
            continue;
        order.text = is_binary ? own->build->unit : program->text;
        bool is_shared = build && !is_binary && !build->global_bytes;
        build = is_shared ? build_hold(build) : build_and_construct(context, &order, &result);
        if (build && result != BUILD_DONE && is_binary)
            build->type = own->build->type;
        if (build)
            replace_build(program, i, build);
        if (result != BUILD_DONE) {
            worst = result;
            *place = i;
        }
    }
    lock_tables();
    program->is_building = false;
    unlock_tables();
    return worst;
}

static bool set_constant(struct program *program, struct specialization constant)
{
    size_t index = 0;
    while (index < program->constant_count && program->constants[index].id != constant.id)
        index++;
    if (index == program->constant_count) {
        void *grown = reallocarray(program->constants, index + 1, sizeof(constant));
        if (!grown)
            return false;
        program->constants = grown;
        program->constant_count++;
    }
    program->constants[index] = constant;
    return true;
}

bool program_specialize(struct program *program, struct specialization constant)
{
    lock_tables();
    bool is_set = !program->is_building && set_constant(program, constant);
    unlock_tables();
    return is_set;
}

struct build *program_attach_kernel(struct program *program)
{
    lock_tables();
    struct build *build = program->is_building ? NULL : first_executable(program);
    if (build)
        program->kernel_count++;
    unlock_tables();
    return build;
}

void program_detach_kernel(struct program *program)
{
    lock_tables();
    program->kernel_count--;
    unlock_tables();
}
