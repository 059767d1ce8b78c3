/* A message passes these stages:
 *
 *     posted     until the sender's processor has spent its overhead and copied it
 *     held       an eager one until it fits in the sender's buffer; a rendezvous one until the
 *                earlier held sends to its receiver are released
 *     released   a rendezvous one until its receive is posted
 *     departed   in the event queue, for a handshake and the transport's start delay
 *     started    in the transport
 *     arrived    until its receive is posted, and the receiver's processor has spent its overhead
 *
 * A message that waits for its receive delays no other, so neither the buffer nor the order can
 * cause a deadlock. A message that is not ordered is never held. One from a task to itself has no
 * costs, and arrives when it departs.
 *
 * A processor executes computations and overheads in the order in which they become due. As under
 * LogGOPS, each task has a second one for the messages of its asynchronous collectives. */
#include "sim/models/fabric/protocol.h"

#include "base/containers/event_queue.h"
#include "sim/analysis/link_stats.h"
#include "sim/models/fabric/pair_table.h"
#include "sim/models/fabric/transport.h"

/* The low bits of a sequence number. The item of a computation is its task, and any other item is a
 * message. */
typedef enum {
    EVENT_START, /* the start delay has elapsed */
    EVENT_COMPUTED,
    EVENT_SENT, /* the processor's work at that side has ended */
    EVENT_RECEIVED,
    EVENT_KIND_COUNT,
} EventKind;

/* Message.model_flags, none of which is set before the send is posted. */
static constexpr guint8 FLAG_ORDERED = 1 << 0;        /* the pair's order and the buffer apply */
static constexpr guint8 FLAG_AWAITS_RECEIVE = 1 << 1; /* a released, unmatched rendezvous */
static constexpr guint8 FLAG_RECEIVED = 1 << 2;       /* the receiver has spent its overhead */

/* The minimum size of a message in the eager buffer, which bounds the number of messages. */
static constexpr gint64 MIN_BUFFERED_BYTES = 64;
/* How many events ahead a message is prefetched. */
static constexpr gsize PREFETCH_DISTANCE = 4;

typedef struct {
    gint64 used_bytes;
    MessageQueue held_sends; /* not empty only if `used_bytes` > 0 */
} EagerBuffer;

typedef struct {
    Model model;
    const FabricParameters *parameters;
    Transport *transport;
    EventQueue *queue;
    EagerBuffer *buffers; /* by task */
    /* When each is next free: two for each task. Null if messages cost no processor time. */
    Time *processors;
    PairTable pairs;
    guint64 last_sequence_number;
    Time now;
    RouteLog *route_log; /* or null */
} ProtocolModel;

static bool is_eager(const Message *message)
{
    return !message->waits_for_receive;
}

static bool is_local(const Message *message)
{
    return message->tasks[SIDE_SEND] == message->tasks[SIDE_RECEIVE];
}

bool protocol_is_ordered(const Message *message)
{
    return message->model_flags & FLAG_ORDERED;
}

static guint64 allocate_sequence_number(ProtocolModel *self)
{
    return self->last_sequence_number += EVENT_KIND_COUNT;
}

[[gnu::cold]] static void reject_unroutable_message(ProtocolModel *self, const Message *message)
{
    g_autofree char *reason =
        g_strdup_printf("no route is left from task %u to task %u: every route crosses a link that "
                        "is down",
                        message->tasks[SIDE_SEND], message->tasks[SIDE_RECEIVE]);
    engine_reject_message(self->model.engine, message, reason);
}

/* Per-message costs */

static Time get_handshake_time(const ProtocolModel *self, const Message *message)
{
    return is_eager(message) || is_local(message) ? 0 : self->parameters->handshake;
}

static Time get_copy_time(const ProtocolModel *self, const Message *message)
{
    double bandwidth = self->parameters->copy_bandwidth;
    return is_eager(message) && bandwidth > 0
               ? time_from_real((double)message->bytes * (double)TIME_S / bandwidth)
               : 0;
}

static Time *get_processor(const ProtocolModel *self, guint32 task, bool is_background)
{
    return &self->processors[2 * (gsize)task + is_background];
}

