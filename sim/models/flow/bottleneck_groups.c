#include "sim/models/flow/bottleneck_groups.h"

/* Follows the hops of a flow, if there is a DelayObserver. */
typedef struct {
    double idle_rate;
    double idle_finish_time; /* if the network had been idle since it entered its group */
} FlowDelay;

static void group_free(gpointer data)
{
    BottleneckGroup *group = data;
    heap_clear(&group->flows);
    g_free(group->weights);
    g_free(group);
}

BottleneckGroups bottleneck_groups_make(const Machine *machine, bool weight_by_latency,
                                        DelayObserver observer)
{
    BottleneckGroups self = {
        .machine = machine,
        .links = g_new0(Link, machine->link_count),
        .capacities = machine->links != nullptr ? g_new(double, machine->link_count) : nullptr,
        .groups = g_ptr_array_new_with_free_func(group_free),
        .group_links = POOL_OF(GroupLink),
        .weight_by_latency = weight_by_latency,
        .observer = observer,
    };
    for (guint32 link = 0; self.capacities != nullptr && link < machine->link_count; link++)
        self.capacities[link] = machine->links[link].bandwidth / machine->default_link.bandwidth;
    for (guint bits = 0; bits < G_N_ELEMENTS(self.flows); bits++)
        self.flows[bits].size = sizeof(Flow) + (sizeof(FlowHop) << bits) +
                                (observer.report != nullptr ? sizeof(FlowDelay) : 0);
    return self;
}

void bottleneck_groups_clear(BottleneckGroups *self)
{
    g_ptr_array_unref(self->groups);
    for (guint bits = 0; bits < G_N_ELEMENTS(self->flows); bits++)
        pool_clear(&self->flows[bits]);
    pool_clear(&self->group_links);
    g_free(self->links);
    g_free(self->merged_group_links);
    g_free(self->capacities);
}

static BottleneckGroup *get_or_create_group(BottleneckGroups *self, Link *link)
{
    if (link->group)
        return link->group;
    BottleneckGroup *group = self->free_list;
    if (group)
        self->free_list = group->next_free;
    else
        g_ptr_array_add(self->groups, group = g_new0(BottleneckGroup, 1));
    group->link = link;
    return link->group = group;
}

/* The next new group reuses its arrays while they are still cached. */
static void release_group_if_empty(BottleneckGroups *self, BottleneckGroup *group)
{
    if (group->flows.count > 0)
        return;
    group->link->group = nullptr;
    group->virtual_time = 0;
    group->next_free = self->free_list;
    self->free_list = group;
}

/* Group links */

static bool is_active(const GroupLink *group_link)
{
    return group_link->weight_index < group_link->group->active_count;
}

static inline void store_weight(BottleneckGroup *group, guint32 index, GroupLinkWeight entry)
{
    group->weights[index] = entry;
    entry.group_link->weight_index = index;
}

/* Copies the entry at `from` into the unused one at `to`, and returns the index that is now unused.
 */
static inline guint32 move_weight(BottleneckGroup *group, guint32 from, guint32 to)
{
    if (from != to)
        store_weight(group, to, group->weights[from]);
    return from;
}

static void swap_weight_to_index(GroupLink *group_link, guint32 index)
{
    BottleneckGroup *group = group_link->group;
    GroupLinkWeight entry = *group_link_get_weight(group_link);
    store_weight(group, move_weight(group, index, group_link->weight_index), entry);
}

static void activate_group_link(GroupLink *group_link)
{
    BottleneckGroup *group = group_link->group;
    if (is_active(group_link))
        return;
    swap_weight_to_index(group_link, group->active_count++);
    const GroupLinkWeight *entry = group_link_get_weight(group_link);
    if (group->has_rate)
        entry->link->load += group->fair_share * entry->weight;
    else
        link_add_dirty_weight(entry->link, entry->weight);
}

