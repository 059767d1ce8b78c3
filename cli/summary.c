#include "cli/summary.h"

#include "backends/common/logs/comments.h"
#include "backends/io/escape.h"
#include "base/units.h"
#include "cli/run_backends.h"
#include "sim/models/network.h"

#include <sys/stat.h>

/* With more files than this, only the first few and the last are listed. */
static constexpr int MAX_LISTED_FILES = 8;
static constexpr guint MAX_SWEEP_NOTES = 5;

static void append_count(GString *out, gint64 count, const char *noun)
{
    g_string_append_printf(out, "%s %s%s", units_format_count(count).text, noun,
                           count == 1 ? "" : "s");
}

static void append_run_totals(GString *out, const Config *config, const Run *run)
{
    g_autofree char *name = escape_line(config->program->source->name);
    g_string_append_printf(out, "Simulated %s on ", name);
    append_count(out, run->task_count, "task");
    if (!config->arguments->values[OPTION_TASKS]) {
        const char *reason = "the pattern names none";
        if (config->named_tasks.count == run->task_count)
            reason = "as many as the pattern names";
        else if (config->named_tasks.is_open_ended)
            reason = "the pattern works for any number";
        g_string_append_printf(out, " (%s; see --tasks)", reason);
    }
    g_string_append(out, "\n  run:    ");
    if (run->settings.repeat > 1) {
        append_count(out, run->settings.repeat, "repetition");
        g_string_append(out, ", ");
    }
    append_count(out, run->message_count, "message");
    if (run->message_count > 0)
        g_string_append_printf(out, " (%s)", units_format_bytes(run->total_bytes).text);
    gint64 collective_count = run->collective_count;
    if (collective_count > 0)
        append_count(g_string_append(out, ", "), collective_count, "collective");
    g_string_append_printf(out, ", ending at %s\n", units_format_time(run->end).text);
}

static void append_clock(GString *out, const Config *config)
{
    const Settings *settings = &config->settings;
    g_autofree char *model =
        network_is_physical(settings->network)
            ? network_describe(settings->network)
            : g_strdup_printf("logical, 1 tick = %s", units_format_time(settings->tick).text);
    g_string_append_printf(out, "  clock:  %s", model);
    const char *comp_time = config->arguments->values[OPTION_COMP_TIME];
    if (comp_time) {
        g_string_append(out, "; --comp-time ");
        if (!g_ascii_isalpha(comp_time[strlen(comp_time) - 1]))
            g_string_append_printf(out, "%s tick%s = ", comp_time,
                                   settings->comp_time == settings->tick ? "" : "s");
        g_string_append(out, units_format_time(settings->comp_time).text);
    }
    g_string_append_c(out, '\n');
}

static void append_file(GString *out, const StagingDirectory *staging, const char *name,
                        bool with_size)
{
    g_autofree char *path = staging_get_final_path(staging, name);
    g_autofree char *display_name = escape_line(path);
    g_string_append(out, display_name);
    struct stat status;
    if (stat(path, &status) != 0)
        return;
    if (S_ISDIR(status.st_mode))
        g_string_append_c(out, '/');
    else if (with_size)
        g_string_append_printf(out, " (%s)", units_format_bytes(status.st_size).text);
}

static void append_files(GString *out, const StagingDirectory *staging)
{
    const GPtrArray *names = staging_get_entry_names(staging);
    for (guint i = 0; i < names->len; i++) {
        g_string_append(out, i == 0 ? "  wrote:  " : ", ");
        if (names->len > MAX_LISTED_FILES && i == MAX_LISTED_FILES / 2) {
            g_string_append_printf(out, "%s more, ", units_format_count(names->len - 1 - i).text);
            i = names->len - 1;
        }
        append_file(out, staging, names->pdata[i], i == 0);
    }
    if (names->len > 0)
        g_string_append_c(out, '\n');
}

static void append_damage(GString *out, const Config *config)
{
    const GArray *injected_faults = damage_get_injected_faults(config->damage);
    const InjectedFault *first_fault = &g_array_index(injected_faults, InjectedFault, 0);
    g_autofree char *file = escape_line(first_fault->file);
    g_string_append_printf(out, "  damage: %s at line %" G_GINT64_FORMAT " of %s",
                           first_fault->kind, first_fault->line,
                           config->output_options.stream_path ? "the output" : file);
    if (injected_faults->len > 1)
        g_string_append_printf(out, ", and %s more, which the truth back end lists",
                               units_format_count(injected_faults->len - 1).text);
    g_string_append_c(out, '\n');
}

static void append_note(GString *out, const char *note)
{
    g_string_append_printf(out, "  note:   %s\n", note);
}

static void append_notes(GString *out, const Config *config, const WriterContext *context)
{
    const OutputOptions *output_options = &config->output_options;
    if (context->run->has_unfilled_timed_loop)
        append_note(out, UNFILLED_TIMED_LOOP_NOTE);
    if (config->program->has_outputs &&
        !output_options_has_backend_flag(output_options, BACKEND_SHOWS_OUTPUTS))
        append_note(out, "to see the text of OUTPUTS, use --backend=interpret");
    bool has_logs = config->program->has_logs;
    bool shows_logs = output_options_has_backend_flag(output_options, BACKEND_SHOWS_LOGS);
    if (has_logs && !shows_logs)
        append_note(out, "to get the tables of LOGS as files, use --backend=interpret");
    const char *clock_warning = comments_get_clock_warning(context->run);
    if (clock_warning && shows_logs && (has_logs || config->program->has_outputs))
        append_note(out, clock_warning);
    for (guint i = 0; i < context->notes->len; i++)
        append_note(out, context->notes->pdata[i]);
}

char *format_summary(const Config *config, const WriterContext *context)
{
    GString *out = g_string_new(nullptr);
    append_run_totals(out, config, context->run);
    append_clock(out, config);
    append_files(out, output_get_staging(context->output));
    if (config->damage)
        append_damage(out, config);
    append_notes(out, config, context);
    return g_string_free(out, false);
}

char *format_sweep_summary(const Sweep *sweep, const StagingDirectory *staging,
                           const GPtrArray *notes)
{
    guint counts[SWEEP_STATUS_ERROR + 1] = {};
    for (guint index = 0; index < sweep->point_count; index++)
        counts[sweep->points[index].status]++;
    g_autofree char *name = escape_line(sweep->program->source->name);
    GString *out = g_string_new(nullptr);
    g_string_append_printf(out, "Swept %s over ", name);
    if (counts[SWEEP_STATUS_SKIPPED] > 0)
        g_string_append_printf(
            out, "%s of ",
            units_format_count(sweep->point_count - counts[SWEEP_STATUS_SKIPPED]).text);
    append_count(out, sweep->point_count, "point");
    if (counts[SWEEP_STATUS_DEADLOCK] > 0)
        append_count(g_string_append(out, ", "), counts[SWEEP_STATUS_DEADLOCK], "deadlock");
    if (counts[SWEEP_STATUS_ERROR] > 0)
        append_count(g_string_append(out, ", "), counts[SWEEP_STATUS_ERROR], "error");
    g_string_append_c(out, '\n');
    append_files(out, staging);
    for (guint i = 0; i < MIN(notes->len, MAX_SWEEP_NOTES); i++)
        append_note(out, notes->pdata[i]);
    if (notes->len > MAX_SWEEP_NOTES)
        g_string_append_printf(out, "  note:   and %s more\n",
                               units_format_count(notes->len - MAX_SWEEP_NOTES).text);
    return g_string_free(out, false);
}