/* Queues one side's work, which is due at `time`, and an event at its end. */
[[gnu::noinline]] static void occupy_processor(ProtocolModel *self, Message *message, Side side,
                                               Time time)
{
    Time *free_time = get_processor(self, message->tasks[side], message->is_background);
    Time copy_time = side == SIDE_SEND ? get_copy_time(self, message) : 0;
    Time duration = saturating_add(self->parameters->overhead, copy_time);
    *free_time = saturating_add(MAX(*free_time, time), duration);
    engine_add_overhead(self->model.engine, message, side, duration, copy_time);
    event_queue_push(self->queue, *free_time,
                     allocate_sequence_number(self) +
                         (side == SIDE_SEND ? EVENT_SENT : EVENT_RECEIVED),
                     message);
}

/* Ordered messages that start at the same time keep the order of their sends. */
static inline void start_message(ProtocolModel *self, Message *message, Time time)
{
    message->departed = time;
    Time delay = is_local(message) ? 0 : self->transport->get_start_delay(self->transport, message);
    if (G_UNLIKELY(delay == TIME_NEVER)) {
        reject_unroutable_message(self, message);
        return;
    }
    if (G_UNLIKELY(self->parameters->handshake > 0))
        delay = saturating_add(delay, get_handshake_time(self, message));
    event_queue_push(self->queue, saturating_add(time, delay),
                     protocol_is_ordered(message) ? message->sequence_number
                                                  : allocate_sequence_number(self),
                     message);
}

/* The eager buffer */

static EagerBuffer *get_buffer(const ProtocolModel *self, const Message *message)
{
    return &self->buffers[message->tasks[SIDE_SEND]];
}

static gint64 get_buffered_bytes(const Message *message)
{
    return is_eager(message) && protocol_is_ordered(message)
               ? MAX(message->bytes, MIN_BUFFERED_BYTES)
               : 0;
}

/* An empty buffer accepts a message of any size. */
static bool has_buffer_space(const ProtocolModel *self, const Message *message)
{
    gint64 used = get_buffer(self, message)->used_bytes, needed = get_buffered_bytes(message);
    return used == 0 || needed == 0 || needed <= self->parameters->eager_buffer - used;
}

static bool must_hold_send(ProtocolModel *self, const Message *message)
{
    if (message_queue_is_empty(&get_buffer(self, message)->held_sends))
        return !has_buffer_space(self, message);
    if (is_eager(message))
        return true;
    TaskPair *pair = pair_table_get(&self->pairs, message);
    bool has_held_send = pair->held_count > 0;
    pair_table_release_if_idle(&self->pairs, pair);
    return has_held_send;
}

static inline void release_send(ProtocolModel *self, Message *message, Time time)
{
    if (is_eager(message)) {
        get_buffer(self, message)->used_bytes += get_buffered_bytes(message);
        start_message(self, message, time);
        engine_notify_completed(self->model.engine, message, SIDE_SEND, time);
    } else if (message->posted[SIDE_RECEIVE] != TIME_NEVER) {
        start_message(self, message, MAX(time, message->posted[SIDE_RECEIVE]));
    } else {
        message->model_flags |= FLAG_AWAITS_RECEIVE;
    }
}

static void free_buffer_space(ProtocolModel *self, const Message *arrived)
{
    EagerBuffer *buffer = get_buffer(self, arrived);
    buffer->used_bytes -= get_buffered_bytes(arrived);
    while (!message_queue_is_empty(&buffer->held_sends) &&
           has_buffer_space(self, message_queue_peek(&buffer->held_sends))) {
        Message *message = message_queue_pop(&buffer->held_sends);
        TaskPair *pair = pair_table_get(&self->pairs, message);
        pair->held_count--;
        pair_table_release_if_idle(&self->pairs, pair);
        engine_record_queue_delay(self->model.engine, message, arrived);
        release_send(self, message, MAX(self->now, message->posted[SIDE_SEND]));
    }
}

/* Arrivals */

static inline void complete_receive(ProtocolModel *self, Message *message)
{
    Time time = MAX(message->posted[SIDE_RECEIVE], message->arrived);
    if (G_UNLIKELY(self->parameters->overhead > 0) && !is_local(message))
        occupy_processor(self, message, SIDE_RECEIVE, time);
    else
        engine_notify_completed(self->model.engine, message, SIDE_RECEIVE, time);
}

