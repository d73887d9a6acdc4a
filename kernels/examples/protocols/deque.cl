// Chase and Lev's work-stealing deque. Its owner pushes and takes at the bottom, and thieves steal
// at the top. Each task must run once. The deque has room for all, so no slot is used twice.
//   heddle --explore deque.cl --global 2 --local 1 --build-options=-cl-std=CL3.0 \
//       zero:2 zero:2 zero:2
#include <assert.h>

#define FENCE(order) atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, order, memory_scope_device)

enum { TOP, BOTTOM, TASKS = 2, NONE = -1 };

bool claim(global atomic_int *ends, int top) {
    return atomic_compare_exchange_strong_explicit(ends + TOP, &top, top + 1, memory_order_relaxed,
                                                   memory_order_relaxed);
}

void push(global atomic_int *ends, global int *slots, int task) {
    int bottom = atomic_load_explicit(ends + BOTTOM, memory_order_relaxed);
    slots[bottom] = task;
    atomic_store_explicit(ends + BOTTOM, bottom + 1, memory_order_release);
}

int take(global atomic_int *ends, global int *slots) {
    int bottom = atomic_load_explicit(ends + BOTTOM, memory_order_relaxed) - 1;
    atomic_store_explicit(ends + BOTTOM, bottom, memory_order_relaxed);
    FENCE(memory_order_seq_cst);
    int top = atomic_load_explicit(ends + TOP, memory_order_relaxed);
    if (top < bottom)
        return slots[bottom];
    int task = top == bottom && claim(ends, top) ? slots[bottom] : NONE;
    atomic_store_explicit(ends + BOTTOM, bottom + 1, memory_order_relaxed);
    return task;
}

int steal(global atomic_int *ends, global int *slots) {
    int top = atomic_load_explicit(ends + TOP, memory_order_relaxed);
    FENCE(memory_order_seq_cst);
    int bottom = atomic_load_explicit(ends + BOTTOM, memory_order_acquire);
    return top < bottom && claim(ends, top) ? slots[top] : NONE;
}

kernel void share(global atomic_int *ends, global int *slots, global int *runs) {
    bool is_owner = get_global_id(0) == 0;
    for (int task = 0; task < TASKS && is_owner; task++)
        push(ends, slots, task);
    for (int i = 0; i < TASKS; i++) {
        int task = is_owner ? take(ends, slots) : steal(ends, slots);
        if (task != NONE)
            assert(++runs[task] == 1);
    }
}
