/* After its latency, an ordered message is queued in TaskPair.transfers until the pair's earlier
 * messages have arrived. Then it is a flow in the solver.
 *
 * Adaptive routing chooses a route when the flow starts, after the least latency of any route. A
 * route's further latency delays the arrival. */
#include "sim/models/flow/flow_transport.h"

#include "base/containers/event_queue.h"
#include "sim/machine/router.h"
#include "sim/models/fabric/pair_table.h"
#include "sim/models/flow/max_min_solver.h"

typedef struct {
    Transport transport;
    Model *model;
    const Machine *machine;
    double header_bytes;
    Router *router;
    MaxMinSolver *solver;
    PairTable pairs;
    GPtrArray *next_transfers;   /* Message: those that have just become the oldest of their pair */
    GHashTable *extra_latencies; /* Time by Message, for flows on longer routes; or null */
    EventQueue *late_arrivals;   /* Message: finished flows on longer routes; or null */
    guint64 late_arrival_count;
    Time now; /* of the last finish, which may have delivered nothing */
} FlowTransport;

static double get_wire_bytes(const FlowTransport *self, const Message *message)
{
    return (double)message->bytes + self->header_bytes;
}

static Route find_idle_route(const FlowTransport *self, const Message *message)
{
    return router_find_route(self->router, message->tasks[SIDE_SEND], message->tasks[SIDE_RECEIVE]);
}

static Time get_start_delay(Transport *transport, const Message *message)
{
    const FlowTransport *self = (FlowTransport *)transport;
    Route route = find_idle_route(self, message);
    return route.hop_count > 0 ? machine_get_route_latency(self->machine, route) : TIME_NEVER;
}

/* Removes the message from its pair's queue, and selects the next. That one counts as having
 * departed one latency ago, so that its time in flight excludes its time in the queue. */
static void dequeue_transfer(FlowTransport *self, const Message *arrived)
{
    TaskPair *pair = pair_table_get(&self->pairs, arrived);
    message_queue_pop(&pair->transfers);
    if (message_queue_is_empty(&pair->transfers)) {
        pair_table_release_if_idle(&self->pairs, pair);
        return;
    }
    Message *next = message_queue_peek(&pair->transfers);
    Time departed = arrived->arrived - get_start_delay(&self->transport, next);
    next->departed = MAX(next->departed, departed);
    engine_record_queue_delay(self->model->engine, next, arrived);
    g_ptr_array_add(self->next_transfers, next);
}

static void deliver_message(FlowTransport *self, Message *message, Time now)
{
    message->arrived = now;
    if (protocol_is_ordered(message))
        dequeue_transfer(self, message);
    protocol_deliver(self->model, message, now);
}

static Route find_adaptive_route(FlowTransport *self, Message *message, double bytes)
{
    Time start_delay = get_start_delay(&self->transport, message);
    Route route = router_find_least_loaded_route(self->router, message->tasks[SIDE_SEND],
                                                 message->tasks[SIDE_RECEIVE], bytes,
                                                 max_min_solver_get_flow_counts(self->solver));
    protocol_record_route(self->model, message, route);
    Time extra_latency = machine_get_route_latency(self->machine, route) - start_delay;
    if (extra_latency > 0)
        g_hash_table_insert(self->extra_latencies, message,
                            g_memdup2(&extra_latency, sizeof extra_latency));
    return route;
}

static void start_transfer(FlowTransport *self, Message *message, Time now)
{
    double bytes = get_wire_bytes(self, message);
    if (bytes == 0) {
        deliver_message(self, message, now);
        return;
    }
    Route route = self->machine->routing == ROUTING_ADAPTIVE
                      ? find_adaptive_route(self, message, bytes)
                      : find_idle_route(self, message);
    max_min_solver_add_flow(self->solver, now, message, route, bytes);
}

static void enqueue_transfer(Transport *transport, Message *message, Time now)
{
    FlowTransport *self = (FlowTransport *)transport;
    if (protocol_is_ordered(message)) {
        MessageQueue *transfers = &pair_table_get(&self->pairs, message)->transfers;
        message_queue_push(transfers, message);
        if (message_queue_peek(transfers) != message)
            return;
    }
    start_transfer(self, message, now);
}