void protocol_record_route(const Model *model, const Message *message, Route route)
{
    RouteLog *log = ((const ProtocolModel *)model)->route_log;
    if (G_UNLIKELY(log != nullptr))
        route_log_add_route(log, message, route);
}

void protocol_deliver(Model *model, Message *message, Time time)
{
    ProtocolModel *self = (ProtocolModel *)model;
    message->arrived = self->now = time;
    if (G_UNLIKELY(self->route_log != nullptr) && !is_local(message))
        route_log_add_arrival(self->route_log, message,
                              (RoutedMessage){message->tasks[SIDE_SEND],
                                              message->tasks[SIDE_RECEIVE], message->bytes,
                                              message->departed, time});
    if (protocol_is_ordered(message))
        free_buffer_space(self, message);
    if (!is_eager(message))
        engine_notify_completed(self->model.engine, message, SIDE_SEND, self->now);
    if (message->posted[SIDE_RECEIVE] != TIME_NEVER)
        complete_receive(self, message);
    else
        engine_notify_unexpected(self->model.engine, message);
}

/* Operations */

static inline void submit_send(ProtocolModel *self, Message *message, Time time)
{
    engine_notify_started(self->model.engine, message, SIDE_SEND, time);
    if (protocol_is_ordered(message) && must_hold_send(self, message)) {
        message_queue_push(&get_buffer(self, message)->held_sends, message);
        pair_table_get(&self->pairs, message)->held_count++;
    } else {
        release_send(self, message, time);
    }
}

static void post_send(Model *model, Message *message)
{
    ProtocolModel *self = (ProtocolModel *)model;
    message->sequence_number = allocate_sequence_number(self);
    message->waits_for_receive = message->bytes >= self->parameters->eager_threshold;
    if (self->parameters->sharing != SHARING_HOPS && !is_local(message))
        message->model_flags = FLAG_ORDERED;
    if (G_UNLIKELY(self->processors != nullptr) && !is_local(message))
        occupy_processor(self, message, SIDE_SEND, message->posted[SIDE_SEND]);
    else
        submit_send(self, message, message->posted[SIDE_SEND]);
}

static void post_receive(Model *model, Message *message)
{
    ProtocolModel *self = (ProtocolModel *)model;
    const Time *posted = message->posted;
    engine_notify_started(self->model.engine, message, SIDE_RECEIVE, posted[SIDE_RECEIVE]);
    if (message->arrived != TIME_NEVER)
        complete_receive(self, message);
    else if (message->model_flags & FLAG_AWAITS_RECEIVE)
        start_message(self, message, MAX(posted[SIDE_SEND], posted[SIDE_RECEIVE]));
}

/* The end time is known now, but a task that ran ahead of the model would accumulate eager
 * messages. */
static void post_computation(Model *model, guint32 task, Time now, Time duration)
{
    ProtocolModel *self = (ProtocolModel *)model;
    Time *free_time = self->processors != nullptr ? get_processor(self, task, false) : &now;
    *free_time = engine_add_computation(self->model.engine, task, MAX(now, *free_time), duration);
    event_queue_push(self->queue, *free_time, allocate_sequence_number(self) + EVENT_COMPUTED,
                     GUINT_TO_POINTER(task));
}

/* Events */

[[gnu::noinline]] static void finish_processor_work(ProtocolModel *self, Message *message,
                                                    EventKind kind)
{
    if (kind == EVENT_SENT) {
        submit_send(self, message, self->now);
        return;
    }
    message->model_flags |= FLAG_RECEIVED;
    engine_notify_completed(self->model.engine, message, SIDE_RECEIVE, self->now);
}

