/* Reservoir sampling of the injection points for one damage kind. */
#include "backends/damage/plan.h"
#include "sim/results/timeline.h"

#define NO_POINT ((InjectionPoint){.line = 0})
static constexpr gint64 NO_TIME = -1;

struct CandidateSampler {
    const DamagePlan *plan;
    DamageKind kind;
    guint count;
    GRand *random;
    GArray *selected; /* InjectionPoint */
    gint64 candidate_count;

    bool *task_seen;    /* indexed by task */
    gint64 *last_times; /* indexed by task: time of its previous record, or NO_TIME if that may
                           change */
    gint64 last_time;   /* likewise for the previous line */
    /* A candidate is deferred until another record follows, which reserves a file's last record for
     * TRUNCATE. For TRUNCATE, this is the choice among the candidates since the file's last fault.
     */
    InjectionPoint pending;
    gint64 truncation_candidate_count;
};

CandidateSampler *sampler_new(const DamagePlan *plan, DamageKind kind, guint count)
{
    const guint32 seeds[] = {(guint32)plan->run->settings.seed, kind};
    CandidateSampler *sampler = g_new(CandidateSampler, 1);
    *sampler = (CandidateSampler){.plan = plan,
                                  .kind = kind,
                                  .count = count,
                                  .random = g_rand_new_with_seed_array(seeds, G_N_ELEMENTS(seeds)),
                                  .selected = g_array_new(false, false, sizeof(InjectionPoint)),
                                  .task_seen = g_new0(bool, plan->run->task_count),
                                  .last_times = g_new0(gint64, plan->run->task_count),
                                  .last_time = NO_TIME};
    return sampler;
}

GArray *sampler_finish(CandidateSampler *sampler)
{
    GArray *selected = sampler->selected;
    g_rand_free(sampler->random);
    g_free(sampler->task_seen);
    g_free(sampler->last_times);
    g_free(sampler);
    return selected;
}

static gint64 draw_below(CandidateSampler *sampler, gint64 bound)
{
    return (gint64)(g_rand_double(sampler->random) * (double)bound);
}

/* Algorithm R. */
static void add_candidate(CandidateSampler *sampler, InjectionPoint point)
{
    gint64 slot = draw_below(sampler, ++sampler->candidate_count);
    if (sampler->selected->len < sampler->count)
        g_array_append_val(sampler->selected, point);
    else if (slot < sampler->count)
        g_array_index(sampler->selected, InjectionPoint, slot) = point;
}

static void add_pending_candidate(CandidateSampler *sampler)
{
    if (sampler->pending.line > 0)
        add_candidate(sampler, sampler->pending);
    sampler->pending = NO_POINT;
}

/* Returns true on the first call for `task`. */
static bool mark_task_seen(CandidateSampler *sampler, gint64 task)
{
    if (task < 0 || sampler->task_seen[task])
        return false;
    sampler->task_seen[task] = true;
    return true;
}

/* Time from send to completed receive of the task's first message to another task, or TIME_NEVER.
 */
static Time get_first_message_latency(const DamagePlan *plan, guint32 task)
{
    TaskCursor cursor = task_cursor_start(plan->run, task, CURSOR_EVENTS);
    for (Op op; task_cursor_next(&cursor, &op);)
        if (op.receive_completed != TIME_NEVER && op.peer != task)
            return op.receive_completed - op.posted;
    return TIME_NEVER;
}

/* If the run has messages, only tasks that send one are candidates. */
static void sample_skew(CandidateSampler *sampler, InjectionPoint point, const TraceRecord *record)
{
    for (guint i = 0; i < record->timestamp_count; i++) {
        point.task = record->timestamps[i].task;
        if (!mark_task_seen(sampler, point.task) ||
            sampler->plan->task_faults[point.task].is_missing)
            continue;
        point.value = sampler->plan->run->message_count > 0
                          ? get_first_message_latency(sampler->plan, (guint32)point.task)
                          : 0;
        if (point.value != TIME_NEVER)
            add_candidate(sampler, point);
    }
}

/* A candidate is a pair of adjacent records with different times. Pairs do not overlap. */
static void sample_unsorted(CandidateSampler *sampler, InjectionPoint point, gint64 time)
{
    bool is_candidate = sampler->last_time != NO_TIME && time > sampler->last_time;
    sampler->last_time = is_candidate ? NO_TIME : time;
    point.line--;
    point.task = -1;
    if (is_candidate)
        sampler->pending = point;
}

/* The new time precedes the task's previous record, so that record must not be a candidate too. */
static void sample_backward(CandidateSampler *sampler, InjectionPoint point, gint64 time)
{
    gint64 previous_time = sampler->last_times[point.task];
    bool is_candidate = previous_time > 0 && time >= previous_time;
    sampler->last_times[point.task] = is_candidate ? NO_TIME : time;
    if (!is_candidate)
        return;
    point.value = previous_time - 1 -
                  draw_below(sampler, damage_plan_get_elapsed(sampler->plan, previous_time) / 10);
    sampler->pending = point;
}

/* Truncates in the first half of the line, so that the rest cannot parse as a complete record. */
static void sample_truncation(CandidateSampler *sampler, InjectionPoint point, gsize length)
{
    if (draw_below(sampler, ++sampler->truncation_candidate_count) > 0)
        return;
    point.value = 1 + draw_below(sampler, (gint64)length / 2);
    sampler->pending = point;
}

static void sample_target(CandidateSampler *sampler, InjectionPoint point,
                          const TraceRecord *record)
{
    /* No white space, which would change the number of fields or lines. */
    static const guchar control_characters[] = "\x01\a\b\x1b";
    if (record->targets[sampler->kind].end == 0)
        return;
    point.value = control_characters[draw_below(sampler, sizeof control_characters - 1)];
    if (record->is_data)
        sampler->pending = point;
    else
        add_candidate(sampler, point);
}

static void clear_pending_candidate(CandidateSampler *sampler)
{
    sampler->pending = NO_POINT;
    sampler->truncation_candidate_count = 0;
}

void sampler_add_line(CandidateSampler *sampler, InjectionPoint point, const TraceRecord *record,
                      gsize length, bool has_fault)
{
    point.kind = sampler->kind;
    point.task = record->task;
    gint64 time = record->is_time_ordered && !has_fault ? record->timestamps[0].value : NO_TIME;
    if (record->is_data && sampler->kind != DAMAGE_TRUNCATE)
        add_pending_candidate(sampler);

    switch (sampler->kind) {
    case DAMAGE_MISSING_TASK:
        if (mark_task_seen(sampler, point.task))
            add_candidate(sampler, point);
        break;
    case DAMAGE_SKEW:
        sample_skew(sampler, point, record);
        break;
    case DAMAGE_UNSORTED:
        sample_unsorted(sampler, point, time);
        break;
    case DAMAGE_BACKWARD:
        if (point.task >= 0 && record->is_time_ordered)
            sample_backward(sampler, point, time);
        break;
    case DAMAGE_TRUNCATE:
        if (has_fault)
            clear_pending_candidate(sampler);
        else if (record->is_data)
            sample_truncation(sampler, point, length);
        break;
    default:
        if (!has_fault)
            sample_target(sampler, point, record);
    }
}

void sampler_end_file(CandidateSampler *sampler)
{
    if (sampler->kind == DAMAGE_TRUNCATE)
        add_pending_candidate(sampler);
    clear_pending_candidate(sampler);
    sampler->last_time = NO_TIME;
}
