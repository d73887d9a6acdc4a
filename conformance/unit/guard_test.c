/* The guard, compiled as Debian compiles its packages. */
#if defined(__OPTIMIZE__) && !defined(_FORTIFY_SOURCE) && !defined(__SANITIZE_ADDRESS__)
#define _FORTIFY_SOURCE 2 /* NOLINT(bugprone-reserved-identifier) */
#endif
#include "device/host/guard.c" /* NOLINT(bugprone-suspicious-include) */

#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>

static void write_to(void *address)
{
    *(volatile char *)address = 1;
}

static void *count_faults(void *stack)
{
    char *closed = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), open;
    struct fault fault;
    uintptr_t count = 0;
    for (int i = 0; i < 3; i++)
        count += !guard_call(stack, write_to, closed, &fault) && fault.address == closed &&
                 guard_call(stack, write_to, &open, &fault);
    munmap(closed, 1);
    return (void *)count;
}

static void a_fault_is_caught_whichever_stack_lies_higher(void **state)
{
    (void)state;
    enum { THREAD_BYTES = 8 << 20 };
    char *stacks[] = {guard_new_stack(), guard_new_stack()};
    guard_install();
    for (int i = 0; i < 2; i++) {
        pthread_attr_t attributes;
        pthread_t thread;
        void *count;
        pthread_attr_init(&attributes);
        pthread_attr_setstack(&attributes, stacks[i] - THREAD_BYTES, THREAD_BYTES);
        assert_int_equal(pthread_create(&thread, &attributes, count_faults, stacks[!i]), 0);
        pthread_join(thread, &count);
        pthread_attr_destroy(&attributes);
        assert_int_equal((uintptr_t)count, 3);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fault_is_caught_whichever_stack_lies_higher),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