static void dispatch_events(ProtocolModel *self)
{
    const QueuedEvent *events;
    gsize count = event_queue_pop(self->queue, &self->now, &events);
    for (gsize i = 0; i < count; i++) {
        if (i + PREFETCH_DISTANCE < count)
            __builtin_prefetch(events[i + PREFETCH_DISTANCE].item);
        EventKind kind = events[i].sequence_number % EVENT_KIND_COUNT;
        if (kind == EVENT_COMPUTED)
            engine_notify_computed(self->model.engine, GPOINTER_TO_UINT(events[i].item), self->now);
        else if (G_UNLIKELY(kind != EVENT_START))
            finish_processor_work(self, events[i].item, kind);
        else if (is_local(events[i].item))
            protocol_deliver(&self->model, events[i].item, self->now);
        else
            self->transport->start(self->transport, events[i].item, self->now);
    }
}

static bool advance_model(Model *model)
{
    ProtocolModel *self = (ProtocolModel *)model;
    Time event_time = event_queue_peek_time(self->queue);
    if (self->transport->advance(self->transport, self->now, event_time))
        return true;
    if (event_time != TIME_NEVER)
        dispatch_events(self);
    return event_time != TIME_NEVER;
}

/* Omits what overlapped the wait for the receive or for an earlier message, and what is still to
 * come. */
static void add_message_costs(const ProtocolModel *self, const Message *message,
                              Time costs[COST_COUNT])
{
    const Time *posted = message->posted;
    bool is_receive_late = !is_eager(message) && message->departed == posted[SIDE_RECEIVE] &&
                           posted[SIDE_RECEIVE] > posted[SIDE_SEND];
    bool is_delayed = message_has_queue_delay(message);
    bool includes_send = !is_receive_late && !is_delayed;
    costs[COST_OVERHEAD] = saturating_multiply(
        self->parameters->overhead, includes_send + !!(message->model_flags & FLAG_RECEIVED));
    if (includes_send)
        costs[COST_TRANSFER] = saturating_add(costs[COST_TRANSFER], get_copy_time(self, message));
    if (is_receive_late || !is_delayed)
        costs[COST_LATENCY] =
            saturating_add(costs[COST_LATENCY], get_handshake_time(self, message));
}

static void get_idle_costs(const Model *model, const Message *message, Time costs[COST_COUNT])
{
    const ProtocolModel *self = (const ProtocolModel *)model;
    costs[COST_OVERHEAD] = costs[COST_LATENCY] = costs[COST_TRANSFER] = 0;
    if (is_local(message))
        return;
    self->transport->get_idle_costs(self->transport, message, costs);
    if (self->processors != nullptr || self->parameters->handshake > 0)
        add_message_costs(self, message, costs);
}

static LinkStats *finish_model(Model *model)
{
    ProtocolModel *self = (ProtocolModel *)model;
    LinkStats *stats = self->transport->finish(self->transport);
    if (self->route_log != nullptr)
        stats->route_log = self->route_log;
    event_queue_free(self->queue);
    pair_table_clear(&self->pairs);
    g_free(self->buffers);
    g_free(self->processors);
    g_free(self);
    return stats;
}

static char *format_rendezvous_rule(const Model *model)
{
    return g_strdup_printf("is not smaller than eager=%" G_GINT64_FORMAT,
                           ((const ProtocolModel *)model)->parameters->eager_threshold);
}

Model *protocol_model_new(gconstpointer parameters, const Settings *settings)
{
    ProtocolModel *self = g_new(ProtocolModel, 1);
    *self = (ProtocolModel){
        .model =
            {
                .min_call_duration = settings->inter_event_delay,
                .send = post_send,
                .receive = post_receive,
                .compute = post_computation,
                .step = advance_model,
                .get_idle_costs = get_idle_costs,
                .finish = finish_model,
                .format_rendezvous_rule = format_rendezvous_rule,
            },
        .parameters = parameters,
        .queue = event_queue_new(),
        .buffers = g_new0(EagerBuffer, settings->task_count),
        .pairs = pair_table_make(),
    };
    if (self->parameters->overhead > 0 || self->parameters->copy_bandwidth > 0)
        self->processors = g_new0(Time, 2 * (gsize)settings->task_count);
    if ((settings->record_flags & RECORD_LINK_LOAD) && (settings->record_flags & RECORD_TIMELINE) &&
        !machine_has_fixed_routes(&self->parameters->machine))
        self->route_log = route_log_new(settings->task_count);
    self->transport = transport_new(parameters, settings, &self->model);
    return &self->model;
}
