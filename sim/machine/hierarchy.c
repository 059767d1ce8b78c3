#include "sim/machine/hierarchy.h"

#include "base/error.h"

#include <string.h>

/* Each stored level at least doubles the group, and the last holds every task. */
static constexpr int MAX_LEVELS = 32;

typedef struct {
    guint32 size; /* consecutive processors in a group */
    gint64 latency;
} HierarchyLevel;

struct Hierarchy {
    guint level_count;
    HierarchyLevel levels[MAX_LEVELS];
};

typedef struct {
    gint64 factor, added_latency;
} LevelSpec;

static bool parse_number(char *text, guint32 task_count, gint64 min_value, gint64 *value)
{
    *value = task_count;
    return g_ascii_strcasecmp(g_strstrip(text), "tasks") == 0 ||
           g_ascii_string_to_signed(text, 10, min_value, G_MAXINT32, value, nullptr);
}

static bool parse_level_spec(const char *text, guint32 task_count, LevelSpec *spec)
{
    g_auto(GStrv) parts = g_strsplit(text, ":", 2);
    spec->added_latency = 1;
    return parts[0] != nullptr && parse_number(parts[0], task_count, 1, &spec->factor) &&
           (parts[1] == nullptr || parse_number(parts[1], task_count, 0, &spec->added_latency));
}

/* Updates `previous`. A level whose groups are no larger than its predecessor's is not stored, but
 * its latency is added to the later levels. */
static void add_level(Hierarchy *hierarchy, HierarchyLevel *previous, LevelSpec spec,
                      guint32 task_count)
{
    HierarchyLevel level = {(guint32)MIN(previous->size * spec.factor, task_count),
                            previous->latency + spec.added_latency};
    if (hierarchy->level_count == 0 || level.size > previous->size)
        hierarchy->levels[hierarchy->level_count++] = level;
    *previous = level;
}

Hierarchy *hierarchy_parse(const char *text, guint32 task_count, GError **error)
{
    g_autofree Hierarchy *hierarchy = g_new0(Hierarchy, 1);
    g_auto(GStrv) items = g_strsplit(*text != '\0' ? text : ",", ",", -1);
    HierarchyLevel previous = {1, 0};
    LevelSpec spec = {};
    for (guint i = 0; items[i] != nullptr; i++) {
        if (strcmp(g_strstrip(items[i]), "...") == 0 && items[i + 1] == nullptr &&
            spec.factor > 1) {
            while (previous.size < task_count)
                add_level(hierarchy, &previous, spec, task_count);
        } else if (parse_level_spec(items[i], task_count, &spec)) {
            add_level(hierarchy, &previous, spec, task_count);
        } else {
            g_set_error(error, NCSIM_ERROR, NCSIM_ERROR_USAGE,
                        "'%s' is not a level; write FACTOR[:TICKS],... as in 4:1,8:5, with a last "
                        "'...' to repeat a factor above 1",
                        items[i]);
            return nullptr;
        }
    }
    add_level(hierarchy, &previous, (LevelSpec){task_count, 1}, task_count);
    return g_steal_pointer(&hierarchy);
}

gint64 hierarchy_get_latency(const Hierarchy *hierarchy, guint32 a, guint32 b)
{
    if (hierarchy == nullptr)
        return 1;
    const HierarchyLevel *level = hierarchy->levels;
    while (a / level->size != b / level->size)
        level++;
    return level->latency;
}
