/* Makes builds in two stages, each of which the cache can stand in for: from the input to a unit,
 * and from the unit to the interface of an executable. */
#include "icd/runtime/building/build.h"

#include "compiler/base/build_options.h"
#include "compiler/ir/text.h"
#include "icd/runtime/base/platform.h"
#include "icd/runtime/building/cache.h"
#include "icd/runtime/building/includes.h"
#include "icd/runtime/building/toolchain.h"
#include "icd/runtime/commands/command_races.h"

#include <stdlib.h>

/* The parts of a stage's cache entry. Only a unit has includes. */
enum { PART_RESULT, PART_LOG, PART_INCLUDES };

struct builder {
    const struct build_order *order;
    struct build *build;
    struct arena scratch;
};

bool has_option(const char *options, const char *name)
{
    static const char spaces[] = " \t\r\n";
    for (size_t length; *(options += strspn(options, spaces)); options += length) {
        length = strcspn(options, spaces);
        if (length == strlen(name) && strncmp(options, name, length) == 0)
            return true;
    }
    return false;
}

static void append_log(struct build *build, const char *text)
{
    if (*text)
        build->log = arena_format(&build->arena, "%s%s", build->log, text);
}

static void set_unit(struct build *build, const void *data, size_t size)
{
    build->unit = (struct bytes){data, size};
    digest_add_bytes(&build->unit_digest, build->unit);
}

static digest unit_key(const struct build_job *job, const struct build_order *order)
{
    const size_t counts[] = {order->input, order->header_count, order->unit_count};
    digest key = toolchain_key(job, "unit");
    digest_add(&key, counts, sizeof(counts));
    digest_add_bytes(&key, order->text);
    for (size_t i = 0; i < order->header_count; i++) {
        digest_add_text(&key, order->headers[i].name);
        digest_add_bytes(&key, order->headers[i].text);
    }
    digest_add(&key, order->constants, order->constant_count * sizeof(*order->constants));
    for (size_t i = 0; i < order->unit_count; i++)
        digest_add_bytes(&key, order->units[i]);
    return key;
}

static enum build_result run_front_end(struct build_job *job, const struct build_order *order,
                                       struct bytes *unit)
{
    const struct compiler *compiler = toolchain_compiler(job);
    if (!compiler)
        return BUILD_NO_TOOL;
    if (order->input == FROM_SOURCE)
        return compiler->compile(job, order->text, order->headers, order->header_count, unit);
    if (order->input == FROM_SPIRV)
        return compiler->translate(job, order->text, order->constants, order->constant_count, unit);
    return compiler->link(job, order->units, order->unit_count, unit);
}

static bool is_repeatable(const struct build_order *order)
{
    for (size_t i = 0; i < order->header_count; i++)
        if (!text_is_repeatable(order->headers[i].text))
            return false;
    return text_is_repeatable(order->text) && text_is_repeatable(text_bytes(order->options));
}

/* The unit is kept even if the options are wrong, for the program's next build. */
static enum build_result adopt_binary(struct builder *builder)
{
    struct build *build = builder->build;
    struct bytes unit = builder->order->text;
    set_unit(build, arena_copy(&build->arena, unit.data, unit.size), unit.size);
    const char *error =
        read_build_options(&builder->scratch, build->options, false, &(struct build_options){0});
    if (error)
        append_log(build, arena_format(&builder->scratch, "error: %s\n", error));
    return error ? BUILD_BAD_OPTIONS : BUILD_DONE;
}

static enum build_result make_unit(struct builder *builder)
{
    const struct build_order *order = builder->order;
    struct build *build = builder->build;
    struct build_job job = toolchain_job(&builder->scratch, build->options);
    struct bytes parts[PART_INCLUDES + 1];
    digest key = unit_key(&job, order);
    if (!cache_load(job.arena, key, parts, COUNT_OF(parts)) ||
        !includes_are_unchanged(parts[PART_INCLUDES])) {
        struct timespec start = includes_clock();
        enum build_result result = run_front_end(&job, order, &parts[PART_RESULT]);
        if (result != BUILD_DONE) {
            append_log(build, job.log);
            return result;
        }
        parts[PART_LOG] = text_bytes(job.log);
        if (cache_is_on() && is_repeatable(order) &&
            record_includes(&job, start, &parts[PART_INCLUDES]))
            cache_store(key, parts, COUNT_OF(parts));
    }
    struct bytes unit = parts[PART_RESULT];
    append_log(build, parts[PART_LOG].data);
    set_unit(build, arena_copy(&build->arena, unit.data, unit.size), unit.size);
    return BUILD_DONE;
}

