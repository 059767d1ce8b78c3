/* Weighted max-min fair rates, by incremental progressive filling.
 *
 * Capacities, rates and loads are multiples of the bandwidth of the machine's default link. With
 * g(f) the group of flow f, these invariants hold after max_min_solver_solve():
 *
 *     rate(f) = fair_share(g(f)) * weight(f)
 *     load(l) = sum of rate(f) over the flows on l <= capacity(l)
 *     load(b) = capacity(b)                                      for the bottleneck b of each group
 *     fair_share(g(f)) <= fair_share(group of b)                 for each flow f on b
 *
 * While solving, Link.load counts only groups that have a rate, and link l saturates when the
 * dirty groups on it reach
 *
 *     saturating_share(l) = (capacity(l) - load(l)) / dirty_weight(l).
 *
 * Each step takes the link with the minimum saturating share, merges its dirty flows into its
 * group, and assigns that share to the group.
 *
 * Only groups that a change can affect become dirty. A dirty link invalidates the group whose
 * bottleneck it is, which makes the group's other active links dirty, and so on; links that are not
 * bottlenecks end the propagation. Any other group keeps its rate, unless one of its links now
 * saturates at a lower share, which invalidates it too.
 *
 * The order of the heap operations decides ties: which of two equally loaded links is a bottleneck,
 * and which of two flows that end together is delivered first. Adaptive routing and per-message
 * overhead make times depend on the latter, and contention amplifies a different rounding. So a
 * change that reorders heap or floating-point operations changes results. */
#include "sim/models/flow/max_min_solver.h"

#include "sim/analysis/link_stats_recorder.h"

/* Fair shares closer than this ratio differ only by rounding. */
static constexpr double FAIR_SHARE_TOLERANCE = 1 + 1e-10;

typedef struct {
    Link **links;
    guint32 count;
} LinkList;

struct MaxMinSolver {
    BottleneckGroups groups;
    LinkList dirty_links;        /* changed, and not yet propagated */
    LinkList links_to_sample;    /* changed at the current time; only with `recorder` */
    Heap saturation_heap;        /* links with dirty weight; key <= saturating_share(link) */
    Heap finish_heap;            /* groups with a rate, by the finish time of their first flow */
    Message **finished_messages; /* a stack */
    guint32 finished_count, finished_capacity;
    double byte_time;     /* in ps, at a rate of 1 */
    guint32 *flow_counts; /* by link */
    guint32 dirty_flow_count;
    /* An upper bound on the fair shares that groups keep from earlier solves. Recomputing it visits
     * every group, so that waits until invalidate_rates_above() has made as many visits itself. */
    double max_kept_share;
    gsize visit_count;
    bool keep_samples;
    LinkStatsRecorder *recorder; /* null unless `record_flags` requests link statistics */
};

static guint32 get_link_index(const MaxMinSolver *self, const Link *link)
{
    return (guint32)(link - self->groups.links);
}

/* Link statistics */

static void request_sample(MaxMinSolver *self, Link *link)
{
    if (!link->needs_sample)
        self->links_to_sample.links[self->links_to_sample.count++] = link;
    link->needs_sample = true;
}

/* An inactive link is saturated only if all of the group's flows cross it, so the route of any one
 * flow includes it. */
static void request_group_samples(MaxMinSolver *self, const BottleneckGroup *group)
{
    for (guint32 i = 0; i < (self->keep_samples ? group->link_count : group->active_count); i++)
        request_sample(self, group->weights[i].link);
    const Flow *flow = group_get_first_flow(group);
    for (guint32 i = 0; i < flow->hop_count; i++)
        request_sample(self, &self->groups.links[flow->hops[i].link]);
}

static double get_link_load(const Link *link)
{
    const GroupLink *group_link = LIST_FIRST(&link->group_links);
    if (link->group_link_count > 1)
        return link->load;
    return group_link ? group_link->group->fair_share * group_link_get_weight(group_link)->weight
                      : 0;
}

static void record_samples(MaxMinSolver *self, Time now)
{
    for (guint32 i = 0; i < self->links_to_sample.count; i++) {
        Link *link = self->links_to_sample.links[i];
        double load = get_link_load(link) / link_get_capacity(&self->groups, link);
        bool is_saturated = load > 1 - LOAD_TOLERANCE;
        if (link->flow_count_changed || is_saturated != link->was_saturated || self->keep_samples)
            link_stats_recorder_add_sample(
                self->recorder, (LinkSample){now, get_link_index(self, link),
                                             self->flow_counts[get_link_index(self, link)],
                                             is_saturated ? 1 : load});
        link->needs_sample = link->flow_count_changed = false;
        link->was_saturated = is_saturated;
    }
    self->links_to_sample.count = 0;
}

/* Invalidation */

/* Branchless, so the list needs one spare entry. */
static inline void mark_link_dirty(LinkList *dirty_links, Link *link)
{
    dirty_links->links[dirty_links->count] = link;
    dirty_links->count += !link->is_dirty;
    link->is_dirty = true;
}