/* Whether the group alone could saturate the link before any other. */
static bool can_limit_group(const BottleneckGroups *self, const Link *link,
                            const BottleneckGroup *group)
{
    return group->link == link ||
           link_get_capacity(self, link) < link_get_capacity(self, group->link);
}

/* The link has one GroupLink. */
static void update_sole_group_link(const BottleneckGroups *self, Link *link)
{
    GroupLink *group_link = link->cached_group_link = LIST_FIRST(&link->group_links);
    if (can_limit_group(self, link, group_link->group)) {
        activate_group_link(group_link);
    } else if (is_active(group_link)) {
        swap_weight_to_index(group_link, --group_link->group->active_count);
        link->load = link->dirty_weight = 0;
        link->dirty_count = 0;
    }
}

[[gnu::noinline]] static void grow_weights(BottleneckGroup *group)
{
    group->capacity = 2 * group->capacity + 4;
    group->weights = g_renew(GroupLinkWeight, group->weights, group->capacity);
}

/* The result has `weight`, but no hops. The group is dirty. */
static inline GroupLink *create_group_link(BottleneckGroups *self, BottleneckGroup *group,
                                           Link *link, double weight)
{
    if (G_UNLIKELY(group->link_count == group->capacity))
        grow_weights(group);
    if (link->group_link_count == 1)
        activate_group_link(LIST_FIRST(&link->group_links));
    guint32 index = group->link_count++;
    if (link->group_link_count++ > 0 || can_limit_group(self, link, group)) {
        index = move_weight(group, group->active_count++, index);
        link_add_dirty_weight(link, weight);
    }
    GroupLink *group_link = link->cached_group_link = pool_alloc(&self->group_links);
    LIST_INSERT_HEAD(&link->group_links, group_link, in_link);
    LIST_INIT(&group_link->hops);
    group_link->group = group;
    group_link->flow_count = 0;
    store_weight(group, index, (GroupLinkWeight){link, weight, group_link});
    return group_link;
}

static inline void remove_group_link(BottleneckGroups *self, GroupLink *group_link,
                                     BottleneckGroup *group, Link *link)
{
    guint32 index = group_link->weight_index;
    if (index < group->active_count) {
        link_remove_dirty_weight(link, group->weights[index].weight);
        index = move_weight(group, --group->active_count, index);
    }
    move_weight(group, --group->link_count, index);
    LIST_REMOVE(group_link, in_link);
    if (link->cached_group_link == group_link)
        link->cached_group_link = nullptr;
    pool_release(&self->group_links, group_link);
    if (--link->group_link_count == 1)
        update_sole_group_link(self, link);
}

static inline void add_weight(const GroupLink *group_link, BottleneckGroup *group, Link *link,
                              double weight)
{
    group->weights[group_link->weight_index].weight += weight;
    if (group_link->weight_index < group->active_count)
        link->dirty_weight += weight;
}

/* In these two, `group` and `weight` are those of the hop's flow. */

static inline void attach_hop(BottleneckGroups *self, FlowHop *hop, BottleneckGroup *group,
                              double weight)
{
    Link *link = &self->links[hop->link];
    GroupLink *group_link = link->cached_group_link;
    if (group_link != nullptr && group_link->group == group)
        add_weight(group_link, group, link, weight);
    else
        group_link = create_group_link(self, group, link, weight);
    hop->group_link = group_link;
    LIST_INSERT_HEAD(&group_link->hops, hop, in_group_link);
    group_link->flow_count++;
}

static inline void detach_hop(BottleneckGroups *self, FlowHop *hop, BottleneckGroup *group,
                              double weight)
{
    GroupLink *group_link = hop->group_link;
    Link *link = &self->links[hop->link];
    if (--group_link->flow_count > 0) {
        LIST_REMOVE(hop, in_group_link);
        add_weight(group_link, group, link, -weight);
    } else {
        remove_group_link(self, group_link, group, link);
    }
}

/* Flows */

