/* Chooses the variant for a launch, and takes it from the cache or through the compiler.
 *
 * Where the device needs a module's ops, the passes run on every load. They always start from the
 * imported IR's text, so that they give the ops the ids that the cached object has. */
#include "icd/runtime/building/variants.h"
#include "icd/runtime/base/platform.h"

#include "compiler/ir/text.h"
#include "device/check/coverage.h"
#include "device/engines/vector/loader.h"
#include "icd/runtime/building/build.h"
#include "icd/runtime/building/cache.h"
#include "icd/runtime/building/toolchain.h"

#include <stdlib.h>

/* After so many variants for particular local sizes, formats or samplers, further launches share
 * one. A launch that is long enough to pay for a compilation gets more leeway. A variant with much
 * code, which was slow to compile, counts as several: a tuner that tries sizes must not wait for
 * each. */
enum { SPECIAL_LIMIT = 8, SPECIAL_LIMIT_IF_LONG = 32, LONG_LAUNCH = 1 << 22 };
enum { CODE_OF_A_VARIANT = 6 << 10 };

enum { PART_IR, PART_OBJECT, PART_OUTLINE, PART_COUNT };

struct compiled_variant {
    struct compiled_variant *next;
    struct kernel_code code;
    struct arena arena;
    struct loaded_object object;
    size_t code_bytes;
};

struct compilation {
    struct built_kernel *kernel;
    struct compiled_variant *compiled;
    struct build_job job; /* its log is the reason for a failure */
    struct bytes parts[PART_COUNT];
    struct plan_outline outline;
};

uint32_t built_kernel_width(const struct built_kernel *kernel)
{
    return kernel->signature->required_width ?: platform_device()->limits.usual_width;
}

static void print_module(FILE *out, const void *module)
{
    ir_print(out, module);
}

static enum build_result fail(struct compilation *compilation, const char *stage, const char *fault)
{
    compilation->job.log = arena_format(compilation->job.arena, "%s: %s", stage, fault);
    return BUILD_FAILED;
}

static enum build_result import(struct compilation *compilation)
{
    struct build_job *job = &compilation->job;
    const struct built_kernel *kernel = compilation->kernel;
    const struct compiler *compiler = toolchain_compiler(job);
    if (!compiler)
        return BUILD_NO_TOOL;
    struct ir_module *module;
    enum build_result result =
        compiler->import(job, kernel->build->unit, ir_symbol_of(kernel->signature),
                         &compilation->compiled->code.variant, &module);
    if (result != BUILD_DONE)
        return result;
    const char *text = printed_text(job->arena, print_module, module);
    if (!text)
        return BUILD_NO_MEMORY;
    compilation->parts[PART_IR] = text_bytes(text);
    return BUILD_DONE;
}

static enum build_result prepare_module(struct compilation *compilation)
{
    struct compiled_variant *compiled = compilation->compiled;
    if (platform_options()->dump & OPTION_DUMP_IR)
        fputs(compilation->parts[PART_IR].data, stderr);
    const char *fault;
    struct ir_module *module = ir_parse(&compiled->arena, compilation->parts[PART_IR], &fault);
    if (!module || (fault = ir_validate(module)))
        return fail(compilation, "its IR is ill formed", fault);
    struct vector_plan *plan = NULL;
    FILE *dump = platform_options()->dump & OPTION_DUMP_PASSES ? stderr : NULL;
    if (compilation->parts[PART_OUTLINE].size == sizeof(struct plan_outline))
        plan = plan_from_outline(module, compilation->parts[PART_OUTLINE].data);
    else
        fault = run_passes(module, &compiled->code.variant, dump, &plan);
    if (fault)
        return fail(compilation, "the passes failed", fault);
    if (platform_options()->dump & OPTION_DUMP_SEGMENTS) {
        if (plan)
            print_segments(stderr, plan);
        else
            ir_print(stderr, module);
    }
    compiled->code.module = module;
    compiled->code.plan = plan;
    compiled->code.variables = place_variables(&compiled->arena, &module->variables,
                                               &compilation->kernel->build->variables)
                                   .addresses;
    return BUILD_DONE;
}

static enum build_result generate(struct compilation *compilation, enum code_form form,
                                  struct bytes *code)
{
    const struct compiler *compiler = toolchain_compiler(&compilation->job);
    if (!compiler)
        return BUILD_NO_TOOL;
    const char *fault =
        compiler->generate(compilation->job.arena, compilation->compiled->code.plan, form, code);
    return fault ? fail(compilation, "the code generator failed", fault) : BUILD_DONE;
}

static void dump_code(struct compilation *compilation, unsigned stage, enum code_form form)
{
    struct bytes text;
    if (platform_options()->dump & stage && generate(compilation, form, &text) == BUILD_DONE)
        fwrite(text.data, 1, text.size, stderr);
}

