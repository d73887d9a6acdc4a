/* Cores that race for a launch's last work-group. */
#include "device/progress/group_queue.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#include <pthread.h>

enum { RACES = 200000, CORES = 2 };

static struct share shares[RACES];

struct claimant {
    pthread_t thread;
    uint64_t held; /* work-groups that it was left holding, whatever the claims returned */
};

static void *claim_each(void *argument)
{
    struct claimant *claimant = argument;
    struct group_queue queue = {.cores = CORES, .share_count = 1, .most_in_chunk = 1};
    for (queue.shares = shares; queue.shares < shares + RACES; queue.shares++) {
        struct chunk chunk = {0};
        queue_claim(&queue, 1, &chunk);
        claimant->held += chunk.end - chunk.next;
    }
    return NULL;
}

static void only_one_core_holds_each_work_group(void **state)
{
    (void)state;
    for (unsigned round = 0; round < 20; round++) {
        struct claimant claimants[CORES] = {0};
        for (unsigned i = 0; i < RACES; i++)
            shares[i] = (struct share){.end = 1};
        for (unsigned i = 0; i < CORES; i++)
            assert_int_equal(pthread_create(&claimants[i].thread, NULL, claim_each, &claimants[i]),
                             0);
        uint64_t held = 0;
        for (unsigned i = 0; i < CORES; i++) {
            pthread_join(claimants[i].thread, NULL);
            held += claimants[i].held;
        }
        assert_int_equal(held, RACES);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_one_core_holds_each_work_group)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
