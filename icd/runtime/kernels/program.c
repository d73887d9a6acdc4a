/* Programs: keeps their builds and their kernels in step. */
#include "icd/runtime/kernels/program.h"

#include "icd/runtime/base/table_lock.h"

#include <stdlib.h>

static void destroy_program(struct object *object)
{
    struct program *program = (struct program *)object;
    build_drop(program->build);
    free(program->constants);
    free((void *)program->text.data);
}

struct program *program_create(struct context *context, enum build_input input, struct bytes text)
{
    struct program *program =
        object_create(OBJECT_PROGRAM, sizeof(*program), context, destroy_program);
    if (!program) {
        free((void *)text.data);
        return NULL;
    }
    program->input = input;
    program->text = text;
    return program;
}

struct program *program_create_built(struct context *context, enum build_input input,
                                     struct build *build)
{
    struct program *program = program_create(context, input, (struct bytes){0});
    if (program)
        program->build = build;
    else
        build_drop(build);
    return program;
}

struct build *program_hold_build(struct program *program, bool *is_building)
{
    lock_tables();
    struct build *build = build_hold(program->build);
    if (is_building)
        *is_building = program->is_building;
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

enum build_result program_build(struct program *program, struct build_order order)
{
    order.input = program->input;
    order.text = program->input == FROM_BINARY ? program->build->unit : program->text;
    order.constants = program->constants;
    order.constant_count = program->constant_count;
    enum build_result result;
    struct build *build = build_create(&order, &result);
    if (build && result != BUILD_DONE && program->input == FROM_BINARY)
        build->type = program->build->type;

    lock_tables();
    struct build *replaced = build ? program->build : NULL;
    if (build)
        program->build = build;
    program->is_building = false;
    unlock_tables();
    build_drop(replaced);
    return result;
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
    struct build *build = program->build;
    if (program->is_building || !build || !build->interface)
        build = NULL;
    else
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
