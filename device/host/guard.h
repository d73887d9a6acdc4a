/* Runs kernels so that the host's thread comes to no harm: on a stack of our own, in a known
 * floating-point mode, and with faulting accesses caught whatever signals it blocks. */
#pragma once

#include "device/progress/engine.h"
#include <stddef.h>

/* NULL if memory runs out. A stack is never freed. */
void *guard_new_stack(void);

/* Puts our signal handler in front of the host's, if it is not there already. Signals that kernels
 * did not cause are passed on. */
void guard_install(void);

/* A look at a thread's blocked signals is a system call, so it is remembered. Call
 * this on a thread that has run the host's code since its last launch. */
void guard_forget_mask(void);

/* Calls `run`. False if it was cut short by a fault. */
bool guard_call(void *stack, void (*run)(void *), void *argument, struct fault *fault);
