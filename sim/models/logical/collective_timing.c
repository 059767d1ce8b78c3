#include "sim/models/logical/collective_timing.h"

#include "base/containers/pool.h"
#include "sim/machine/hierarchy.h"

/* As in CollectiveOperands. */
typedef struct {
    const Group *sources, *targets;
} DataFlow;

typedef struct Waiter {
    struct Waiter *next;
    CollectiveRequest request;
} Waiter;

typedef struct {
    /* Of the first member to enter. It determines every member's role, so that roles are consistent
     * even if IF MY TASK makes the members enter from different statements. */
    const OpDescriptor *descriptor;
    DataFlow data_flow;
    guint32 pending_member_count, pending_source_count;
    Time completion;
    PathPredecessor predecessor; /* the source that determined `completion` */
    Waiter *waiters;
} CollectiveInstance;

/* The instances of one group that some but not all members have entered: the indices from `begin`
 * to `end` - 1, each stored at its index modulo `capacity`, a power of two. */
typedef struct {
    CollectiveInstance *instances;
    gint64 begin, end, capacity;
} InstanceRing;

struct CollectiveTiming {
    const Settings *settings;
    GArray *rings; /* InstanceRing, by Group.id */
    Pool waiters;
};

static void clear_ring(gpointer ring)
{
    g_free(((InstanceRing *)ring)->instances);
}

CollectiveTiming *collective_timing_new(const Settings *settings)
{
    CollectiveTiming *timing = g_new(CollectiveTiming, 1);
    *timing = (CollectiveTiming){settings, g_array_new(false, true, sizeof(InstanceRing)),
                                 POOL_OF(Waiter)};
    g_array_set_clear_func(timing->rings, clear_ring);
    return timing;
}

void collective_timing_free(CollectiveTiming *timing)
{
    g_array_unref(timing->rings);
    pool_clear(&timing->waiters);
    g_free(timing);
}

/* With --mcastsync, a blocking multicast synchronizes its members. */
static DataFlow get_data_flow(const Settings *settings, const OpDescriptor *descriptor)
{
    if (descriptor->kind == OP_MCAST && settings->mcastsync && !descriptor->async)
        return (DataFlow){descriptor->group, descriptor->group};
    return (DataFlow){descriptor->operands->sources, descriptor->operands->targets};
}

/* The maximum latency from the tasks `low` to `high` to a member of `to`. The levels of a hierarchy
 * group consecutive tasks, so the maximum is between the extremes. */
static gint64 get_max_latency(const Settings *settings, guint32 low, guint32 high, const Group *to)
{
    return MAX(hierarchy_get_latency(settings->hierarchy, low, to->members[to->size - 1]),
               hierarchy_get_latency(settings->hierarchy, high, to->members[0]));
}

/* The ticks from a source's entry to the completion of the targets, by coNCePTuaL's rules. */
static gint64 get_source_latency(const Settings *settings, const CollectiveInstance *instance,
                                 guint32 task)
{
    const OpDescriptor *descriptor = instance->descriptor;
    if (descriptor->kind == OP_REDUCE) {
        const Group *sources = descriptor->operands->sources;
        return get_max_latency(settings, sources->members[0], sources->members[sources->size - 1],
                               descriptor->operands->targets);
    }
    if (descriptor->kind == OP_MCAST && task != descriptor->root)
        return 1;
    const Group *targets = instance->data_flow.targets;
    return get_max_latency(settings, task, task, targets != nullptr ? targets : descriptor->group);
}

/* `task` is a member of the instance. */
static bool is_in_subset(const CollectiveInstance *instance, const Group *subset, guint32 task)
{
    return subset == instance->descriptor->group || group_get_rank(subset, task) != NO_TASK;
}

static CollectiveInstance *get_instance(const InstanceRing *ring, gint64 index)
{
    return &ring->instances[index & (ring->capacity - 1)];
}

