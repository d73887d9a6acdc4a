/* Cores that race for a launch's last work-group. */
#include "device/host/launch.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { RACES = 200000, CORES = 2 };

static struct share shares[RACES];

struct claimant {
    pthread_t thread;
    uint64_t held; /* work-groups that it was left holding, whatever the claims returned */
};

static void *claim_each(void *argument)
{
    struct claimant *claimant = argument;
    struct launch launch = {.cores = CORES, .share_count = 1, .most_in_chunk = 1};
    for (launch.shares = shares; launch.shares < shares + RACES; launch.shares++) {
        uint64_t first = 0, end = 0;
        launch_claim(&launch, 1, &first, &end);
        claimant->held += end - first;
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
