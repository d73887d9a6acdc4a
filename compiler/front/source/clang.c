/* OpenCL C to a unit, by clang. */
#include "compiler/base/programs.h"
#include "compiler/front/common/llvm.h"
#include "compiler/front/source/source.h"
#include "compiler/front/source/source_files.h"

#define EXTENSIONS_FILE "/<extensions>"

static void add_fixed_arguments(struct tool *clang)
{
    char *path = arena_array(clang->front->scratch, PATH_MAX, 1);
    bool is_found = find_program(clang->front->job->resources, CLANG_PROGRAM, path);
    ADD_ARGUMENTS(clang, is_found ? path : CLANG_PROGRAM, "-cc1", "-triple",
                  "spir64-unknown-unknown", "-x", "cl", "-finclude-default-header",
                  "-nostdsysteminc", "-cl-kernel-arg-info", "-emit-llvm-bc", "-o", "-",
                  "-disable-free", "-ferror-limit", "50");
    ADD_ARGUMENTS(clang,
                  clang->front->job->keeps_variables ? "-debug-info-kind=standalone"
                                                     : "-debug-info-kind=line-tables-only",
                  "-gno-column-info", "-dwarf-version=5", "-gembed-source",
                  "-fdebug-compilation-dir=.");
    /* Unoptimised code, with the bodies of inline functions and with blocks in source order. */
    ADD_ARGUMENTS(clang, "-O1", "-disable-llvm-passes", "-disable-llvm-verifier",
                  "-disable-lifetime-markers", "-funroll-loops");
    /* These zeros only show where each variable is declared, and are taken out again. */
    ADD_ARGUMENTS(clang, "-ftrivial-auto-var-init=zero",
                  "-ftrivial-auto-var-init-max-size=1048576");
    /* Much that C leaves undefined has a plain meaning on a GPU, and kernels rely on it. */
    ADD_ARGUMENTS(clang, "-relaxed-aliasing", "-fno-finite-loops", "-no-enable-noundef-analysis");
    ADD_ARGUMENTS(clang, "-Wno-unknown-warning-option");
}

