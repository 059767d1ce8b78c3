#include "backends/damage/damage.h"

#include "backends/common/instrument/model.h"
#include "backends/damage/plan.h"
#include "base/units.h"
#include "base/usage_error.h"

#include <string.h>

/* The drift of the fastest skewed clock. */
static constexpr int MAX_DRIFT_PPM = 1000;
static constexpr gint64 NS_PER_SECOND = TIME_S / TIME_NS;

struct Damage {
    guint counts[DAMAGE_KIND_COUNT];
    DamagePlan plan; /* of the current back end; `injected_faults` accumulates over all */
};

const char *damage_get_kind_name(guint index)
{
    static const char *const names[DAMAGE_KIND_COUNT] = {
        [DAMAGE_MISSING_TASK] = "missing-task",   [DAMAGE_SKEW] = "skew",
        [DAMAGE_UNSORTED] = "unsorted",           [DAMAGE_UNCLOSED] = "unclosed",
        [DAMAGE_UNMATCHED] = "unmatched",         [DAMAGE_UNDEFINED] = "undefined",
        [DAMAGE_CONTROL_CHARS] = "control-chars", [DAMAGE_BACKWARD] = "backward",
        [DAMAGE_TRUNCATE] = "truncate",
    };
    return index < DAMAGE_KIND_COUNT ? names[index] : nullptr;
}

/* Returns the names of the kinds in the bit mask `kinds`. */
static GPtrArray *list_kind_names(guint kinds)
{
    GPtrArray *names = g_ptr_array_new();
    for (DamageKind kind = 0; kind < DAMAGE_KIND_COUNT; kind++)
        if (kinds >> kind & 1)
            g_ptr_array_add(names, (gpointer)damage_get_kind_name(kind));
    return names;
}

static bool parse_item(Damage *damage, char *item, GError **error)
{
    char *colon = strchr(item, ':');
    if (colon)
        *colon = '\0';
    g_autoptr(GPtrArray) names = list_kind_names(G_MAXUINT);
    guint kind = 0;
    if (!usage_find_choice(item, "kind", names, &kind, error))
        return false;
    gint64 count = 1;
    if ((colon && !program_parse_integer(colon + 1, &count, nullptr)) || count < 1 ||
        count > MAX_DAMAGE_COUNT - damage->counts[kind])
        return set_usage_error(error, "the count of %s must be from 1 to %s", item,
                               units_format_count(MAX_DAMAGE_COUNT).text);
    damage->counts[kind] += (guint)count;
    return true;
}

Damage *damage_parse(const char *text, GError **error)
{
    g_autoptr(Damage) damage = g_new0(Damage, 1);
    damage->plan.points = g_array_new(false, false, sizeof(InjectionPoint));
    damage->plan.injected_faults = g_array_new(false, false, sizeof(InjectedFault));
    damage->plan.file_names = g_string_chunk_new(1024);
    g_auto(GStrv) items = g_strsplit(*text ? text : ",", ",", -1);
    for (char **item = items; *item; item++)
        if (!parse_item(damage, *item, error))
            return nullptr;
    return g_steal_pointer(&damage);
}

void damage_free(Damage *damage)
{
    g_array_unref(damage->plan.points);
    g_array_unref(damage->plan.injected_faults);
    g_string_chunk_free(damage->plan.file_names);
    g_free(damage->plan.task_faults);
    g_free(damage);
}

const GArray *damage_get_injected_faults(const Damage *damage)
{
    return damage->plan.injected_faults;
}

bool damage_check_target(const Damage *damage, DamageTarget target, GError **error)
{
    for (DamageKind kind = 0; kind < DAMAGE_KIND_COUNT; kind++) {
        if (damage->counts[kind] > 0 && target.format->unsupported_kinds >> kind & 1) {
            g_autoptr(GPtrArray) names = list_kind_names(~target.format->unsupported_kinds);
            g_autofree char *kinds = usage_format_list(names);
            return set_usage_error(error, "%s does not support %s; it supports %s", target.name,
                                   damage_get_kind_name(kind), kinds);
        }
    }
    return true;
}