/* Called after all flows that finish now are removed, since a new flow invalidates finish times. An
 * empty message arrives at once, which may select another. */
static void start_next_transfers(FlowTransport *self, Time now)
{
    while (self->next_transfers->len > 0)
        start_transfer(
            self, g_ptr_array_steal_index_fast(self->next_transfers, self->next_transfers->len - 1),
            now);
}

static void finish_transfer(FlowTransport *self, Message *message, Time now)
{
    const Time *extra_latency =
        self->extra_latencies ? g_hash_table_lookup(self->extra_latencies, message) : nullptr;
    if (extra_latency == nullptr) {
        deliver_message(self, message, now);
        return;
    }
    event_queue_push(self->late_arrivals, saturating_add(now, *extra_latency),
                     self->late_arrival_count++, message);
    g_hash_table_remove(self->extra_latencies, message);
}

/* Rates are solved only after the last start of the current time. */
static bool advance_transport(Transport *transport, Time now, Time limit)
{
    FlowTransport *self = (FlowTransport *)transport;
    if (limit == now)
        return false;
    Time late_time = self->late_arrivals ? event_queue_peek_time(self->late_arrivals) : TIME_NEVER;
    Time time =
        time_get_earlier(max_min_solver_solve(self->solver, MAX(now, self->now)), late_time);
    if (time == TIME_NEVER || time_get_earlier(time, limit) != time)
        return false;
    self->now = time;
    for (Message *message; (message = max_min_solver_pop_finished(self->solver, time));)
        finish_transfer(self, message, time);
    if (late_time == time) {
        const QueuedEvent *events;
        gsize count = event_queue_pop(self->late_arrivals, &late_time, &events);
        for (gsize i = 0; i < count; i++)
            deliver_message(self, events[i].item, time);
    }
    start_next_transfers(self, time);
    return true;
}

static void get_idle_costs(Transport *transport, const Message *message, Time costs[COST_COUNT])
{
    const FlowTransport *self = (FlowTransport *)transport;
    Route route = find_idle_route(self, message);
    double byte_time = (double)TIME_S / machine_get_route_bandwidth(self->machine, route);
    costs[COST_LATENCY] = machine_get_route_latency(self->machine, route);
    costs[COST_TRANSFER] = time_from_real(get_wire_bytes(self, message) * byte_time);
}

static LinkStats *finish_transport(Transport *transport)
{
    FlowTransport *self = (FlowTransport *)transport;
    LinkStats *stats = max_min_solver_finish(self->solver);
    router_free(self->router);
    pair_table_clear(&self->pairs);
    g_ptr_array_unref(self->next_transfers);
    g_clear_pointer(&self->extra_latencies, g_hash_table_unref);
    g_clear_pointer(&self->late_arrivals, event_queue_free);
    g_free(self);
    return stats;
}

static void report_shared_delay(gpointer data, Message *message, guint32 link, Time delay)
{
    const FlowTransport *self = data;
    engine_add_link_delay(self->model->engine, message, link, DELAY_SHARED, delay);
}

Transport *flow_transport_new(const FabricParameters *parameters, const Settings *settings,
                              Model *model)
{
    FlowTransport *self = g_new(FlowTransport, 1);
    *self = (FlowTransport){
        .transport = {get_start_delay, enqueue_transfer, advance_transport, get_idle_costs,
                      finish_transport},
        .model = model,
        .machine = &parameters->machine,
        .header_bytes = (double)parameters->header,
        .router = router_new(&parameters->machine, settings->seed, false),
        .pairs = pair_table_make(),
        .next_transfers = g_ptr_array_new(),
    };
    DelayObserver observer = {};
    if (settings->record_flags & RECORD_ANALYSIS)
        observer = (DelayObserver){report_shared_delay, self};
    self->solver = max_min_solver_new(self->machine, parameters->sharing == SHARING_HOPS,
                                      settings->record_flags, observer);
    if (self->machine->routing == ROUTING_ADAPTIVE) {
        self->extra_latencies = g_hash_table_new_full(nullptr, nullptr, nullptr, g_free);
        self->late_arrivals = event_queue_new();
    }
    return &self->transport;
}
