#include "cli/console.h"

#include "backends/io/escape.h"
#include "cli/run_backends.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* Not g_printerr(), which would convert to the locale's encoding. */
void print_line(const char *text)
{
    (void)fprintf(stderr, "%s\n", text);
}

void print_lines(const GPtrArray *lines)
{
    for (guint i = 0; i < lines->len; i++)
        print_line(lines->pdata[i]);
}

ExitStatus report_error(const GError *error)
{
    if (error->code == NCSIM_ERROR_PATTERN) {
        print_line(error->message);
        return STATUS_ERROR;
    }
    g_autofree char *message = escape_line(error->message);
    (void)fprintf(stderr, "ncsim: error: %s\n", message);
    if (error->code != NCSIM_ERROR_USAGE)
        return STATUS_ERROR;
    print_line("Try 'ncsim --help'.");
    return STATUS_USAGE;
}

ExitStatus print_to_stdout(const char *text)
{
    g_autoptr(GError) error = nullptr;
    Sink *sink = sink_new(descriptor_stream_new(STDOUT_FILENO, "standard output"), false, nullptr);
    sink_puts(sink, text);
    return sink_close(sink, &error) ? STATUS_SUCCESS : report_error(error);
}

static bool is_ansi_terminal(int descriptor)
{
    return isatty(descriptor) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

WriterContext create_terminal_context(void)
{
    struct winsize size;
    bool has_size = ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
    const char *no_color = g_getenv("NO_COLOR");
    return (WriterContext){.column_count = has_size ? size.ws_col : DEFAULT_COLUMN_COUNT,
                           .use_color =
                               is_ansi_terminal(STDOUT_FILENO) && !(no_color && *no_color)};
}

void report_commit_wait(const char *stem)
{
    g_autofree char *display_name = escape_line(stem);
    (void)fprintf(stderr,
                  "ncsim: waiting for another ncsim process that is replacing the files of %s\n",
                  display_name);
}

void report_random_seed(gint32 seed)
{
    (void)fprintf(stderr, "ncsim: picked --seed=%d\n", seed);
}

bool shows_progress(const Arguments *arguments)
{
    return !arguments->values[OPTION_QUIET] && is_ansi_terminal(STDERR_FILENO);
}
