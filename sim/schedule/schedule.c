#include "sim/schedule/schedule.h"

/* The resident bytes of a schedule and its run together. With very many tasks, the budget grows
 * so that each task's last chunk stays resident. */
static constexpr gsize ARENA_BUDGET = 192 << 20;
static constexpr gsize ARENA_BUDGET_PER_TASK = 384;

static gsize get_arena_budget(guint32 task_count)
{
    return MAX(ARENA_BUDGET, ARENA_BUDGET_PER_TASK * task_count);
}

SpillArena *schedule_create_run_arena(const Schedule *schedule)
{
    gsize budget = get_arena_budget(schedule->task_count);
    gsize used = spill_arena_get_resident_bytes(schedule->arena);
    return spill_arena_new(budget - MIN(used, budget / 4 * 3));
}

static void site_free(gpointer data)
{
    Site *site = data;
    g_free(site->name);
    g_free(site);
}

Schedule *schedule_new(const Source *source, guint32 task_count)
{
    Schedule *schedule = g_new0(Schedule, 1);
    schedule->source = source;
    schedule->task_count = task_count;
    schedule->task_noun = "task";
    schedule->arena = spill_arena_new(get_arena_budget(task_count));
    schedule->first_instructions = g_new(gconstpointer, task_count);
    schedule->descriptor_pages = g_ptr_array_new();
    schedule->sites = g_ptr_array_new_with_free_func(site_free);
    schedule->groups = g_ptr_array_new_with_free_func(g_free);
    schedule->algorithm_uses = g_array_new(false, false, sizeof(AlgorithmUse));
    return schedule;
}

void schedule_free(Schedule *schedule)
{
    spill_arena_free(schedule->arena);
    g_free(schedule->first_instructions);
    g_ptr_array_unref(schedule->descriptor_pages);
    g_ptr_array_unref(schedule->sites);
    g_ptr_array_unref(schedule->groups);
    g_array_unref(schedule->algorithm_uses);
    g_free(schedule);
}
