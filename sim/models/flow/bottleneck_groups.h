/* The flows on each link, grouped by bottleneck. max_min_solver.c assigns their rates.
 *
 * The flows with one bottleneck link form a BottleneckGroup. They have one `fair_share` and one
 * `virtual_time`, so a rate change costs the same for any number of flows:
 *
 *     rate(f)           = fair_share * weight(f)
 *     virtual_time(t)   = integral of fair_share up to t
 *     remaining time(f) = (virtual_finish_time(f) - virtual_time) / fair_share
 *
 * A GroupLink holds the flows of one group that cross one link. It is active, and so included in
 * Link.load or Link.dirty_weight, only if the link has another GroupLink, is the group's
 * bottleneck, or has less capacity than that bottleneck. Otherwise the link's flows are a subset of
 * the bottleneck's, and so
 *
 *     load(link) <= load(bottleneck) <= capacity(bottleneck) <= capacity(link).
 *
 * This holds for the life of a group, whose bottleneck only changes to one of equal capacity. */
#pragma once

#include "base/containers/indexed_heap.h"
#include "base/containers/pool.h"
#include "sim/engine/model.h"
#include "sim/machine/machine.h"

#include <sys/queue.h>

typedef struct BottleneckGroup BottleneckGroup;
typedef struct Flow Flow;
typedef struct Link Link;

typedef struct FlowHop {
    LIST_ENTRY(FlowHop) in_group_link;
    struct GroupLink *group_link;
    guint32 link;
    guint32 index; /* in Flow.hops */
} FlowHop;

struct Flow {
    BottleneckGroup *group;
    double virtual_finish_time; /* its group's `virtual_time` when it finishes */
    double weight;
    Message *message;
    HeapIndex heap_index; /* in BottleneckGroup.flows */
    guint32 hop_count;
    FlowHop hops[];
};

typedef struct GroupLink {
    LIST_ENTRY(GroupLink) in_link;
    LIST_HEAD(, FlowHop) hops;
    BottleneckGroup *group;
    guint32 weight_index; /* in the group's `weights` */
    guint32 flow_count;
} GroupLink;

/* The fields of a GroupLink that every rate change reads, contiguous for cache locality. */
typedef struct {
    Link *link;
    double weight; /* the sum over its flows */
    GroupLink *group_link;
} GroupLinkWeight;

struct BottleneckGroup {
    double fair_share;
    double virtual_time; /* at `update_time` */
    Time update_time;
    Link *link; /* the bottleneck */
    BottleneckGroup *next_free;
    Heap flows;               /* by `virtual_finish_time` */
    GroupLinkWeight *weights; /* the active ones first */
    guint32 active_count, link_count, capacity;
    HeapIndex finish_heap_index;
    bool has_rate; /* if false the group is dirty; only then can its flows change */
};

struct Link {
    double load;         /* sum of fair_share * weight over active GroupLinks with a rate */
    double dirty_weight; /* sum of weight over the `dirty_count` other active ones */
    guint32 dirty_count, group_link_count;
    HeapIndex saturation_heap_index;
    bool is_dirty, needs_sample;
    bool flow_count_changed, was_saturated; /* since, and at, its last sample */
    BottleneckGroup *group;                 /* whose bottleneck this is; null if there is none */
    LIST_HEAD(, GroupLink) group_links;
    /* The only GroupLink that attach_hop() can reuse. On a miss it creates another, possibly for
     * the same group, which is correct but slower. */
    GroupLink *cached_group_link;
};

/* Is told how much a flow was delayed while `link` was its bottleneck. `report` may be null. */
typedef struct {
    void (*report)(gpointer data, Message *message, guint32 link, Time delay);
    gpointer data;
} DelayObserver;

typedef struct {
    const Machine *machine;
    Link *links;
    double *capacities;             /* by link; null if all are 1 */
    GPtrArray *groups;              /* all, including the free list */
    GroupLink **merged_group_links; /* scratch space of a merge */
    guint32 merged_capacity;
    BottleneckGroup *free_list;
    Pool group_links, flows[32]; /* flows[k] holds flows of up to 2^k hops */
    bool weight_by_latency;
    DelayObserver observer;
} BottleneckGroups;

/* With `weight_by_latency`, a flow's weight is inversely proportional to the latency of its route,
 * and otherwise 1. `machine` must outlive the result. */
BottleneckGroups bottleneck_groups_make(const Machine *machine, bool weight_by_latency,
                                        DelayObserver observer);
void bottleneck_groups_clear(BottleneckGroups *self);

/* Creates a flow for the message, and sets `group` to the one that it must start in. */
Flow *bottleneck_groups_create_flow(BottleneckGroups *self, Message *message, Route route,
                                    BottleneckGroup **group);
/* `group` must be dirty. `duration` is that of the flow at a rate of 1. */
void bottleneck_groups_start_flow(BottleneckGroups *self, Flow *flow, Route route,
                                  BottleneckGroup *group, double duration, Time now);
/* Frees the flow of the group that finishes first. */
void bottleneck_groups_remove_first_flow(BottleneckGroups *self, BottleneckGroup *group, Time now);
/* Moves all flows of dirty groups that cross the link into the link's group, and returns that
 * group. */
BottleneckGroup *bottleneck_groups_merge_dirty_flows(BottleneckGroups *self, Link *link, Time now);

static inline double link_get_capacity(const BottleneckGroups *self, const Link *link)
{
    return self->capacities != nullptr ? self->capacities[link - self->links] : 1;
}

static inline const Flow *group_get_first_flow(const BottleneckGroup *group)
{
    return INDEXED_HEAP_PEEK(&group->flows, Flow, heap_index);
}

static inline GroupLinkWeight *group_link_get_weight(const GroupLink *group_link)
{
    return &group_link->group->weights[group_link->weight_index];
}

static inline void link_add_dirty_weight(Link *link, double weight)
{
    link->dirty_count++;
    link->dirty_weight += weight;
}

static inline void link_remove_dirty_weight(Link *link, double weight)
{
    link->dirty_weight = --link->dirty_count > 0 ? link->dirty_weight - weight : 0;
}
