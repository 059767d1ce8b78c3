#include "backends/visualization/view_window.h"

#include "base/suboptions.h"
#include "base/units.h"

static bool parse_task_range(const SuboptionSpec *, const char *text, gpointer field,
                             GError **error)
{
    g_auto(GStrv) bounds = g_strsplit(text, "-", 2);
    guint64 first, last;
    if (!bounds[0] || !g_ascii_string_to_unsigned(bounds[0], 10, 0, G_MAXUINT32, &first, nullptr) ||
        !g_ascii_string_to_unsigned(bounds[bounds[1] ? 1 : 0], 10, 0, G_MAXUINT32, &last, nullptr))
        return set_usage_error(error, "expected a task or a range such as 0-15, not '%s'", text);
    if (first > last)
        return set_usage_error(error, "the first task of %s is greater than the last", text);
    *(TaskRange *)field = (TaskRange){(guint32)first, (guint32)last};
    return true;
}

bool view_window_parse(const char *text, guint32 task_count, ViewWindow *window, GError **error)
{
    static const SuboptionSpec specs[] = {
        {.name = "tasks", parse_task_range, offsetof(ViewWindow, tasks)},
        {.name = "from", suboption_parse_time, offsetof(ViewWindow, from)},
        {.name = "to", suboption_parse_time, offsetof(ViewWindow, to)},
        {},
    };
    *window = (ViewWindow){.is_set = true, .tasks.last = G_MAXUINT32, .to = TIME_MAX};
    if (!*text)
        return set_usage_error(error, "expected at least one of tasks=A-B, from=T and to=T");
    if (!suboptions_parse(text, "key", specs, window, error))
        return false;
    if (window->tasks.first >= task_count)
        return set_usage_error(error, "tasks: the range starts at %u, but the last task is %u",
                               window->tasks.first, task_count - 1);
    return window->from < window->to ||
           set_usage_error(error, "from (%s) must be less than to (%s)",
                           units_format_time(window->from).text,
                           units_format_time(window->to).text);
}
