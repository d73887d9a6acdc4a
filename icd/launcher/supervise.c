/* Stands between the caller and the program, so that a report can change the exit status while
 * signals and every other status pass through as if the launcher were not there. */
#include "icd/launcher/debugger.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* All but those of job control, which must stop the launcher too for the shell to notice. */
static sigset_t relayed_signals(void)
{
    sigset_t set;
    sigfillset(&set);
    sigdelset(&set, SIGTSTP);
    sigdelset(&set, SIGTTIN);
    sigdelset(&set, SIGTTOU);
    sigdelset(&set, SIGCONT);
    return set;
}

static int wait_and_relay(pid_t child, const sigset_t *relayed)
{
    for (;;) {
        siginfo_t info;
        int status, number = sigwaitinfo(relayed, &info);
        if (number == SIGCHLD && waitpid(child, &status, WNOHANG) == child)
            return status;
        if (number == SIGINT && debugger_interrupt())
            continue;
        /* What the terminal sends has reached the child already, with its process group. */
        if (number > 0 && number != SIGCHLD && info.si_code != SI_KERNEL && info.si_pid != child)
            kill(child, number);
    }
}

static _Noreturn void die_by(int number)
{
    prctl(PR_SET_DUMPABLE, 0); /* the child's core dump is the one to keep */
    signal(number, SIG_DFL);
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    sigprocmask(SIG_UNBLOCK, &set, NULL);
    raise(number);
    _exit(128 + number);
}

void continue_as_supervised_child(const struct options *options)
{
    prepare_to_serve(options);
    debugger_prepare(options);
    sigset_t relayed = relayed_signals(), inherited_mask;
    sigprocmask(SIG_BLOCK, &relayed, &inherited_mask);
    sighandler_t inherited_action = signal(SIGCHLD, SIG_DFL);
    pid_t parent = getpid(), child = fork();
    if (child < 0)
        quit(EXIT_CANNOT_RUN, "cannot start a process: %s", strerror(errno));
    if (child == 0) {
        /* SIGKILL is the one signal that cannot be relayed. */
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (getppid() != parent || !become_served())
            _exit(EXIT_CANNOT_RUN);
        signal(SIGCHLD, inherited_action);
        debugger_enter_child();
        sigprocmask(SIG_SETMASK, &inherited_mask, NULL);
        return;
    }

    start_serving();
    debugger_start(child);
    int status = wait_and_relay(child, &relayed);
    bool is_clean = finish_serving(), is_killed = WIFSIGNALED(status) && !debugger_has_quit();
    int exit_status = is_killed ? 128 + WTERMSIG(status) : WEXITSTATUS(status) ?: !is_clean;
    debugger_finish(exit_status);
    if (is_killed)
        die_by(WTERMSIG(status));
    _exit(exit_status);
}
