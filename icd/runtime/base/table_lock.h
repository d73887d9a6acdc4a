/* The lock of the runtime's small tables: programs, mappings, shared allocations, spare storage and
 * leaks. It is held briefly, with no other lock, and is whole in the child of a fork. */
#pragma once

void lock_tables(void);
void unlock_tables(void);
