#include "backends/common/instrument/features.h"

#include "base/units.h"
#include "base/usage_error.h"
#include "sim/settings.h"

static constexpr guint32 DEFAULT_THREAD_COUNT = 4;

static const char *const feature_names[] = {
    "threads", "counters", "callers", "startup", "clock", "local-ids", "call-variants", "all",
};
/* The bit of `all`, which follows those of the features. */
static constexpr guint ALL_BIT = FEATURES_ALL + 1;

const char *feature_get_name(guint index)
{
    return index < G_N_ELEMENTS(feature_names) ? feature_names[index] : nullptr;
}

static bool parse_thread_count(const char *text, guint32 *thread_count, GError **error)
{
    guint64 count = 0;
    if (!g_ascii_string_to_unsigned(text, 10, 1, THREADS_PER_TASK_MAX, &count, nullptr))
        return set_usage_error(error, "threads must be from 1 to %u, not '%s'",
                               THREADS_PER_TASK_MAX, text);
    *thread_count = (guint32)count;
    return true;
}

/* Modifies `item`. Adds its bit to `named_features`. */
static bool parse_item(char *item, Instrumentation *instrumentation, GError **error)
{
    char *value = strchr(item, '=');
    if (value)
        *value++ = '\0';
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; feature_get_name(i); i++)
        g_ptr_array_add(names, (gpointer)feature_get_name(i));
    guint index = 0;
    if (!usage_find_choice(g_strstrip(item), "feature", names, &index, error))
        return false;
    guint bit = 1U << index;
    if (instrumentation->named_features & bit)
        return set_usage_error(error, "%s is given twice", item);
    instrumentation->named_features |= bit;
    if (value && bit != FEATURE_THREADS)
        return set_usage_error(error, "%s takes no value", item);
    return !value || parse_thread_count(g_strstrip(value), &instrumentation->thread_count, error);
}

bool instrumentation_parse(const char *text, Instrumentation *instrumentation, GError **error)
{
    *instrumentation = (Instrumentation){.thread_count = DEFAULT_THREAD_COUNT};
    if (*text == '\0')
        return set_usage_error(error, "the list is empty; name a feature, or all");
    g_auto(GStrv) items = g_strsplit(text, ",", -1);
    for (char **item = items; *item; item++)
        if (!parse_item(*item, instrumentation, error))
            return false;
    bool has_all = (instrumentation->named_features & ALL_BIT) != 0;
    instrumentation->named_features &= FEATURES_ALL;
    instrumentation->features = has_all ? FEATURES_ALL : instrumentation->named_features;
    return true;
}

bool instrumentation_check_thread_count(const Instrumentation *instrumentation, guint32 task_count,
                                        GError **error)
{
    if (!instrumentation_has(instrumentation, FEATURE_THREADS) ||
        (gint64)task_count * instrumentation->thread_count <= TASKS_MAX)
        return true;
    return set_usage_error(error, "threads=%u on %s tasks exceeds the limit of %s threads in all",
                           instrumentation->thread_count, units_format_count(task_count).text,
                           units_format_count(TASKS_MAX).text);
}