static void remove_rate(MaxMinSolver *self, BottleneckGroup *group, Time now)
{
    group->has_rate = false;
    double fair_share = group->fair_share;
    group->virtual_time += fair_share * (double)(now - group->update_time);
    indexed_heap_remove(&self->finish_heap, &group->finish_heap_index);
    self->dirty_flow_count += group->flows.count;
    LinkList dirty_links = self->dirty_links;
    for (const GroupLinkWeight *entry = group->weights, *end = entry + group->active_count;
         entry < end; entry++) {
        Link *link = entry->link;
        double weight = entry->weight;
        mark_link_dirty(&dirty_links, link);
        link->load -= fair_share * weight;
        link_add_dirty_weight(link, weight);
    }
    self->dirty_links.count = dirty_links.count;
    if (self->recorder)
        request_group_samples(self, group);
}

static inline void invalidate_rate(MaxMinSolver *self, BottleneckGroup *group, Time now)
{
    if (group != nullptr && group->has_rate)
        remove_rate(self, group, now);
}

static double get_saturating_share(const MaxMinSolver *self, const Link *link)
{
    return MAX(link_get_capacity(&self->groups, link) - link->load, 0) / link->dirty_weight;
}

/* Invalidates every group that depends on a dirty link, transitively, and adds those links to
 * `saturation_heap`. */
static void propagate_changes(MaxMinSolver *self, Time now)
{
    for (guint32 i = 0; i < self->dirty_links.count; i++)
        invalidate_rate(self, self->dirty_links.links[i]->group, now);
    for (guint32 i = 0; i < self->dirty_links.count; i++) {
        Link *link = self->dirty_links.links[i];
        link->is_dirty = false;
        if (link->dirty_count == link->group_link_count)
            link->load = 0; /* discards accumulated rounding error */
        if (link->dirty_count > 0)
            indexed_heap_set_key(&self->saturation_heap, &link->saturation_heap_index,
                                 double_to_heap_key(get_saturating_share(self, link)));
    }
    self->dirty_links.count = 0;
}

/* Progressive filling */

static double find_max_fair_share(const MaxMinSolver *self)
{
    double max_share = 0;
    for (guint32 i = 0; i < self->finish_heap.count; i++) {
        const BottleneckGroup *group =
            INDEXED_HEAP_GET(&self->finish_heap, i, BottleneckGroup, finish_heap_index);
        max_share = MAX(max_share, group->fair_share);
    }
    return max_share;
}

/* Invalidates the link's groups whose rate exceeds `fair_share`. Returns whether there were any. */
static bool invalidate_rates_above(MaxMinSolver *self, const Link *link, double fair_share,
                                   Time now)
{
    double limit = fair_share * FAIR_SHARE_TOLERANCE;
    if (link->dirty_count == link->group_link_count || self->max_kept_share <= limit)
        return false;
    const GroupLink *group_link;
    LIST_FOREACH (group_link, &link->group_links, in_link)
        if (group_link->group->fair_share > limit)
            invalidate_rate(self, group_link->group, now);
    self->visit_count += link->group_link_count;
    if (self->visit_count > self->finish_heap.count) {
        self->max_kept_share = find_max_fair_share(self);
        self->visit_count = 0;
    }
    return self->dirty_links.count > 0;
}

static Time get_finish_time(const BottleneckGroup *group, const Flow *flow)
{
    return saturating_add(
        group->update_time,
        time_from_real((flow->virtual_finish_time - group->virtual_time) / group->fair_share));
}

static void assign_rate(MaxMinSolver *self, BottleneckGroup *group, double fair_share, Time now)
{
    group->has_rate = true;
    group->fair_share = fair_share;
    group->update_time = now;
    indexed_heap_insert(&self->finish_heap, &group->finish_heap_index,
                        get_finish_time(group, group_get_first_flow(group)));
    self->dirty_flow_count -= group->flows.count;
    for (const GroupLinkWeight *entry = group->weights, *end = entry + group->active_count;
         entry < end; entry++) {
        double weight = entry->weight;
        entry->link->load += fair_share * weight;
        link_remove_dirty_weight(entry->link, weight);
    }
    /* With samples, every link was requested when its flows started or lost their rate. */
    if (self->recorder && !self->keep_samples)
        request_group_samples(self, group);
}

static void assign_dirty_rates(MaxMinSolver *self, Time now)
{
    double max_fair_share = G_MINDOUBLE; /* monotonic despite rounding, so the loop terminates */
    self->max_kept_share = G_MAXDOUBLE;
    self->visit_count = 0;
    while (self->dirty_flow_count > 0) {
        Link *link = INDEXED_HEAP_PEEK(&self->saturation_heap, Link, saturation_heap_index);
        if (link->dirty_count == 0) {
            indexed_heap_remove(&self->saturation_heap, &link->saturation_heap_index);
            continue;
        }
        double fair_share = get_saturating_share(self, link);
        if (double_to_heap_key(fair_share / FAIR_SHARE_TOLERANCE) >
            heap_get_min_key(&self->saturation_heap)) {
            indexed_heap_set_key(&self->saturation_heap, &link->saturation_heap_index,
                                 double_to_heap_key(fair_share));
            continue;
        }
        max_fair_share = MAX(max_fair_share, fair_share);
        if (invalidate_rates_above(self, link, max_fair_share, now))
            propagate_changes(self, now);
        else
            assign_rate(self, bottleneck_groups_merge_dirty_flows(&self->groups, link, now),
                        max_fair_share, now);
    }
    indexed_heap_remove_all(&self->saturation_heap);
}

