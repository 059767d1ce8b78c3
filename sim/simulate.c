#include "sim/simulate.h"

#include "base/containers/aligned_memory.h"
#include "sim/analysis/critical_path.h"
#include "sim/analysis/link_stats.h"
#include "sim/engine/engine.h"
#include "sim/expand/expand.h"
#include "sim/models/network.h"

static void clear_blocked_task(gpointer data)
{
    g_free(((BlockedTask *)data)->reason);
}

/* Takes ownership of `schedule`. */
static Run *run_new(Schedule *schedule, const Settings *settings)
{
    Run *run = g_new(Run, 1);
    *run = (Run){
        .settings = *settings,
        .machine = network_get_machine(settings->network),
        .task_count = schedule->task_count,
        .task_noun = schedule->task_noun,
        .operation_count = schedule->operation_count,
        .max_message_bytes = schedule->max_message_bytes,
        .max_tag = schedule->max_tag,
        .has_unfilled_timed_loop = schedule->has_unfilled_timed_loop,
        .task_totals = aligned_memory_alloc0(schedule->task_count, sizeof(TaskTotals)),
        .site_totals = g_new0(SiteTotals, schedule->sites->len),
        .sites = schedule->sites,
        .groups = schedule->groups,
        .algorithm_uses = schedule->algorithm_uses,
        .first_instances = g_new0(gint64, schedule->groups->len),
        .warnings = g_ptr_array_new_with_free_func(g_free),
        .blocked_tasks = g_array_new(false, false, sizeof(BlockedTask)),
        .deadlock_cycle = g_array_new(false, false, sizeof(guint32)),
        .schedule = schedule,
        .arena = schedule_create_run_arena(schedule),
    };
    g_array_set_clear_func(run->blocked_tasks, clear_blocked_task);
    return run;
}

void run_free(Run *run)
{
    g_array_unref(run->blocked_tasks);
    g_array_unref(run->deadlock_cycle);
    g_ptr_array_unref(run->warnings);
    if (run->analysis != nullptr)
        g_free(run->analysis->site_breakdowns);
    g_clear_pointer(&run->link_stats, link_stats_free);
    g_free(run->analysis);
    g_free(run->timeline);
    g_free(run->first_snapshots);
    g_free(run->first_collective_messages);
    g_free(run->deadlock_report);
    g_free(run->first_instances);
    g_free(run->site_totals);
    g_free(run->task_breakdowns);
    g_aligned_free(run->task_totals);
    spill_arena_free(run->arena);
    schedule_free((Schedule *)run->schedule);
    g_free(run);
}

/* Takes ownership of `schedule`. */
static Run *simulate_schedule(Schedule *schedule, const Settings *settings, GError **error)
{
    g_autoptr(Run) run = run_new(schedule, settings);
    if (!network_check_schedule(settings->network, schedule, settings, error))
        return nullptr;
    Model *model = network_create_model(settings->network, &run->settings);
    bool ok = engine_run(run, model, error);
    run->link_stats = model->finish(model);
    return ok ? g_steal_pointer(&run) : nullptr;
}

static bool simulate_probe(Schedule *schedule, const Settings *settings, CalibrationResult *result,
                           GError **error)
{
    g_autoptr(Run) run = simulate_schedule(schedule, settings, error);
    if (run == nullptr)
        return false;
    result->end = run->end;
    if (run->blocked_tasks->len > 0)
        result->deadlock_report = g_steal_pointer(&run->deadlock_report);
    return true;
}

Run *run_simulate(const Program *program, const Settings *settings, GError **error)
{
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    NetworkOracle oracle = {
        .is_physical = network_is_physical(settings->network),
        .has_node_links = settings->nodes != nullptr && settings->nodes->tasks_per_node > 1 &&
                          network_get_machine(settings->network) != nullptr,
        .costs = network_get_linear_costs(settings->network),
        .node_costs = network_get_node_costs(settings->network),
        .simulate = simulate_probe,
    };
    Schedule *schedule = expand_program(program, settings, &oracle, warnings, error);
    Run *run = schedule != nullptr ? simulate_schedule(schedule, settings, error) : nullptr;
    if (run != nullptr) {
        run->program = program;
        g_ptr_array_extend_and_steal(run->warnings, g_steal_pointer(&warnings));
    }
    return run;
}
