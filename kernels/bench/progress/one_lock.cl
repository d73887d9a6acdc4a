// Every work-item of the launch takes the same spin lock once.
kernel void one_lock(global int *lock_and_count) {
    while (atomic_cmpxchg(&lock_and_count[0], 0, 1) != 0) {}
    lock_and_count[1]++;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    atomic_xchg(&lock_and_count[0], 0);
}