Time max_min_solver_solve(MaxMinSolver *self, Time now)
{
    propagate_changes(self, now);
    assign_dirty_rates(self, now);
    record_samples(self, now);
    return self->finish_heap.count > 0 ? heap_get_min_key(&self->finish_heap) : TIME_NEVER;
}

/* Adding and removing flows */

static inline void update_flow_counts(MaxMinSolver *self, const Flow *flow, int change)
{
    self->dirty_flow_count += (guint32)change;
    LinkList dirty_links = self->dirty_links;
    for (const FlowHop *hop = flow->hops, *end = hop + flow->hop_count; hop < end; hop++) {
        mark_link_dirty(&dirty_links, &self->groups.links[hop->link]);
        self->flow_counts[hop->link] += (guint32)change;
    }
    self->dirty_links.count = dirty_links.count;
    for (guint32 i = 0; self->recorder && i < flow->hop_count; i++) {
        Link *link = &self->groups.links[flow->hops[i].link];
        link->flow_count_changed = true;
        request_sample(self, link);
    }
}

void max_min_solver_add_flow(MaxMinSolver *self, Time now, Message *message, Route route,
                             double bytes)
{
    BottleneckGroup *group;
    Flow *flow = bottleneck_groups_create_flow(&self->groups, message, route, &group);
    invalidate_rate(self, group, now);
    bottleneck_groups_start_flow(&self->groups, flow, route, group, bytes * self->byte_time, now);
    update_flow_counts(self, flow, +1);
    for (guint32 i = 0; self->recorder && i < flow->hop_count; i++)
        link_stats_recorder_add_bytes(self->recorder, flow->hops[i].link, bytes);
}

const guint32 *max_min_solver_get_flow_counts(const MaxMinSolver *self)
{
    return self->flow_counts;
}

static void finish_flows(MaxMinSolver *self, BottleneckGroup *group, Time now)
{
    const BottleneckGroup snapshot = *group;
    invalidate_rate(self, group, now);
    while (group->flows.count > 0 &&
           get_finish_time(&snapshot, group_get_first_flow(group)) <= now) {
        if (G_UNLIKELY(self->finished_count == self->finished_capacity)) {
            self->finished_capacity = 2 * self->finished_capacity + 1;
            self->finished_messages =
                g_renew(Message *, self->finished_messages, self->finished_capacity);
        }
        Message *message = group_get_first_flow(group)->message;
        __builtin_prefetch(message);
        self->finished_messages[self->finished_count++] = message;
        update_flow_counts(self, group_get_first_flow(group), -1);
        bottleneck_groups_remove_first_flow(&self->groups, group, now);
    }
}

Message *max_min_solver_pop_finished(MaxMinSolver *self, Time now)
{
    while (self->finished_count == 0 && self->finish_heap.count > 0 &&
           heap_get_min_key(&self->finish_heap) <= now)
        finish_flows(
            self, INDEXED_HEAP_PEEK(&self->finish_heap, BottleneckGroup, finish_heap_index), now);
    return self->finished_count > 0 ? self->finished_messages[--self->finished_count] : nullptr;
}

MaxMinSolver *max_min_solver_new(const Machine *machine, bool weight_by_latency, guint record_flags,
                                 DelayObserver observer)
{
    guint32 link_count = machine->link_count;
    MaxMinSolver *self = g_new(MaxMinSolver, 1);
    *self = (MaxMinSolver){
        .groups = bottleneck_groups_make(machine, weight_by_latency, observer),
        .byte_time = (double)TIME_S / machine->default_link.bandwidth,
        .dirty_links = {g_new(Link *, link_count + 1), 0},
        .links_to_sample = {g_new(Link *, link_count), 0},
        .flow_counts = g_new0(guint32, link_count),
        .keep_samples = (record_flags & RECORD_LINK_LOAD) != 0,
    };
    if (record_flags & (RECORD_ANALYSIS | RECORD_LINK_LOAD))
        self->recorder = link_stats_recorder_new(link_count, self->keep_samples);
    return self;
}

LinkStats *max_min_solver_finish(MaxMinSolver *self)
{
    LinkStats *stats = self->recorder ? link_stats_recorder_finish(self->recorder) : nullptr;
    bottleneck_groups_clear(&self->groups);
    heap_clear(&self->saturation_heap);
    heap_clear(&self->finish_heap);
    g_free(self->finished_messages);
    g_free(self->flow_counts);
    g_free(self->dirty_links.links);
    g_free(self->links_to_sample.links);
    g_free(self);
    return stats;
}
