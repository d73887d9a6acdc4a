// Each kind of atomic, with an order and a scope that a switch chooses at run time.
// global=1 local=1
// options: -cl-std=CL3.0
// expect: [7, 5, 8, 6, 14, 12, 13, 3, 9, 1, 0, 4, 4]
kernel void test(global int *out, global const int *in)
{
    memory_order order;
    memory_scope scope;
    switch (in[1]) {
    case 0: order = memory_order_acquire, scope = memory_scope_work_group; break;
    case 1: order = memory_order_relaxed, scope = memory_scope_device; break;
    case 7: order = memory_order_release, scope = memory_scope_sub_group; break;
    default: order = memory_order_seq_cst, scope = memory_scope_all_svm_devices;
    }
    global atomic_int *word = (global atomic_int *)out;
    int guess = 9;
    atomic_store_explicit(word, 5, order, scope);
    out[1] = atomic_fetch_add_explicit(word, 3, order, scope);
    out[2] = atomic_fetch_sub_explicit(word, 2, order);
    out[3] = atomic_fetch_or_explicit(word, 8, order, scope);
    out[4] = atomic_fetch_and_explicit(word, 13, order, scope);
    out[5] = atomic_fetch_xor_explicit(word, 1, order, scope);
    out[6] = atomic_fetch_min_explicit(word, 3, order, scope);
    out[7] = atomic_fetch_max_explicit(word, 9, order, scope);
    out[8] = atomic_load_explicit(word, order, scope);
    out[9] = atomic_compare_exchange_strong_explicit(word, &guess, 4, order, order, scope);
    out[10] = atomic_compare_exchange_strong_explicit(word, &guess, 2, order, memory_order_relaxed);
    atomic_work_item_fence(in[2], order, scope);
    out[11] = guess;
    out[12] = atomic_exchange_explicit(word, 7, order, scope);
}
