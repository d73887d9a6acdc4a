/* What the runtime asks of the device: one launch of a kernel, and all that it can reach. */
#pragma once

#include "compiler/codegen/frame.h"
#include "compiler/passes/passes.h"
#include "device/base/commands.h"

static inline uint64_t range_items(const struct range *range)
{
    return range->global_size[0] * range->global_size[1] * range->global_size[2];
}

static inline uint64_t range_group_index(const struct range *range, const uint64_t id[3])
{
    return id[0] + range->group_count[0] * (id[1] + range->group_count[1] * id[2]);
}

/* In one dimension, of the work-groups with that ID there. */
static inline uint64_t range_local_size(const struct range *range, unsigned dimension, uint64_t id)
{
    uint64_t size = range->enqueued_size[dimension];
    uint64_t rest = range->global_size[dimension] - id * size;
    return rest < size ? rest : size;
}

/* Whether the last work-group of some dimension is smaller than the others. */
static inline bool range_has_remainder(const struct range *range)
{
    for (unsigned i = 0; i < 3; i++)
        if (range->group_count[i] * range->enqueued_size[i] != range->global_size[i])
            return true;
    return false;
}

/* One variant of a kernel, ready to run. */
struct kernel_code {
    struct variant variant;
    const struct ir_module *module;
    void *const *variables; /* by index, the addresses of its global and constant variables */
    /* NULL for the interpreter. */
    const struct vector_plan *plan;
    run_group_function *run_group;
    run_entry_function *run_entry;
};

enum memory_flag {
    MEMORY_READ_ONLY = 1,
    MEMORY_WRITE_ONLY = 2,
    MEMORY_MAPPED = 4,         /* the host has it mapped */
    MEMORY_HOST_SEES = 8,      /* the host may write it while the launch runs */
    MEMORY_HOST_SYNCS = 16,    /* and has asked for atomics on it */
    MEMORY_HOST_MAY_SYNC = 32, /* or may use them without asking */
    MEMORY_OF_HOST = 64, /* all of one of the host's mappings, in which other objects may lie */
    MEMORY_OF_PIPE = 128,
};

/* A buffer, image or shared allocation that the launch can reach. */
struct memory_object {
    void *base;
    uint64_t size;
    int parameter; /* that it was given for, or -1 */
    unsigned flags;
    const char *kind;   /* "buffer", "device allocation" and so on */
    const char *name;   /* other than its parameter's; may be NULL */
    const char *origin; /* what made it; may be NULL */
};

static inline bool memory_objects_overlap(const struct memory_object *a,
                                          const struct memory_object *b)
{
    return (char *)a->base < (char *)b->base + b->size &&
           (char *)b->base < (char *)a->base + a->size;
}

/* Whether the host could enqueue a command that writes a buffer while a launch runs. */
enum host_state {
    HOST_HAS_NO_QUEUE, /* none but the launch's own, which is in order */
    HOST_WAITS,        /* it has another, but one of its threads waits for commands to end */
    HOST_IS_FREE,
};

/* Some work-groups that the model runs in place of all; see device/model/sample.h. */
struct sample {
    const uint64_t *groups; /* by linear index */
    uint64_t count, affordable;
    unsigned tries;
    bool is_irregular;
    enum { SAMPLE_IS_TOO_SMALL, SAMPLE_IS_ENOUGH, SAMPLE_IS_NEEDLESS } verdict;
};

struct launch_request {
    const struct kernel_code *code;
    const struct kernel_code *screening_code; /* may be NULL; see device/check/screen.h */
    /* For --portability: the same variant at 8, 16, 32 and 64 lanes, where it can be had. */
    const struct kernel_code *code_by_width[4];
    struct occasion occasion;
    struct range range;
    const uint64_t *arguments;   /* see enum ir_parameter_kind */
    const uint64_t *local_sizes; /* by parameter, the bytes of each local one */
    uint64_t local_bytes;        /* of the variables and the local parameters together */
    const struct memory_object *objects;
    size_t object_count;
    uint32_t most_cores;
    void *owner; /* for the functions below, which may be given a copy of the request */
    /* Finds the shared allocation or the program's variable that holds an address, which the kernel
     * may have been handed through memory. */
    bool (*find_memory)(const struct launch_request *request, const void *address,
                        struct memory_object *found);
    /* Of all such memory. It differs each time if the kernel may reach the host's own. */
    uint64_t (*hash_unnamed)(const struct launch_request *request);
    /* NULL unless the kernel may use the host's own memory. That is all that is mapped, but for
     * what this holds to be the runtime's. */
    bool (*is_of_runtime)(const void *address);
    /* Carries out an ask op for one work-item, on any thread. Reading `details` may fault. */
    uint64_t (*answer)(const struct launch_request *request, uint64_t question,
                       const void *details);
    /* The same variant with notes of its lines and variables. NULL if it cannot be compiled. */
    const struct kernel_code *(*debug_code)(const struct launch_request *request);
    struct debug_run *debug_run; /* the debugger's, in its own copy of the request */
    /* The same variant for the interpreter, or NULL. */
    const struct kernel_code *(*modelled_code)(const struct launch_request *request);
    struct sample *sample;   /* NULL if all work-groups run */
    uint64_t *modelled_time; /* gets the nanoseconds, if the launch is timed */
    /* Whether the host has any byte of the range mapped just now. */
    bool (*is_mapped)(const void *start, size_t size);
    /* Unless it is NULL, a checked launch ends by telling this what it has touched. Without rivals,
     * which are the commands of other queues, a guess will do. */
    void (*touched)(const struct launch_request *request, const struct touch *touch);
    bool has_rivals;
    /* Asked only of a launch that is stuck. */
    enum host_state (*host_state)(const void *host);
    const void *host;
    bool host_is_waiting; /* set only for a search: so it takes no part in the launch's atomics */
};

/* Gives the request another variant of its kernel, which may have more local variables. `arguments`
 * has room for all of them. */
static inline void request_use_code(struct launch_request *request, const struct kernel_code *code,
                                    uint64_t *arguments)
{
    const struct ir_signature *signature = &code->module->signature;
    uint64_t shift = round_up(code->module->local_bytes, FRAME_ALIGNMENT) -
                     round_up(request->code->module->local_bytes, FRAME_ALIGNMENT);
    for (uint32_t i = 0; i < signature->parameters.count; i++)
        arguments[i] = request->arguments[i] +
                       (signature->parameters.items[i].kind == IR_PARAMETER_LOCAL ? shift : 0);
    request->local_bytes = round_up(request->local_bytes, FRAME_ALIGNMENT) + shift;
    request->arguments = arguments;
    request->code = code;
}

enum launch_result {
    LAUNCH_DONE,
    LAUNCH_FAILED, /* and has been reported */
    LAUNCH_NO_MEMORY,
};
