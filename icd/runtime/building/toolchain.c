/* Finds, identifies and opens the compiler module, which lies beside the driver. */
#include "icd/runtime/building/toolchain.h"

#include "compiler/base/programs.h"
#include "compiler/target/target.h"
#include "device/host/workers.h"
#include "icd/runtime/base/platform.h"
#include "icd/runtime/building/extensions.h"

#include <dlfcn.h>
#include <fenv.h>
#include <gnu/lib-names.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { STACK_BYTES = 64 << 20, FORK_WAIT_SECONDS = 30 };

#define COMPILER_FILE "libheddle-compiler.so"

/* The linker's name for the start of this library in memory. */
extern const char own_image[] __asm__("__ehdr_start") __attribute__((visibility("hidden")));

static char resources[PATH_MAX];
static digest identity;
static const struct compiler *compiler;
static char load_failure[1024];

/* At load, since the driver's path may be relative and the host may change its directory. */
__attribute__((constructor)) static void find_resources(void)
{
    Dl_info driver;
    char *slash = dladdr(resources, &driver) && realpath(driver.dli_fname, resources)
                      ? strrchr(resources, '/')
                      : resources;
    *slash = 0;
}

/* The notes hold the linker's build ID, of the driver that runs and not of its file today. */
static void identify_driver(void)
{
    const ElfW(Ehdr) *header = (const void *)own_image;
    const ElfW(Phdr) *segments = (const void *)(own_image + header->e_phoff);
    for (unsigned i = 0; i < header->e_phnum; i++)
        if (segments[i].p_type == PT_NOTE)
            digest_add(&identity, own_image + segments[i].p_offset, segments[i].p_filesz);
}

static void identify_resource(const char *name)
{
    char path[PATH_MAX + NAME_MAX];
    struct stat status = {0};
    snprintf(path, sizeof(path), "%s/%s", resources, name);
    stat(path, &status);
    const int64_t facts[] = {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
    digest_add(&identity, facts, sizeof(facts));
}

static void identify(void)
{
    identify_driver();
    identify_resource(COMPILER_FILE);
    identify_resource("builtins.bc");
    identify_resource("prelude.h");
    unsigned facts[PROCESSOR_FACTS] = {0};
    identify_processor(facts);
    digest_add(&identity, facts, sizeof(facts));
}

digest toolchain_key(const struct build_job *job, const char *stage)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, identify);
    digest key = identity;
    digest_add_text(&key, stage);
    digest_add_text(&key, job->options);
    digest_add_text(&key, job->extensions);
    digest_add(&key, &job->named_barrier_count, sizeof(job->named_barrier_count));
    digest_add(&key, &job->keeps_variables, sizeof(job->keeps_variables));
    return key;
}

/* True under a sanitizer too. Every allocator defines calloc, and few programs take its address,
 * which would move it as well. */
static bool host_has_own_allocator(void)
{
    void *library = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
    bool differs = !library || dlsym(library, "calloc") != dlsym(RTLD_DEFAULT, "calloc");
    if (library)
        dlclose(library);
    return differs;
}

/* Deep binding keeps our LLVM apart from any other in the process. It would also give the module
 * the C library's allocator while the rest of the process has the host's, and they trade memory. */
static void open_compiler(void)
{
    char path[PATH_MAX + NAME_MAX];
    snprintf(path, sizeof(path), "%s/" COMPILER_FILE, resources);
    int binding = host_has_own_allocator() ? 0 : RTLD_DEEPBIND;
    void *module = dlopen(path, RTLD_LAZY | RTLD_LOCAL | binding);
    compiler = module ? dlsym(module, COMPILER_SYMBOL) : NULL;
    if (!compiler)
        snprintf(load_failure, sizeof(load_failure),
                 "heddle: cannot load the compiler: %s\nIt needs LLVM " LLVM_VERSION ". On Debian: "
                 "apt install libllvm" LLVM_VERSION " " CLANG_PROGRAM "\n",
                 dlerror());
}

const struct compiler *toolchain_compiler(struct build_job *job)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_compiler);
    if (!compiler)
        job->log = load_failure;
    return compiler;
}

static bool has_spirv;

static void look_for_spirv(void)
{
    struct spirv_tools tools;
    has_spirv = find_spirv_tools(resources, &tools);
}

bool toolchain_has_spirv(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, look_for_spirv);
    return has_spirv;
}

struct build_job toolchain_job(struct arena *arena, const char *options)
{
    return (struct build_job){
        .arena = arena,
        .resources = resources,
        .options = options,
        .extensions = platform_compiler_extensions(),
        .named_barrier_count = platform_device()->limits.named_barriers,
        .device_version = 300 + 10 * CL_VERSION_MINOR(platform_version()),
        .keeps_variables =
            options_debug(platform_options()) || platform_options()->check & CHECKS_OF_KERNELS,
        .log = "",
    };
}

static pthread_rwlock_t in_use = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
static _Thread_local bool has_stopped_builds;

/* The wait has an end, since a signal handler may fork on a thread that is building. */
static void stop_builds(void)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += FORK_WAIT_SECONDS;
    has_stopped_builds = pthread_rwlock_timedwrlock(&in_use, &deadline) == 0;
}

static void resume_builds(void)
{
    if (has_stopped_builds)
        pthread_rwlock_unlock(&in_use);
}

static void forget_builds(void)
{
    in_use = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
}

static void prepare_for_forks(void)
{
    pthread_atfork(stop_builds, resume_builds, forget_builds);
}

/* The handlers that come last run first, so a fork holds no other lock of ours while it waits. */
void toolchain_enter(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare_for_forks);
    pthread_rwlock_rdlock(&in_use);
}

void toolchain_leave(void)
{
    pthread_rwlock_unlock(&in_use);
}

struct errand {
    enum build_result (*task)(void *data);
    void *data;
    jmp_buf escape;
    enum build_result result;
};

static void *run_errand(void *argument)
{
    struct errand *errand = argument;
    fesetenv(FE_DFL_ENV);
    if (!setjmp(errand->escape))
        errand->result = errand->task(errand->data);
    return NULL;
}

enum build_result toolchain_run(enum build_result (*task)(void *data), void *data,
                                struct arena *lasting, struct arena *scratch)
{
    struct errand errand = {.task = task, .data = data, .result = BUILD_NO_MEMORY};
    pthread_t thread;
    lasting->escape = scratch->escape = &errand.escape;
    if (start_quiet_thread_with_stack(&thread, run_errand, &errand, STACK_BYTES))
        pthread_join(thread, NULL);
    lasting->escape = scratch->escape = NULL;
    return errand.result;
}