static enum build_result prepare_machine_code(struct compilation *compilation)
{
    struct compiled_variant *compiled = compilation->compiled;
    struct bytes *object = &compilation->parts[PART_OBJECT];
    dump_code(compilation, OPTION_DUMP_LLVM, CODE_LLVM);
    dump_code(compilation, OPTION_DUMP_ASM, CODE_ASSEMBLY);
    enum build_result result =
        object->size ? BUILD_DONE : generate(compilation, CODE_OBJECT, object);
    if (result != BUILD_DONE)
        return result;
    const char *fault = load_object(compilation->job.arena, *object, &compiled->object);
    if (fault)
        return fail(compilation, "its machine code does not load", fault);
    compiled->code_bytes = object->size;
    compiled->code.run_group = compiled->object.run_group;
    compiled->code.run_entry = compiled->object.run_entry;
    return BUILD_DONE;
}

static void store_variant(struct compilation *compilation, digest key)
{
    const struct vector_plan *plan = compilation->compiled->code.plan;
    const struct ir_module *bare = plan ? outline_plan(plan, &compilation->outline) : NULL;
    const char *text = bare ? printed_text(compilation->job.arena, print_module, bare) : NULL;
    if (text) {
        compilation->parts[PART_IR] = text_bytes(text);
        compilation->parts[PART_OUTLINE] =
            (struct bytes){&compilation->outline, sizeof(compilation->outline)};
    }
    cache_store(key, compilation->parts, PART_COUNT);
}

static enum build_result compile_variant(void *data)
{
    struct compilation *compilation = data;
    const struct built_kernel *kernel = compilation->kernel;
    const struct kernel_code *code = &compilation->compiled->code;
    digest key = toolchain_key(&compilation->job, "variant");
    digest_add(&key, &kernel->build->unit_digest, sizeof(digest));
    digest_add_text(&key, ir_symbol_of(kernel->signature));
    digest_add(&key, &code->variant, sizeof(code->variant));

    bool is_cached = !platform_options()->dump &&
                     cache_load(compilation->job.arena, key, compilation->parts, PART_COUNT);
    enum build_result result = is_cached ? BUILD_DONE : import(compilation);
    if (result == BUILD_DONE)
        result = prepare_module(compilation);
    /* A launch past the limit is refused, and needs no code. */
    if (result != BUILD_DONE ||
        code->module->private_bytes > platform_device()->limits.private_bytes)
        return result;
    if (code->plan)
        result = prepare_machine_code(compilation);
    if (result == BUILD_DONE && !is_cached)
        store_variant(compilation, key);
    return result;
}

static void free_variant(struct compiled_variant *compiled)
{
    unload_object(&compiled->object);
    arena_free(&compiled->arena);
    free(compiled);
}

static const struct kernel_code *add_variant(struct built_kernel *kernel,
                                             const struct variant *variant,
                                             struct variant_failure *failure)
{
    struct compiled_variant *compiled = calloc(1, sizeof(*compiled));
    failure->out_of_memory = !compiled;
    if (!compiled)
        return NULL;
    memcpy(&compiled->code.variant, variant, sizeof(*variant));
    struct arena scratch = {0};
    struct compilation compilation = {kernel, compiled, .job = toolchain_job(&scratch, "")};
    enum build_result result =
        toolchain_run(compile_variant, &compilation, &compiled->arena, &scratch);
    failure->out_of_memory = result == BUILD_NO_MEMORY;
    snprintf(failure->reason, sizeof(failure->reason), "%s", compilation.job.log);
    arena_free(&scratch);
    if (result != BUILD_DONE) {
        free_variant(compiled);
        return NULL;
    }
    compiled->next = kernel->variants;
    kernel->variants = compiled;
    return &compiled->code;
}

static bool is_special(const struct variant *variant)
{
    return variant->local_size[0] || variant->arguments.count;
}

static const struct kernel_code *find_variant(const struct built_kernel *kernel,
                                              const struct variant *variant,
                                              unsigned *special_count)
{
    *special_count = 0;
    for (const struct compiled_variant *known = kernel->variants; known; known = known->next) {
        /* Both were zeroed whole, padding included. NOLINTNEXTLINE(bugprone-*) */
        if (memcmp(&known->code.variant, variant, sizeof(*variant)) == 0)
            return &known->code;
        if (is_special(&known->code.variant))
            *special_count += known->code_bytes / CODE_OF_A_VARIANT ?: 1;
    }
    return NULL;
}

static void allow_any_size(struct variant *variant)
{
    variant->one_row |= variant->local_size[1] == 1 && variant->local_size[2] == 1;
    memset(variant->local_size, 0, sizeof(variant->local_size));
}

static void describe_launch(const struct built_kernel *kernel, const struct range *range,
                            struct variant *variant)
{
    const struct ir_signature *signature = kernel->signature;
    device_choose_variant(platform_device(), signature->name, variant);
    variant->large |= range_items(range) >= VARIANT_LARGE;
    for (unsigned i = 0; i < 3; i++) {
        variant->local_size[i] = range->enqueued_size[i];
        variant->has_offset |= range->global_offset[i] != 0;
        variant->large |= range->global_offset[i] + range->global_size[i] >= VARIANT_LARGE;
    }
    if (range_has_remainder(range))
        allow_any_size(variant);
    if (signature->required_width || signature->sees_sub_groups || kernel->width_was_told)
        variant->width = built_kernel_width(kernel);
}