static void open_instance(const Settings *settings, InstanceRing *ring,
                          const OpDescriptor *descriptor)
{
    if (ring->end - ring->begin == ring->capacity) {
        InstanceRing old = *ring;
        ring->capacity = MAX(1, 2 * old.capacity);
        ring->instances = g_new(CollectiveInstance, (gsize)ring->capacity);
        for (gint64 index = old.begin; index < old.end; index++)
            *get_instance(ring, index) = *get_instance(&old, index);
        g_free(old.instances);
    }
    DataFlow data_flow = get_data_flow(settings, descriptor);
    *get_instance(ring, ring->end++) = (CollectiveInstance){
        .descriptor = descriptor,
        .data_flow = data_flow,
        .pending_member_count = descriptor->group->size,
        .pending_source_count = data_flow.sources != nullptr ? data_flow.sources->size : 1,
    };
}

static void complete_waiters(CollectiveTiming *timing, Engine *engine, CollectiveInstance *instance)
{
    while (instance->waiters != nullptr) {
        Waiter *waiter = instance->waiters;
        instance->waiters = waiter->next;
        engine_complete_collective_request(engine, &waiter->request, &instance->predecessor,
                                           instance->completion);
        pool_release(&timing->waiters, waiter);
    }
}

void collective_timing_enter(CollectiveTiming *timing, Engine *engine,
                             const OpDescriptor *descriptor, gint64 index, guint32 task, Time now)
{
    const Settings *settings = timing->settings;
    if (G_UNLIKELY(descriptor->group->id >= timing->rings->len))
        g_array_set_size(timing->rings, descriptor->group->id + 1);
    InstanceRing *ring = &g_array_index(timing->rings, InstanceRing, descriptor->group->id);
    if (index == ring->end)
        open_instance(settings, ring, descriptor);

    CollectiveInstance *instance = get_instance(ring, index);
    const Group *sources = instance->data_flow.sources, *targets = instance->data_flow.targets;
    bool is_root = task == instance->descriptor->root;
    if (sources != nullptr ? is_in_subset(instance, sources, task) : is_root) {
        instance->pending_source_count--;
        Time completion = saturating_add(
            now, saturating_multiply(settings->tick, get_source_latency(settings, instance, task)));
        if (completion >= instance->completion) {
            instance->completion = completion;
            engine_get_path_predecessor(engine, task, &instance->predecessor);
        }
    }
    if (targets != nullptr ? is_in_subset(instance, targets, task) : !is_root) {
        Waiter *waiter = pool_alloc(&timing->waiters);
        *waiter = (Waiter){instance->waiters, engine_add_collective_request(engine, task)};
        instance->waiters = waiter;
    }
    if (instance->pending_source_count == 0)
        complete_waiters(timing, engine, instance);
    if (--instance->pending_member_count == 0)
        ring->begin++;
}

static guint32 find_pending_source(const Engine *engine, const CollectiveInstance *instance,
                                   gint64 index)
{
    const Group *sources = instance->data_flow.sources;
    for (guint32 i = 0; sources != nullptr && i < sources->size; i++)
        if (engine_count_entered_collectives(engine, instance->descriptor->group,
                                             sources->members[i]) <= index)
            return sources->members[i];
    return instance->descriptor->root;
}

void collective_timing_list_blocked(const CollectiveTiming *timing, const Engine *engine,
                                    GArray *blocked)
{
    for (guint id = 0; id < timing->rings->len; id++) {
        const InstanceRing *ring = &g_array_index(timing->rings, InstanceRing, id);
        for (gint64 index = ring->begin; index < ring->end; index++) {
            const CollectiveInstance *instance = get_instance(ring, index);
            if (instance->waiters == nullptr)
                continue;
            guint32 pending_task = find_pending_source(engine, instance, index);
            for (const Waiter *waiter = instance->waiters; waiter != nullptr; waiter = waiter->next)
                g_array_append_vals(blocked, &(BlockedCollective){waiter->request, pending_task},
                                    1);
        }
    }
}
