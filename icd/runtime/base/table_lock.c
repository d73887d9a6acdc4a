/* The lock of the runtime's small tables. */
#include "icd/runtime/base/table_lock.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void lock_tables(void)
{
    pthread_mutex_lock(&lock);
}

void unlock_tables(void)
{
    pthread_mutex_unlock(&lock);
}

__attribute__((constructor)) static void prepare_for_forks(void)
{
    pthread_atfork(lock_tables, unlock_tables, unlock_tables);
}