static Pool *get_flow_pool(BottleneckGroups *self, guint32 hop_count)
{
    return &self->flows[g_bit_storage(2 * hop_count - 1) - 1];
}

static Flow *hop_get_flow(FlowHop *hop)
{
    return (Flow *)((char *)(hop - hop->index) - offsetof(Flow, hops));
}

static void insert_flow(BottleneckGroup *group, Flow *flow, double remaining_virtual_time)
{
    flow->group = group;
    flow->virtual_finish_time = group->virtual_time + remaining_virtual_time;
    indexed_heap_insert(&group->flows, &flow->heap_index,
                        double_to_heap_key(flow->virtual_finish_time));
}

/* The group of any link on the route is correct, but the true bottleneck saves a move_flow(). Of
 * the slowest links, the middle one is the most likely to be shared with later flows of neighboring
 * nodes. */
static BottleneckGroup *guess_bottleneck_group(BottleneckGroups *self, Route route)
{
    BottleneckGroup *largest = nullptr;
    for (guint32 i = 0; i < route.hop_count; i++) {
        BottleneckGroup *group = self->links[route.links[i]].group;
        if (group && group->flows.count > (largest ? largest->flows.count : 0))
            largest = group;
    }
    if (largest)
        return largest;
    guint32 slowest = route.links[route.hop_count / 2];
    for (guint32 i = 0; self->capacities != nullptr && i < route.hop_count; i++)
        if (self->capacities[route.links[i]] < self->capacities[slowest])
            slowest = route.links[i];
    return get_or_create_group(self, &self->links[slowest]);
}

/* As in SimGrid, a latency of 0 counts as one second. */
static double get_weighting_latency(Time latency)
{
    return (double)(latency > 0 ? latency : TIME_S);
}

Flow *bottleneck_groups_create_flow(BottleneckGroups *self, Message *message, Route route,
                                    BottleneckGroup **group)
{
    Flow *flow = pool_alloc(get_flow_pool(self, route.hop_count));
    *flow = (Flow){.weight = 1, .message = message, .hop_count = route.hop_count};
    if (self->weight_by_latency)
        flow->weight = get_weighting_latency(self->machine->default_link.latency) /
                       get_weighting_latency(machine_get_route_latency(self->machine, route));
    *group = guess_bottleneck_group(self, route);
    return flow;
}

static FlowDelay *get_flow_delay(Flow *flow)
{
    return (FlowDelay *)&flow->hops[flow->hop_count];
}

/* The flow leaves the group. */
static void report_delay(const BottleneckGroups *self, Flow *flow, const BottleneckGroup *group,
                         double remaining_virtual_time, Time now)
{
    FlowDelay *delay = get_flow_delay(flow);
    double finish_time = (double)now + remaining_virtual_time * flow->weight / delay->idle_rate;
    if (finish_time - delay->idle_finish_time >= 1) /* less is rounding */
        self->observer.report(self->observer.data, flow->message,
                              (guint32)(group->link - self->links),
                              time_from_real(finish_time - delay->idle_finish_time));
    delay->idle_finish_time = finish_time;
}

void bottleneck_groups_start_flow(BottleneckGroups *self, Flow *flow, Route route,
                                  BottleneckGroup *group, double duration, Time now)
{
    double weight = flow->weight;
    insert_flow(group, flow, duration / weight);
    for (guint32 i = 0; i < route.hop_count; i++) {
        flow->hops[i].link = route.links[i];
        flow->hops[i].index = i;
        attach_hop(self, &flow->hops[i], group, weight);
    }
    if (self->observer.report != nullptr) {
        double rate = machine_get_route_bandwidth(self->machine, route) /
                      self->machine->default_link.bandwidth;
        *get_flow_delay(flow) = (FlowDelay){rate, (double)now + duration / rate};
    }
}

