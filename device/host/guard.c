/* The stack switch, the mask of signals and the handler for faults. */
#include "device/host/guard.h"

#include "compiler/target/target.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>

enum { STACK_BYTES = 32 << 20, STACK_FENCE_BYTES = 1 << 20 };

struct guard {
    void (*run)(void *);
    void *argument;
    struct fault *fault;
    bool is_completed;
    sigjmp_buf escape;
};

/* With this model, reading it in a handler never allocates. */
static _Thread_local struct guard *current __attribute__((tls_model("initial-exec")));

void *guard_new_stack(void)
{
    char *bottom = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (bottom == MAP_FAILED)
        return NULL;
    mprotect(bottom, STACK_FENCE_BYTES, PROT_NONE);
    madvise(bottom, STACK_BYTES, MADV_NOHUGEPAGE);
    return bottom + STACK_BYTES;
}

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
/* Sanitizers keep their own account of the stack. */
#define call_on_stack(argument, run, stack) ((void)(stack), run(argument))
#endif

/* The jump stays on one stack: a fortified C library aborts on one to a lower address. */
static void run_guarded(void *argument)
{
    struct guard *guard = argument;
    if (sigsetjmp(guard->escape, false) == 0) {
        current = guard;
        guard->run(guard->argument);
        guard->is_completed = true;
    }
    current = NULL;
}

/* Whether this thread is known to block neither signal. */
static _Thread_local bool takes_faults;

void guard_forget_mask(void)
{
    takes_faults = false;
}

/* A fault whose signal is blocked ends the process. */
static void unblock_faults(sigset_t *before)
{
    pthread_sigmask(SIG_BLOCK, NULL, before);
    takes_faults = !sigismember(before, SIGSEGV) && !sigismember(before, SIGBUS);
    if (takes_faults)
        return;
    sigset_t open = *before;
    sigdelset(&open, SIGSEGV);
    sigdelset(&open, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &open, NULL);
}

bool guard_call(void *stack, void (*run)(void *), void *argument, struct fault *fault)
{
    IN_PLAIN_FLOAT_MODE;
    sigset_t host_mask;
    if (!takes_faults)
        unblock_faults(&host_mask);
    bool was_blocked = !takes_faults;
    struct guard guard = {.run = run, .argument = argument, .fault = fault};
    call_on_stack(&guard, run_guarded, stack);
    if (was_blocked)
        pthread_sigmask(SIG_SETMASK, &host_mask, NULL);
    return guard.is_completed;
}

/* A handler that the host installs after ours may pass signals on to ours. If we then go in front
 * of it again, it must not lead back to itself. So each time, we install another function: a layer,
 * which passes signals on to whatever it displaced. */
#define EACH_LAYER(M) M(0) M(1) M(2) M(3) M(4) M(5) M(6) M(7)
enum { LAYERS = 8 };

static struct watched_signal {
    int number;
    unsigned layers; /* in use */
    struct sigaction displaced[LAYERS];
} segmentation = {.number = SIGSEGV}, bus = {.number = SIGBUS};

static void pass_on(const struct sigaction *action, int number, siginfo_t *info, void *context)
{
    bool was_sent = info->si_code <= 0;
    if (action->sa_handler == SIG_IGN && was_sent)
        return;
    bool has_handler = action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
    if (!has_handler || action->sa_flags & SA_RESETHAND)
        signal(number, SIG_DFL);
    if (!has_handler) {
        /* A fault happens again by itself. */
        if (was_sent)
            raise(number);
        return;
    }
    sigset_t mask = action->sa_mask;
    if (!(action->sa_flags & SA_NODEFER))
        sigaddset(&mask, number);
    pthread_sigmask(SIG_BLOCK, &mask, NULL);
    if (action->sa_flags & SA_SIGINFO)
        action->sa_sigaction(number, info, context);
    else
        action->sa_handler(number);
}

static void handle(unsigned layer, int number, siginfo_t *info, void *context)
{
    struct guard *guard = current;
    if (!guard || info->si_code <= 0) {
        pass_on(&(number == SIGSEGV ? &segmentation : &bus)->displaced[layer], number, info,
                context);
        return;
    }
    const ucontext_t *interrupted = context;
    *guard->fault = (struct fault){
        .has_address = info->si_code != SI_KERNEL,
        .is_write = fault_was_write(interrupted),
        .address = info->si_addr,
    };
    pthread_sigmask(SIG_SETMASK, &interrupted->uc_sigmask, NULL);
    siglongjmp(guard->escape, 1);
}

#define DEFINE_HANDLER(layer)                                              \
    static void handle_##layer(int number, siginfo_t *info, void *context) \
    {                                                                      \
        handle(layer, number, info, context);                              \
    }
EACH_LAYER(DEFINE_HANDLER)
#define NAME_HANDLER(layer) handle_##layer,
static void (*const handlers[LAYERS])(int, siginfo_t *, void *) = {EACH_LAYER(NAME_HANDLER)};

static bool is_ours(const struct sigaction *action)
{
    for (unsigned layer = 0; layer < LAYERS; layer++)
        if (action->sa_sigaction == handlers[layer])
            return true;
    return false;
}

/* A handler that we have displaced before gets the same layer again. */
static void go_in_front(struct watched_signal *watched)
{
    struct sigaction host;
    if (sigaction(watched->number, NULL, &host) != 0 || is_ours(&host))
        return;
    unsigned layer = 0;
    while (layer < watched->layers && watched->displaced[layer].sa_handler != host.sa_handler)
        layer++;
    if (layer == LAYERS)
        return;
    watched->layers += layer == watched->layers;
    watched->displaced[layer] = host;
    struct sigaction ours = {
        .sa_sigaction = handlers[layer],
        .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | (host.sa_flags & SA_RESTART),
    };
    sigaction(watched->number, &ours, NULL);
}

/* One system call for a launch is the price of noticing a handler that came later. Whoever handles
 * SIGBUS handles SIGSEGV too. */
void guard_install(void)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    struct sigaction present;
    if (sigaction(SIGSEGV, NULL, &present) != 0 || is_ours(&present))
        return;
    pthread_mutex_lock(&lock);
    go_in_front(&bus);
    go_in_front(&segmentation);
    pthread_mutex_unlock(&lock);
}
