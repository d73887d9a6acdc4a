// Fences of work-group scope order nothing between work-groups.
// global=2 local=1
// options: -cl-std=CL3.0
// report: needs memory_scope_device
#define FENCE(order) atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, order, memory_scope_work_group)
kernel void test(global int *out, global const int *in) {
    global atomic_int *data = (global atomic_int *)out, *flag = data + 1;
    if (get_global_id(0) == 0) {
        atomic_store_explicit(data, 1, memory_order_relaxed);
        FENCE(memory_order_release); // here
        atomic_store_explicit(flag, 1, memory_order_relaxed);
    } else if (atomic_load_explicit(flag, memory_order_relaxed)) {
        FENCE(memory_order_acquire); // here
        if (!atomic_load_explicit(data, memory_order_relaxed)) __builtin_trap();
    }
}