void bottleneck_groups_remove_first_flow(BottleneckGroups *self, BottleneckGroup *group, Time now)
{
    Flow *flow = INDEXED_HEAP_PEEK(&group->flows, Flow, heap_index);
    if (self->observer.report != nullptr)
        report_delay(self, flow, group, 0, now);
    indexed_heap_remove(&group->flows, &flow->heap_index);
    for (FlowHop *hop = flow->hops, *end = hop + flow->hop_count; hop < end; hop++)
        detach_hop(self, hop, group, flow->weight);
    pool_release(get_flow_pool(self, flow->hop_count), flow);
    release_group_if_empty(self, group);
}

static void move_flow(BottleneckGroups *self, Flow *flow, BottleneckGroup *to, Time now)
{
    BottleneckGroup *from = flow->group;
    indexed_heap_remove(&from->flows, &flow->heap_index);
    if (self->observer.report != nullptr)
        report_delay(self, flow, from, flow->virtual_finish_time - from->virtual_time, now);
    insert_flow(to, flow, flow->virtual_finish_time - from->virtual_time);
    double weight = flow->weight;
    for (FlowHop *hop = flow->hops, *end = hop + flow->hop_count; hop < end; hop++) {
        detach_hop(self, hop, from, weight);
        attach_hop(self, hop, to, weight);
    }
    release_group_if_empty(self, from);
}

/* Merging */

/* If all flows of a larger group of equal capacity cross the link, that group swaps bottlenecks
 * with the link's current group, so that the smaller one's flows are moved. */
static void swap_groups_if_larger(BottleneckGroups *self, Link *link, const GroupLink *group_link)
{
    BottleneckGroup *group = group_link->group, *current_group = link->group;
    if (group_link->flow_count < group->flows.count ||
        group_link->flow_count <= current_group->flows.count ||
        link_get_capacity(self, link) != link_get_capacity(self, group->link))
        return;
    Link *former_link = current_group->link = group->link;
    former_link->group = current_group;
    group->link = link;
    link->group = group;
    if (former_link->group_link_count == 1)
        update_sole_group_link(self, former_link);
    release_group_if_empty(self, current_group);
}

/* Stores the link's `dirty_count` GroupLinks of dirty groups in `merged_group_links`. */
static void list_dirty_group_links(BottleneckGroups *self, const Link *link)
{
    if (link->dirty_count > self->merged_capacity) {
        self->merged_capacity = 2 * link->dirty_count;
        self->merged_group_links =
            g_renew(GroupLink *, self->merged_group_links, self->merged_capacity);
    }
    GroupLink *group_link = LIST_FIRST(&link->group_links);
    for (guint32 count = 0; count < link->dirty_count;
         group_link = LIST_NEXT(group_link, in_link)) {
        self->merged_group_links[count] = group_link;
        count += !group_link->group->has_rate;
    }
}

[[gnu::noinline]] static void merge_group_links(BottleneckGroups *self, Link *link, Time now)
{
    guint32 count = link->dirty_count;
    list_dirty_group_links(self, link);
    for (guint32 i = 0; i < count; i++)
        swap_groups_if_larger(self, link, self->merged_group_links[i]);

    BottleneckGroup *group = link->group;
    for (guint32 i = 0; i < group->active_count; i++)
        group->weights[i].link->cached_group_link = group->weights[i].group_link;
    for (guint32 i = 0; i < count; i++) {
        const GroupLink *group_link = self->merged_group_links[i];
        if (group_link->group != group)
            for (guint32 remaining_count = group_link->flow_count; remaining_count > 0;
                 remaining_count--)
                move_flow(self, hop_get_flow(LIST_FIRST(&group_link->hops)), group, now);
    }
}

BottleneckGroup *bottleneck_groups_merge_dirty_flows(BottleneckGroups *self, Link *link, Time now)
{
    if (get_or_create_group(self, link)->flows.count == 0 || link->dirty_count > 1)
        merge_group_links(self, link, now);
    return link->group;
}
