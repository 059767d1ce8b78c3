#include "backends/common/logs/comments.h"

#include "backends/io/escape.h"
#include "backends/io/format.h"
#include "sim/models/network.h"

#define RANK_KEY "Rank (0<=P<tasks)"
#define BACKEND_KEY "coNCePTuaL backend"
#define BACKEND_VALUE_PREFIX "interpret (ncsim "

struct Comments {
    GHashTable *values; /* of the keys that all tasks share */
    GString *lines;     /* the same entries, formatted in order */
    char rank[2 * sizeof(ShortString)];
};

/* Takes ownership of `value`. */
static void add_comment(Comments *comments, const char *key, char *value)
{
    g_autofree char *owned_value = value;
    g_autofree char *escaped_key = g_strdelimit(escape_line(key), ":", '.');
    char *escaped_value = escape_line(owned_value);
    g_string_append_printf(comments->lines, "# %s: %s\n", escaped_key, escaped_value);
    g_hash_table_insert(comments->values, (char *)key, escaped_value);
}

static char *format_decimal(gint64 number)
{
    return g_strdup_printf("%" G_GINT64_FORMAT, number);
}

const char *comments_get_clock_warning(const Run *run)
{
    bool transfers_data = run->total_bytes > 0 || run->collective_count > 0;
    return transfers_data && !network_is_physical(run->settings.network)
               ? "message sizes cost nothing under the logical clock; to measure latency or "
                 "bandwidth, use --network=star"
               : nullptr;
}

Comments *comments_new(const WriterContext *context)
{
    const Run *run = context->run;
    Comments *comments = g_new0(Comments, 1);
    comments->values = g_hash_table_new_full(g_str_hash, g_str_equal, nullptr, g_free);
    comments->lines = g_string_new(nullptr);
    add_comment(comments, "coNCePTuaL version", g_strdup("1.5"));
    add_comment(comments, BACKEND_KEY, g_strdup(BACKEND_VALUE_PREFIX NCSIM_VERSION ")"));
    add_comment(comments, "Command line", g_strdup(context->command));
    add_comment(comments, "Number of tasks", format_decimal(run->task_count));
    add_comment(comments, "Random-number seed", format_decimal(run->settings.seed));
    add_comment(comments, "Microsecond timer type",
                g_strdup(network_is_physical(run->settings.network) ? "simulated network"
                                                                    : "logical clock"));
    for (guint i = 0; i < run->program->parameters->len; i++) {
        const Parameter *parameter = &g_array_index(run->program->parameters, Parameter, i);
        add_comment(comments, parameter->description,
                    format_decimal(run_get_parameter_value(run, i)));
    }
    add_comment(comments, "Log creation time", g_date_time_format(context->date, "%F %T UTC"));
    const char *warning = comments_get_clock_warning(run);
    if (warning)
        add_comment(comments, "WARNING", g_strdup(warning));
    return comments;
}

void comments_free(Comments *comments)
{
    g_hash_table_unref(comments->values);
    g_string_free(comments->lines, true);
    g_free(comments);
}

static const char *format_rank(Comments *comments, guint32 task)
{
    *append_uint(comments->rank, task) = '\0';
    return comments->rank;
}

void comments_write(Comments *comments, guint32 task, Sink *sink)
{
    sink_printf(sink, "# " RANK_KEY ": %s\n", format_rank(comments, task));
    sink_write(sink, comments->lines->str, comments->lines->len);
}

bool comments_match_task(const char *text, const char *task)
{
    g_autofree char *rank_line = g_strdup_printf("\n# " RANK_KEY ": %s\n", task);
    return strstr(text, rank_line) && strstr(text, "\n# " BACKEND_KEY ": " BACKEND_VALUE_PREFIX);
}

const char *comments_resolve(Comments *comments, guint32 task, const OutputItem *item)
{
    if (!item->is_key)
        return item->text;
    if (g_str_equal(item->text, RANK_KEY))
        return format_rank(comments, task);
    const char *value = g_hash_table_lookup(comments->values, item->text);
    return value ? value : "";
}
