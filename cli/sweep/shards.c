/* A shard's file is a line with the sweep's checksum, then the shard's CSV: a header and one line
 * for each of its points. */
#include "cli/sweep/shards.h"

#include "backends/sweep/tables.h"

bool sweep_is_merged_from_shards(const SweepPlan *plan)
{
    return plan->shard_count > 1 && !plan->first_point.config->output_options.stream_path;
}

static char *format_suffix(const SweepPlan *plan, guint shard_index)
{
    return g_strdup_printf(".sweep.%u-of-%u.part", shard_index, plan->shard_count);
}

/* Differs between sweeps whose rows must not be combined. */
static char *compute_checksum(const SweepPlan *plan)
{
    g_autofree char *command =
        sweep_plan_format_command(plan, plan->arguments->values[OPTION_BACKEND]);
    g_autoptr(GString) identity = g_string_new(nullptr);
    g_string_printf(identity, NCSIM_VERSION "\n%d\n%s\n%s", plan->sweep.has_point_files, command,
                    plan->sweep.program->source->text);
    for (guint i = 0; i < plan->inputs->len; i++) {
        g_autofree char *text = nullptr;
        gsize length = 0;
        if (g_file_test(plan->inputs->pdata[i], G_FILE_TEST_IS_REGULAR) &&
            g_file_get_contents(plan->inputs->pdata[i], &text, &length, nullptr))
            g_string_append_len(identity, text, (gssize)length);
    }
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity->str, (gssize)identity->len);
}

bool shard_write_rows(const SweepRun *run, Output *output, GError **error)
{
    g_autofree char *suffix = format_suffix(run->plan, run->plan->shard_index);
    Sink *sink = output_open_file(output, suffix, FILE_COMPANION, error);
    if (!sink)
        return false;
    g_autofree char *checksum = compute_checksum(run->plan);
    sink_printf(sink, "%s\n", checksum);
    sweep_write_csv(sink, &run->sweep);
    return sink_close(sink, error);
}

/* Returns the lines of the shard's file, or null if it has none for this sweep. */
static GStrv read_shard(const SweepPlan *plan, guint shard_index, const char *checksum)
{
    g_autofree char *suffix = format_suffix(plan, shard_index);
    g_autofree char *path =
        g_strconcat(plan->first_point.config->output_options.stem, suffix, nullptr);
    g_autofree char *text = nullptr;
    if (!g_file_get_contents(path, &text, nullptr, nullptr) || !g_str_has_prefix(text, checksum))
        return nullptr;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    /* The checksum, the header, the rows, and the empty string after the last line end. */
    bool is_complete = g_strv_length(lines) == 3 + sweep_plan_count_shard_points(plan, shard_index);
    return is_complete ? g_steal_pointer(&lines) : nullptr;
}

static char *merge_rows(const SweepPlan *plan, guint *finished_count)
{
    g_autofree char *checksum = compute_checksum(plan);
    g_autoptr(GPtrArray) shards = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    GString *csv = g_string_new(nullptr);
    *finished_count = 0;
    for (guint i = 0; i < plan->shard_count; i++) {
        GStrv lines = read_shard(plan, i, checksum);
        g_ptr_array_add(shards, lines);
        if (lines && (*finished_count)++ == 0)
            g_string_append_printf(csv, "%s\n", lines[1]);
    }
    for (guint index = 0; index < plan->sweep.point_count; index++) {
        GStrv lines = shards->pdata[index % plan->shard_count];
        if (lines)
            g_string_append_printf(csv, "%s\n", lines[2 + index / plan->shard_count]);
    }
    return g_string_free(csv, false);
}

bool shards_merge(const SweepPlan *plan, Output *output, CommitWaitFunc report_wait,
                  guint *finished_count, GError **error)
{
    /* A shard that finished after the files were read may have committed a more complete CSV, which
     * this one then replaced. So it reads them again after each commit. */
    g_autofree char *committed = nullptr;
    for (;;) {
        g_autofree char *csv = merge_rows(plan, finished_count);
        if (g_strcmp0(csv, committed) == 0)
            return true;
        staging_truncate_entries(output_get_staging(output), 0);
        Sink *sink = output_open_file(output, SWEEP_CSV_EXTENSION, FILE_COMPANION, error);
        if (!sink)
            return false;
        sink_puts(sink, csv);
        if (!sink_close(sink, error) ||
            !staging_commit(output_get_staging(output), report_wait, error))
            return false;
        g_free(committed);
        committed = g_steal_pointer(&csv);
    }
}
