/* Device-side enqueue and the kernel's clock, which the runtime carries out.
 *
 * Clang calls the functions whose names begin with two underscores. The front end gives them a
 * block's symbol in place of its address. */
#include "kernels/builtins/library.h"
#include "kernels/builtins/questions.h"

PRIMITIVE ulong __heddle_ask(uint, ulong, const void *);
#define ASK(question, details) __heddle_ask(0, question, details)

/* Handles are pointers that are never followed. */
struct queue;
struct event;
PURE_PRIMITIVE private void *__heddle_retype(queue_t);
PURE_PRIMITIVE private void *__heddle_retype(clk_event_t);
PURE_PRIMITIVE queue_t __heddle_retype(private struct queue *);
PURE_PRIMITIVE clk_event_t __heddle_retype(private struct event *);
#define NUMBER(handle) ((ulong)__heddle_retype(handle))
#define HANDLE(kind, number) __heddle_retype((private struct kind *)(number))

DEFINE(queue_t, __null_queue, (void), HANDLE(queue, 0ul))
DEFINE(clk_event_t, __null_event, (void), HANDLE(event, 0ul))
DEFINE(queue_t, get_default_queue, (void), HANDLE(queue, ASK(ASK_DEFAULT_QUEUE, NULL)))

#define CLOCK(scope)                                                    \
    DEFINE(ulong, clock_read_##scope, (void), ASK(ASK_CLOCK, NULL))     \
    DEFINE(uint2, clock_read_hilo_##scope, (void), as_uint2(clock_read_##scope()))
CLOCK(device)
CLOCK(work_group)
CLOCK(sub_group)

/* Ranges */

static ndrange_t make_range(uint dimensions, const size_t *offset, const size_t *size,
                            const size_t *group)
{
    ndrange_t range = {.workDimension = dimensions};
    for (uint i = 0; i < dimensions; i++) {
        range.globalWorkOffset[i] = offset[i];
        range.globalWorkSize[i] = size[i];
        range.localWorkSize[i] = group[i];
    }
    return range;
}

#define ZEROS ((const size_t[3]){0})

DEFINE(ndrange_t, ndrange_1D, (size_t size), make_range(1, ZEROS, &size, ZEROS))
DEFINE(ndrange_t, ndrange_1D, (size_t size, size_t group), make_range(1, ZEROS, &size, &group))
DEFINE(ndrange_t, ndrange_1D, (size_t offset, size_t size, size_t group),
       make_range(1, &offset, &size, &group))

#define RANGES(n, Sizes)                                                                         \
    DEFINE(ndrange_t, ndrange_##n##D, (Sizes size), make_range(n, ZEROS, size, ZEROS))           \
    DEFINE(ndrange_t, ndrange_##n##D, (Sizes size, Sizes group), make_range(n, ZEROS, size, group)) \
    DEFINE(ndrange_t, ndrange_##n##D, (Sizes offset, Sizes size, Sizes group),                   \
           make_range(n, offset, size, group))
RANGES(2, const size_t *)
RANGES(3, const size_t *)
RANGES(2, private const size_t *)
RANGES(3, private const size_t *)

/* Commands */

static int hand_in(struct enqueue_order order, ulong *event)
{
    order.wants_event = event != NULL;
    for (uint i = 0; order.wait_list && i < order.wait_count; i++)
        order.events_read |= ((const ulong *)order.wait_list)[i];
    long answer = ASK(ASK_ENQUEUE, &order);
    if (answer > 0)
        *event = answer;
    return min(answer, 0l);
}

typedef private void *handle;
typedef private const ndrange_t *range;

int __enqueue_kernel_events_varargs(handle queue, int flags, range sizes, uint wait_count,
                                    const void *wait_list, void *event, const char *symbol,
                                    const void *literal, uint local_count,
                                    private const size_t *local_sizes)
{
    return hand_in((struct enqueue_order){(ulong)queue, (ulong)symbol, (ulong)literal, (ulong)sizes,
                                          (ulong)wait_list, (ulong)local_sizes, wait_count,
                                          local_count, flags, 0, 0},
                   event);
}

int __enqueue_kernel_basic_events(handle queue, int flags, range sizes, uint wait_count,
                                  const void *wait_list, void *event, const char *symbol,
                                  const void *literal)
{
    return __enqueue_kernel_events_varargs(queue, flags, sizes, wait_count, wait_list, event,
                                           symbol, literal, 0, 0);
}

int __enqueue_kernel_varargs(handle queue, int flags, range sizes, const char *symbol,
                             const void *literal, uint local_count,
                             private const size_t *local_sizes)
{
    return __enqueue_kernel_events_varargs(queue, flags, sizes, 0, NULL, NULL, symbol, literal,
                                           local_count, local_sizes);
}

int __enqueue_kernel_basic(handle queue, int flags, range sizes, const char *symbol,
                           const void *literal)
{
    return __enqueue_kernel_varargs(queue, flags, sizes, symbol, literal, 0, 0);
}

OVERLOAD int enqueue_marker(queue_t queue, uint wait_count, const clk_event_t *wait_list,
                            clk_event_t *event)
{
    return hand_in((struct enqueue_order){.queue = NUMBER(queue),
                                          .wait_list = (ulong)wait_list,
                                          .wait_count = wait_count,
                                          .flags = CLK_ENQUEUE_FLAGS_WAIT_KERNEL},
                   (ulong *)event);
}

/* Questions about a block */

uint __get_kernel_work_group_size_impl(const char *symbol, const void *literal)
{
    return (void)literal, ASK(ASK_GROUP_LIMIT, symbol);
}

uint __get_kernel_preferred_work_group_size_multiple_impl(const char *symbol, const void *literal)
{
    return (void)literal, ASK(ASK_WIDTH, symbol);
}

uint __get_kernel_max_sub_group_size_for_ndrange_impl(range sizes, const char *symbol,
                                                      const void *literal)
{
    return (void)sizes, (void)literal, ASK(ASK_WIDTH, symbol);
}

uint __get_kernel_sub_group_count_for_ndrange_impl(range sizes, const char *symbol,
                                                   const void *literal)
{
    uint width = ((void)literal, ASK(ASK_WIDTH, symbol)), items = 1;
    for (uint i = 0; i < min(sizes->workDimension, 3u); i++)
        items *= sizes->localWorkSize[0] ? sizes->localWorkSize[i] : sizes->globalWorkSize[i];
    return (min(items, (uint)ASK(ASK_GROUP_LIMIT, symbol)) + width - 1) / width;
}

/* Events. What the specification leaves undefined for one that is not valid is a trap. */

static bool ask_of(enum question question, clk_event_t event, long value)
{
    return ASK(question, (&(struct event_order){NUMBER(event), value}));
}

static void insist(enum question question, clk_event_t event, long value)
{
    if (!ask_of(question, event, value))
        __builtin_trap();
}

DEFINE(clk_event_t, create_user_event, (void), HANDLE(event, ASK(ASK_USER_EVENT, NULL)))
DEFINE(bool, is_valid_event, (clk_event_t event), ask_of(ASK_IS_EVENT, event, 0))
DEFINE(void, retain_event, (clk_event_t event), insist(ASK_RETAIN, event, 0))
DEFINE(void, release_event, (clk_event_t event), insist(ASK_RELEASE, event, 0))
DEFINE(void, set_user_event_status, (clk_event_t event, int status),
       insist(ASK_SET_STATUS, event, status))

/* The checkers do not see the runtime write the times, but they see these stores. */
OVERLOAD void capture_event_profiling_info(clk_event_t event, clk_profiling_info name,
                                           global void *times)
{
    (void)name;
    ((global ulong *)times)[0] = ((global ulong *)times)[1] = 0;
    insist(ASK_CAPTURE_TIMES, event, (long)times);
}