/* For any other extension, clang needs only the macro. */
static bool changes_the_language(const char *name)
{
    static const char *const starts[] = {"__opencl_c_", "cl_khr_fp", "cl_khr_int64_",
                                         "cl_khr_3d_image_writes", "cl_khr_subgroups"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (starts_with(name, starts[i]))
            return true;
    return false;
}

static void add_language(struct tool *clang, const struct build_options *options)
{
    unsigned version = options->version < 300 ? options->version : 300;
    if (options->is_cxx)
        ADD_ARGUMENTS(clang, version < 300 ? "-cl-std=CLC++1.0" : "-cl-std=CLC++2021",
                      "-fc++-static-destructors=none", "-fno-threadsafe-statics");
    else
        ADD_ARGUMENTS(clang, arena_format(clang->front->scratch, "-cl-std=CL%u.%u", version / 100,
                                          version / 10 % 10));
    if (options->version == 310)
        ADD_ARGUMENTS(clang, "-D__HEDDLE_OPENCL_C_3_1");
}

/* Clang defines macros only for the extensions that it knows, and in the versions that it ties
 * them to. Features have macros from OpenCL C 3.0 on, but an extension's own have them always. */
static void add_device_arguments(struct tool *clang, unsigned version)
{
    struct arena *arena = clang->front->scratch;
    const struct build_job *job = clang->front->job;
    ADD_ARGUMENTS(clang, "-cl-ext=-all,+__cl_clang_variadic_functions", "-D__HEDDLE__=1",
                  arena_format(arena, "-D__OPENCL_VERSION__=%u", job->device_version),
                  arena_format(arena, "-DNAMED_BARRIER_COUNT=%u", job->named_barrier_count));

    char *rest = arena_string(arena, job->extensions);
    for (const char *name; (name = strtok_r(rest, " ", &rest));) {
        if (changes_the_language(name))
            ADD_ARGUMENTS(clang, arena_format(arena, "-cl-ext=+%s", name));
        if (version >= 300 || !starts_with(name, "__opencl_c_") ||
            strstr(name, "integer_dot_product") || strstr(name, "kernel_clock") ||
            (version >= 200 && starts_with(name, "__opencl_c_ext_")))
            ADD_ARGUMENTS(clang, arena_format(arena, "-D%s=1", name));
        if (strcmp(name, "__opencl_c_images") == 0)
            ADD_ARGUMENTS(clang, "-D__IMAGE_SUPPORT__=1");
    }
}

static void add_file(struct tool *clang, const char *name, struct bytes text)
{
    struct front *front = clang->front;
    const char *path = memory_file_path(front, new_memory_file(front, text));
    ADD_ARGUMENTS(clang, "-remap-file", arena_format(front->scratch, "%s;%s", name, path));
}

/* Clang warns of a pragma for an extension that it was not given, unless one has begun it. */
static void add_extension_pragmas(struct tool *clang)
{
    struct arena *arena = clang->front->scratch;
    const char *pragmas = "";
    char *rest = arena_string(arena, clang->front->job->extensions);
    for (const char *name; (name = strtok_r(rest, " ", &rest));)
        if (starts_with(name, "cl_"))
            pragmas = arena_format(arena, "%s#pragma OPENCL EXTENSION %s : begin\n", pragmas, name);
    add_file(clang, EXTENSIONS_FILE, (struct bytes){pragmas, strlen(pragmas)});
    ADD_ARGUMENTS(clang, "-include", EXTENSIONS_FILE);
}

/* Without -Werror, what the older compilers of most drivers let pass is no error. */
static void add_strictness(struct tool *clang, bool warnings_are_errors)
{
    if (warnings_are_errors)
        add_extension_pragmas(clang);
    else
        ADD_ARGUMENTS(clang, "-Wno-ignored-pragmas", "-Wno-error=incompatible-pointer-types",
                      "-Wno-error=int-conversion", "-Wno-error=implicit-int");
}

struct program {
    struct bytes source;
    const struct named_text *headers;
    size_t header_count;
    struct build_options options;
};

/* Clang's table of built-ins is many times as fast as its full header. */
static struct bytes run_clang(struct front *front, const struct program *program, bool with_table)
{
    const struct build_options *options = &program->options;
    const char *resources = front->job->resources;
    struct tool clang = {.front = front, .package = "the package " CLANG_PROGRAM};
    add_fixed_arguments(&clang);
    if (with_table)
        ADD_ARGUMENTS(&clang, "-fdeclare-opencl-builtins");
    add_language(&clang, options);
    add_device_arguments(&clang, options->version);
    add_strictness(&clang, options->warnings_are_errors);
    add_source_files(&clang, program->source, program->headers, program->header_count,
                     &options->include_folders);
    LIST_EACH (argument, options->arguments)
        ADD_ARGUMENTS(&clang, *argument);
    ADD_ARGUMENTS(&clang, "-isystem", arena_format(front->scratch, "%s/" OWN_HEADERS, resources),
                  "-include", arena_format(front->scratch, "%s/prelude.h", resources));
    int included = ask_for_files_read(&clang);

    front->job->log = "";
    struct bytes unit = run_tool(&clang);
    note_files_read(front, included, &options->include_folders);
    return unit;
}

/* Its own, or Intel's, which the table lacks. */
static bool mentions_overloads(struct bytes text)
{
    return memmem(text.data, text.size, "overloadable", strlen("overloadable")) ||
           memmem(text.data, text.size, "intel_sub_group_", strlen("intel_sub_group_"));
}

static bool text_has_overloads(struct front *front, const struct program *program)
{
    const char *options = front->job->options;
    bool found = program->options.is_cxx || mentions_overloads(program->source) ||
                 mentions_overloads((struct bytes){options, strlen(options)});
    for (size_t i = 0; i < program->header_count; i++)
        found = found || mentions_overloads(program->headers[i].text);
    return found;
}

static bool files_have_overloads(struct front *front)
{
    LIST_EACH (path, front->job->files_read)
        if (mentions_overloads(read_text_file(front, *path)))
            return true;
    return false;
}

/* A user's overload hides all of the table's built-ins of its name, so a program that has overloads
 * gets the full header. That refuses a variable or a plain function with a built-in's name, which
 * only the table lets pass. */
struct bytes compile_source(struct front *front, struct bytes source,
                            const struct named_text *headers, size_t header_count)
{
    struct program program = {source, headers, .header_count = header_count};
    const char *error =
        read_build_options(front->scratch, front->job->options, true, &program.options);
    if (error)
        fail(front, BUILD_BAD_OPTIONS, "%s", error);

    bool has_overloads = text_has_overloads(front, &program);
    struct bytes unit = run_clang(front, &program, !has_overloads);
    if (!has_overloads && files_have_overloads(front))
        unit = run_clang(front, &program, false);
    if (!unit.size)
        fail(front, BUILD_FAILED, "the program did not compile");
    return unit;
}