static const struct kernel_code *find_or_add(struct built_kernel *kernel,
                                             const struct variant *variant,
                                             struct variant_failure *failure)
{
    unsigned special_count;
    toolchain_enter();
    pthread_mutex_lock(&kernel->compiling);
    const struct kernel_code *code =
        find_variant(kernel, variant, &special_count) ?: add_variant(kernel, variant, failure);
    pthread_mutex_unlock(&kernel->compiling);
    toolchain_leave();
    return code;
}

const struct kernel_code *variant_for(struct built_kernel *kernel, const struct range *range,
                                      const struct known_arguments *arguments,
                                      bool reaches_large_memory, struct variant_failure *failure)
{
    struct variant variant;
    memset(&variant, 0, sizeof(variant));
    variant.large = reaches_large_memory;
    variant.arguments = *arguments;
    describe_launch(kernel, range, &variant);
    variant.arguments.buffers_apart &= variant.vector;
    variant.arguments.buffers_padded &= variant.vector;

    unsigned special_count;
    const struct kernel_code *code = find_variant(kernel, &variant, &special_count);
    if (!code && is_special(&variant) &&
        special_count >=
            (range_items(range) < LONG_LAUNCH ? SPECIAL_LIMIT : SPECIAL_LIMIT_IF_LONG)) {
        variant.arguments.count = 0;
        memset(variant.arguments.items, 0, sizeof(variant.arguments.items));
        allow_any_size(&variant);
        code = find_variant(kernel, &variant, &special_count);
    }
    return code ?: find_or_add(kernel, &variant, failure);
}

/* In nanoseconds, in each of which the checkers run about one op. */
static uint64_t time_to_compile(const struct ir_module *module)
{
    enum { FOR_ANY = 1 << 23, FOR_EACH_OP = 1 << 17, FOR_EACH_PAIR = 1 << 7 };
    uint64_t ops = module->op_count;
    return FOR_ANY + ops * (FOR_EACH_OP + ops * FOR_EACH_PAIR);
}

const struct kernel_code *screening_variant_for(struct built_kernel *kernel,
                                                const struct kernel_code *checked,
                                                const struct range *range)
{
    const struct device *device = platform_device();
    if (!device->screening || !checked->variant.faithful || kernel->cannot_be_screened)
        return NULL;
    uint64_t cost = time_to_compile(checked->module);
    if (kernel->checked_time < cost && work_of_launch(checked->module, range) < cost)
        return NULL;
    struct variant variant;
    memcpy(&variant, &checked->variant, sizeof(variant));
    variant.vector = true;
    variant.interleaved = false;
    variant.screening = device->screening;
    struct variant_failure failure;
    const struct kernel_code *code = find_or_add(kernel, &variant, &failure);
    if (code && code->module->private_bytes <= device->limits.private_bytes &&
        !plan_has_stops(code->plan) && !ir_has_op(checked->module, IR_ASK))
        return code;
    kernel->cannot_be_screened = true;
    return NULL;
}

const struct kernel_code *variant_at_width(struct built_kernel *kernel,
                                           const struct kernel_code *checked, uint32_t width)
{
    if (kernel->signature->required_width || !checked->variant.faithful)
        return NULL;
    struct variant variant;
    memcpy(&variant, &checked->variant, sizeof(variant));
    variant.width = width;
    return find_or_add(kernel, &variant, &(struct variant_failure){0});
}

const struct kernel_code *interpreted_variant_for(struct built_kernel *kernel,
                                                  const struct kernel_code *usual,
                                                  bool for_debugger)
{
    struct variant variant;
    memcpy(&variant, &usual->variant, sizeof(variant));
    variant.vector = variant.arguments.buffers_apart = variant.arguments.buffers_padded = false;
    if (for_debugger)
        variant.faithful = variant.notes_lines = variant.notes_variables = true;
    return find_or_add(kernel, &variant, &(struct variant_failure){0});
}

void list_lines_of(struct built_kernel *kernel)
{
    struct variant variant;
    memset(&variant, 0, sizeof(variant));
    device_choose_variant(platform_device(), kernel->signature->name, &variant);
    variant.has_offset = variant.large = true;
    struct variant_failure failure;
    const struct kernel_code *code = find_or_add(kernel, &variant, &failure);
    if (code)
        coverage_list(platform_options(), code->module);
}

void variants_free(struct built_kernel *kernel)
{
    for (struct compiled_variant *compiled = kernel->variants, *next; compiled; compiled = next) {
        next = compiled->next;
        free_variant(compiled);
    }
    pthread_mutex_destroy(&kernel->compiling);
}