static void print_interface(FILE *out, const void *interface)
{
    ir_print_interface(out, interface);
}

static enum build_result describe_unit(struct build_job *job, struct bytes unit,
                                       struct bytes *interface_text)
{
    const struct compiler *compiler = toolchain_compiler(job);
    struct ir_interface *interface;
    enum build_result result = compiler ? compiler->describe(job, unit, &interface) : BUILD_NO_TOOL;
    if (result != BUILD_DONE)
        return result;
    const char *text = printed_text(job->arena, print_interface, interface);
    if (!text)
        return BUILD_NO_MEMORY;
    *interface_text = text_bytes(text);
    return BUILD_DONE;
}

static enum build_result make_interface(struct builder *builder,
                                        const struct ir_interface **interface)
{
    struct build *build = builder->build;
    struct build_job job = toolchain_job(&builder->scratch, "");
    struct bytes parts[PART_LOG + 1];
    digest key = toolchain_key(&job, "interface");
    digest_add(&key, &build->unit_digest, sizeof(digest));
    if (!cache_load(job.arena, key, parts, COUNT_OF(parts))) {
        enum build_result result = describe_unit(&job, build->unit, &parts[PART_RESULT]);
        if (result != BUILD_DONE) {
            append_log(build, job.log);
            return result;
        }
        parts[PART_LOG] = text_bytes(job.log);
        cache_store(key, parts, COUNT_OF(parts));
    }
    append_log(build, parts[PART_LOG].data);
    const char *fault;
    *interface = ir_parse_interface(&build->arena, parts[PART_RESULT], &fault);
    if (!*interface)
        append_log(build, arena_format(job.arena, "error: ill-formed interface: %s\n", fault));
    return *interface ? BUILD_DONE : BUILD_FAILED;
}

static bool variables_fit(struct builder *builder, const ir_variables *variables)
{
    struct build *build = builder->build;
    LIST_EACH (variable, *variables) {
        if (variable->size > GLOBAL_VARIABLE_BYTES_LIMIT) {
            append_log(build,
                       arena_format(&builder->scratch,
                                    "error: variable '%s' has %lu bytes; the limit is %d\n",
                                    variable->name, variable->size, GLOBAL_VARIABLE_BYTES_LIMIT));
            return false;
        }
        build->global_bytes += variable->space == IR_GLOBAL ? variable->size : 0;
    }
    return true;
}

static void list_kernels(struct build *build, const struct ir_interface *interface)
{
    size_t size = 1;
    LIST_EACH (signature, interface->kernels)
        size += strlen(ir_symbol_of(signature)) + 1;
    char *names = arena_array(&build->arena, size, 1), *end = names;
    LIST_EACH (signature, interface->kernels)
        if (signature->role == IR_FOR_HOST)
            end = stpcpy(stpcpy(end, build->kernel_count++ ? ";" : ""), ir_symbol_of(signature));
    build->kernel_names = names;
}

static enum build_result make_executable(struct builder *builder)
{
    struct build *build = builder->build;
    const struct ir_interface *interface;
    enum build_result result = make_interface(builder, &interface);
    if (result != BUILD_DONE)
        return result;
    if (!variables_fit(builder, &interface->variables))
        return BUILD_FAILED;
    /* A unit from source has this already, but not one from SPIR-V or a binary. */
    if (has_option(build->options, "-cl-uniform-work-group-size"))
        LIST_EACH (signature, interface->kernels)
            signature->needs_uniform_groups = true;
    build->variables = place_variables(&build->arena, &interface->variables, NULL);
    list_kernels(build, interface);
    build->kernels = ARENA_NEW(&build->arena, struct built_kernel, interface->kernels.count);
    for (uint32_t i = 0; i < interface->kernels.count; i++)
        build->kernels[i] = (struct built_kernel){&interface->kernels.items[i], build,
                                                  .compiling = PTHREAD_MUTEX_INITIALIZER};
    build->interface = interface;
    return BUILD_DONE;
}

static enum build_result run_stages(void *data)
{
    struct builder *builder = data;
    builder->build->options = arena_string(&builder->build->arena, builder->order->options);
    enum build_result result =
        builder->order->input == FROM_BINARY ? adopt_binary(builder) : make_unit(builder);
    if (result == BUILD_DONE && builder->order->type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE)
        result = make_executable(builder);
    return result;
}

static struct build *new_build(void)
{
    struct build *build = malloc(sizeof(*build));
    if (build)
        *build = (struct build){.holds = 1, .status = CL_BUILD_NONE, .options = "", .log = ""};
    return build;
}

