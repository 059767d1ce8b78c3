#include "cli/signals.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The only global variable: a signal handler takes no user data. */
static const StagingDirectory *_Atomic cleanup_directory;

void signals_set_cleanup_directory(const StagingDirectory *staging)
{
    cleanup_directory = staging;
}

static void write_stderr(const char *text)
{
    [[maybe_unused]] gssize written = write(STDERR_FILENO, text, strlen(text));
}

static void remove_staged_files(void)
{
    const StagingDirectory *staging = cleanup_directory;
    if (staging)
        staging_remove(staging);
}

[[noreturn]] static void exit_with_error(const char *message, const char *suffix)
{
    remove_staged_files();
    write_stderr("ncsim: error: ");
    write_stderr(message);
    write_stderr(suffix);
    _exit(EXIT_FAILURE);
}

[[noreturn]] static void exit_out_of_memory(void)
{
    exit_with_error("out of memory", "; try fewer tasks or operations, or a higher limit\n");
}

static void handle_signal(int signal_number)
{
    /* GLib aborts if it cannot allocate the message about a failed allocation. */
    if (signal_number == SIGABRT && errno == ENOMEM)
        exit_out_of_memory();
    remove_staged_files();
    if (signal_number != SIGPIPE && signal_number != SIGABRT)
        write_stderr("\nncsim: interrupted\n");
    /* Terminating by the signal makes a calling shell stop too. */
    (void)signal(signal_number, SIG_DFL);
    (void)raise(signal_number);
}

static void handle_log_message(const char *domain, GLogLevelFlags level, const char *message,
                               gpointer data)
{
    if (!(level & G_LOG_LEVEL_ERROR))
        g_log_default_handler(domain, level, message, data);
    else if (strstr(message, "allocat"))
        exit_out_of_memory();
    else
        exit_with_error(message, "\n");
}

/* Leaves the signal alone if it was inherited as ignored, as under nohup, or if a profiler or
 * sanitizer handles it. */
static void install_handler(int signal_number)
{
    struct sigaction action;
    if (sigaction(signal_number, nullptr, &action) != 0 || action.sa_handler != SIG_DFL)
        return;
    action = (struct sigaction){.sa_handler = handle_signal};
    sigfillset(&action.sa_mask);
    sigaction(signal_number, &action, nullptr);
}

void signals_install_handlers(void)
{
    /* The signals that terminate by default, except hardware exceptions such as SIGSEGV, after
     * which the path to remove may be corrupt. */
    static const int signals[] = {SIGABRT, SIGALRM, SIGHUP,  SIGINT,  SIGIO,   SIGPIPE,   SIGPROF,
                                  SIGPWR,  SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGVTALRM, SIGXCPU};
    for (gsize i = 0; i < G_N_ELEMENTS(signals); i++)
        install_handler(signals[i]);
    for (int signal_number = SIGRTMIN; signal_number <= SIGRTMAX; signal_number++)
        install_handler(signal_number);
    /* A write past RLIMIT_FSIZE then fails with EFBIG. */
    (void)signal(SIGXFSZ, SIG_IGN);
    g_log_set_default_handler(handle_log_message, nullptr);
}