/* Each skewed clock has a higher drift than the previous one, and an offset larger by more than its
 * message's latency. So the last one's message is received before it is sent, even if every task
 * is skewed. */
static void assign_task_faults(DamagePlan *plan, const GArray *selected)
{
    Time offset = 0;
    for (guint i = 0; i < selected->len; i++) {
        const InjectionPoint *point = &g_array_index(selected, InjectionPoint, i);
        if (point->kind == DAMAGE_MISSING_TASK) {
            plan->task_faults[point->task].is_missing = true;
        } else if (point->kind == DAMAGE_SKEW) {
            offset = saturating_add(offset,
                                    saturating_add(saturating_multiply(point->value, 2), TIME_US));
            plan->task_faults[point->task].offset =
                (gint64)((TimeSum)time_to_ns(offset) * plan->ticks_per_second / NS_PER_SECOND) /
                plan->format->timestamp_unit_ns;
            plan->task_faults[point->task].drift_ppm =
                MAX_DRIFT_PPM * ((gint64)i + 1) / selected->len;
        }
    }
}

static gint compare_by_file_and_line(gconstpointer left, gconstpointer right)
{
    const InjectionPoint *a = left;
    const InjectionPoint *b = right;
    if (a->file != b->file)
        return a->file < b->file ? -1 : 1;
    return (a->line > b->line) - (a->line < b->line);
}

static bool select_points(DamagePlan *plan, DamageKind kind, guint count, DamageTarget target,
                          const WriterContext *context, GError **error)
{
    g_autoptr(GPtrArray) discarded_notes = g_ptr_array_new_with_free_func(g_free);
    WriterContext dry_run_context = *context;
    dry_run_context.notes = discarded_notes;
    plan->sampler = sampler_new(plan, kind, count);
    output_begin_dry_run(context->output);
    output_set_filters(context->output, nullptr, damage_plan_start_pass(plan));
    bool ok = target.write(&dry_run_context, error);
    output_end_dry_run(context->output);
    g_autoptr(GArray) selected = sampler_finish(g_steal_pointer(&plan->sampler));
    if (!ok)
        return false;
    if (selected->len < count)
        return set_usage_error(
            error, "--damage: the count of %s must be at most %u for this run's %s output, not %u",
            damage_get_kind_name(kind), selected->len, target.name, count);
    assign_task_faults(plan, selected);
    g_array_append_vals(plan->points, selected->data, selected->len);
    g_array_sort(plan->points, compare_by_file_and_line);
    return true;
}

static void set_clock(DamagePlan *plan, const Instrumentation *instrumentation)
{
    plan->origin = 0;
    plan->ticks_per_second = NS_PER_SECOND;
    TimestampKind kind = plan->format->timestamp_kind;
    if (kind == TIMESTAMPS_FROM_ZERO || !instrumentation_has(instrumentation, FEATURE_CLOCK))
        return;
    g_autoptr(InstrumentModel) model = instrument_model_new(plan->run, instrumentation);
    if (kind == TIMESTAMPS_IN_TICKS) {
        plan->origin = (gint64)model->clock.origin_ticks;
        plan->ticks_per_second = (gint64)model->clock.ticks_per_second;
    } else {
        plan->origin = (gint64)model->clock.origin_ns / plan->format->timestamp_unit_ns;
    }
}

bool damage_prepare(Damage *damage, DamageTarget target, const WriterContext *context,
                    OutputFilter *filter, GError **error)
{
    DamagePlan *plan = &damage->plan;
    plan->format = target.format;
    plan->run = context->run;
    plan->is_instrumented = context->instrumentation.features != 0;
    set_clock(plan, &context->instrumentation);
    g_array_set_size(plan->points, 0);
    g_free(plan->task_faults);
    plan->task_faults = g_new0(TaskFault, context->run->task_count);
    for (DamageKind kind = 0; kind < DAMAGE_KIND_COUNT; kind++)
        if (damage->counts[kind] > 0 &&
            !select_points(plan, kind, damage->counts[kind], target, context, error))
            return false;
    *filter = damage_plan_start_pass(plan);
    return true;
}