struct build *build_create(const struct build_order *order, enum build_result *result)
{
    struct builder builder = {.order = order, .build = new_build()};
    struct build *build = builder.build;
    toolchain_enter();
    *result = build ? toolchain_run(run_stages, &builder, &build->arena, &builder.scratch)
                    : BUILD_NO_MEMORY;
    toolchain_leave();
    arena_free(&builder.scratch);
    if (*result == BUILD_NO_MEMORY) {
        build_drop(build);
        return NULL;
    }
    build->status = *result == BUILD_DONE ? CL_BUILD_SUCCESS : CL_BUILD_ERROR;
    if (*result == BUILD_DONE)
        build->type = order->type;
    for (uint32_t i = 0; *result == BUILD_DONE && build->kernels && platform_options()->coverage &&
                         i < build->interface->kernels.count;
         i++)
        list_lines_of(&build->kernels[i]);
    return build;
}

static void free_kernels(struct build *build)
{
    for (uint32_t i = 0; build->interface && i < build->interface->kernels.count; i++)
        variants_free(&build->kernels[i]);
    build->interface = NULL;
}

void build_withdraw(struct build *build, const char *log)
{
    free_kernels(build);
    build->status = CL_BUILD_ERROR;
    build->type = CL_PROGRAM_BINARY_TYPE_NONE;
    build->log = log;
}

static const cl_program_binary_type binary_types[] = {
    [CONTAINER_OBJECT] = CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
    [CONTAINER_LIBRARY] = CL_PROGRAM_BINARY_TYPE_LIBRARY,
    [CONTAINER_EXECUTABLE] = CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
};

struct build *build_from_binary(struct bytes binary, const char **fault)
{
    struct container container;
    *fault = container_read(binary, &container);
    if (!*fault && (container.kind < CONTAINER_OBJECT || container.kind > CONTAINER_EXECUTABLE ||
                    container.part_count != 1))
        *fault = "it holds no program";
    struct build *build = *fault ? NULL : new_build();
    if (!build)
        return NULL;
    struct bytes unit = container.parts[0];
    const void *copy = arena_copy(&build->arena, unit.data, unit.size);
    if (!copy) {
        build_drop(build);
        return NULL;
    }
    set_unit(build, copy, unit.size);
    build->type = binary_types[container.kind];
    return build;
}

struct container build_as_binary(const struct build *build)
{
    enum container_kind kind = CONTAINER_OBJECT;
    while (kind < CONTAINER_EXECUTABLE && binary_types[kind] != build->type)
        kind++;
    return (struct container){kind, 1, {build->unit}};
}

struct build *build_hold(struct build *build)
{
    if (build)
        build->holds++;
    return build;
}

void build_drop(struct build *build)
{
    if (!build || --build->holds)
        return;
    free_kernels(build);
    const ir_variables *variables = build->variables.list;
    for (uint32_t i = 0; variables && i < variables->count; i++)
        if (variables->items[i].space == IR_GLOBAL)
            follow_forget_memory(build->variables.addresses[i], variables->items[i].size);
    arena_free(&build->arena);
    free(build);
}

static bool describe_variable(const struct build *build, uint32_t index,
                              struct memory_object *found)
{
    const struct ir_variable *variable = &build->variables.list->items[index];
    *found = (struct memory_object){build->variables.addresses[index],
                                    variable->size,
                                    -1,
                                    variable->space == IR_GLOBAL ? 0 : MEMORY_READ_ONLY,
                                    "variable",
                                    .name = variable->name};
    return true;
}

bool build_find_variable(const struct build *build, const char *name, struct memory_object *found)
{
    const ir_variables *list = build->variables.list;
    for (int kind = 0; *name && kind < 3; kind++)
        for (uint32_t i = 0; i < list->count; i++) {
            const struct ir_variable *variable = &list->items[i];
            const char *names[] = {variable->host_name, variable->symbol, variable->name};
            if (!strcmp(names[kind], name))
                return describe_variable(build, i, found);
        }
    return false;
}

bool build_variable_at(const struct build *build, const void *address, struct memory_object *found)
{
    const struct placed_variables *variables = &build->variables;
    for (uint32_t i = 0; i < variables->list->count; i++)
        if ((uintptr_t)address - (uintptr_t)variables->addresses[i] <
            variables->list->items[i].size)
            return describe_variable(build, i, found);
    return false;
}

struct built_kernel *build_find_kernel(const struct build *build, const char *symbol,
                                       enum ir_role role)
{
    for (uint32_t i = 0; i < build->interface->kernels.count; i++)
        if (build->kernels[i].signature->role == role &&
            strcmp(ir_symbol_of(build->kernels[i].signature), symbol) == 0)
            return &build->kernels[i];
    return NULL;
}
