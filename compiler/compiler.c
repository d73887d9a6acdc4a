/* The compiler module's table. Each entry runs one step of the front end, and turns a jump out of
 * that step into its result. */
#include "compiler/compiler.h"

#include "compiler/front/calls/calls.h"
#include "compiler/front/import/import.h"
#include "compiler/front/source/source.h"

/* A macro, because the function that calls setjmp must not return before the jump. */
#define RUN_STEP(job, result, step, ...)                \
    ({                                                  \
        struct call call;                               \
        begin(&call, job);                              \
        if (!setjmp(call.front.escape)) {               \
            *(result) = step(&call.front, __VA_ARGS__); \
            call.front.failure = BUILD_DONE;            \
        }                                               \
        finish(&call, job);                             \
    })

struct call {
    struct front front;
    struct arena scratch;
    jmp_buf *outer_escape;
};

static void begin(struct call *call, struct build_job *job)
{
    /* An arena jumps without naming a failure. */
    *call = (struct call){
        .front = {.job = job, .scratch = &call->scratch, .failure = BUILD_NO_MEMORY},
        .scratch = {.escape = &call->front.escape},
        .outer_escape = job->arena->escape,
    };
    job->arena->escape = &call->front.escape;
    job->log = "";
}

static enum build_result finish(struct call *call, struct build_job *job)
{
    job->arena->escape = call->outer_escape;
    release_front(&call->front);
    return call->front.failure;
}

static enum build_result run_compile(struct build_job *job, struct bytes source,
                                     const struct named_text *headers, size_t header_count,
                                     struct bytes *unit)
{
    return RUN_STEP(job, unit, compile_source, source, headers, header_count);
}

static enum build_result run_translate(struct build_job *job, struct bytes spirv,
                                       const struct specialization *constants,
                                       size_t constant_count, struct bytes *unit)
{
    return RUN_STEP(job, unit, translate_spirv, spirv, constants, constant_count);
}

static enum build_result run_link(struct build_job *job, const struct bytes *units,
                                  size_t unit_count, struct bytes *unit)
{
    return RUN_STEP(job, unit, link_units, units, unit_count);
}

static enum build_result run_import(struct build_job *job, struct bytes unit, const char *kernel,
                                    const struct variant *variant, struct ir_module **module)
{
    return RUN_STEP(job, module, import_kernel, unit, kernel, variant);
}

static enum build_result find_interface(struct build_job *job, struct bytes unit,
                                        struct ir_interface **interface, word_list *unusual)
{
    return RUN_STEP(job, interface, describe_unit, unit, unusual);
}

static enum build_result run_describe(struct build_job *job, struct bytes unit,
                                      struct ir_interface **interface)
{
    word_list unusual = {0};
    struct ir_module *trial;
    enum build_result result = find_interface(job, unit, interface, &unusual);
    for (uint32_t i = 0; result == BUILD_DONE && i < unusual.count; i++)
        result = run_import(job, unit, unusual.items[i], NULL, &trial);
    return result;
}

__attribute__((visibility("default"))) const struct compiler heddle_compiler = {
    .compile = run_compile,
    .translate = run_translate,
    .link = run_link,
    .describe = run_describe,
    .import = run_import,
    .generate = generate_code,
};
