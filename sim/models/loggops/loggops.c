/* Operations and arrivals are dispatched by (time, sequence number). An event whose clocks are busy
 * is rescheduled for the time at which they are free, with the same sequence number.
 *
 * All arrivals at one processor need the same clocks, so they are dispatched in send order. Only
 * the first is in the event queue; the others wait in a FIFO list.
 *
 * A task has a second processor for the messages of its asynchronous collectives, which thus
 * progress while it computes. The two processors share the task's interfaces. */
#include "sim/models/loggops/loggops.h"

#include "base/containers/aligned_memory.h"
#include "base/containers/event_queue.h"
#include "sim/models/message_queue.h"

/* Message.model_flags: a receive completes when both have happened. */
static constexpr int RECEIVE_STARTED = 1 << 0;
static constexpr int MESSAGE_HANDLED = 1 << 1;

/* The low bits of a sequence number. They determine the type of the event's item. */
typedef enum {
    EVENT_ARRIVAL,     /* Processor */
    EVENT_COMPUTATION, /* Host */
    EVENT_SEND,        /* Message */
    EVENT_RECEIVE,     /* Message */
    EVENT_KIND_COUNT,
} EventKind;

/* A processor's further arrivals are packed in its backlog. */
static constexpr guint32 MAX_UNPACKED_ARRIVALS = 1024;

typedef struct {
    Time cpu; /* when it is next free */
    MessageQueue arrivals;
    Backlog *backlog;      /* the arrivals after those in `arrivals`, which is then not empty */
    guint32 arrival_count; /* in `arrivals` */
    guint32 task;          /* set by the first arrival */
} Processor;

typedef struct {
    Processor processor;
    Time tx, rx; /* when each interface is next free */
} Host;

/* The costs of a message of `bytes`, of which b follow the first. */
typedef struct {
    gint64 bytes;
    Time byte_times[2];  /* by Side: bO, and b max(O, G), which is the transfer time */
    Time interface_time; /* g + bG */
} SizeCosts;

typedef struct {
    Model model;
    LoggopsParameters parameters;
    SizeCosts last_costs; /* consecutive events mostly have the same size */
    Host *hosts;
    Processor *background_processors; /* by task */
    Time *durations;                  /* by task: of the computation in the event queue */
    guint64 last_sequence_number;

    EventQueue *queue;
    Time now;
    const QueuedEvent *next, *end; /* the undispatched events of time `now` */
    /* Arrivals that become due at time `now` because their predecessor took no time. They are
     * merged with `next` by sequence number, which is therefore their key in this queue. */
    EventQueue *immediate_events;
    gsize immediate_event_count;
} LoggopsModel;

static guint64 allocate_sequence_number(LoggopsModel *self, EventKind kind)
{
    return (self->last_sequence_number += EVENT_KIND_COUNT) + kind;
}

static Processor *get_task_processor(const LoggopsModel *self, guint32 task, bool is_background)
{
    return is_background ? &self->background_processors[task] : &self->hosts[task].processor;
}

static Processor *get_processor(const LoggopsModel *self, const Message *message, Side side)
{
    return get_task_processor(self, message->tasks[side], message->is_background);
}

static Host *get_host(const LoggopsModel *self, const Message *message, Side side)
{
    return &self->hosts[message->tasks[side]];
}

/* LogGOPS does not define an empty message, so it counts as one byte. */
static gint64 get_effective_size(gint64 bytes)
{
    return MAX(bytes, 1);
}

/* Rounds to the nearest picosecond. */
static inline Time get_byte_cost(Time per_byte, gint64 fraction_per_byte, gint64 byte_count)
{
    Time cost = saturating_multiply(per_byte, byte_count);
    if (G_LIKELY(fraction_per_byte == 0))
        return cost;
    TimeSum fraction = (TimeSum)fraction_per_byte * byte_count + TIME_FRACTION_SCALE / 2;
    return saturating_add(cost, (Time)(fraction / TIME_FRACTION_SCALE));
}

[[gnu::noinline]] static void compute_size_costs(LoggopsModel *self, gint64 bytes)
{
    const LoggopsParameters *parameters = &self->parameters;
    gint64 byte_count = get_effective_size(bytes) - 1;
    Time overhead = get_byte_cost(parameters->overhead_per_byte,
                                  parameters->overhead_per_byte_fraction, byte_count);
    Time gap =
        get_byte_cost(parameters->gap_per_byte, parameters->gap_per_byte_fraction, byte_count);
    self->last_costs = (SizeCosts){
        .bytes = bytes,
        .byte_times = {[SIDE_SEND] = overhead, [SIDE_RECEIVE] = MAX(overhead, gap)},
        .interface_time = saturating_add(parameters->gap, gap),
    };
}

static inline const SizeCosts *get_size_costs(LoggopsModel *self, const Message *message)
{
    if (G_UNLIKELY(message->bytes != self->last_costs.bytes))
        compute_size_costs(self, message->bytes);
    return &self->last_costs;
}

static Time get_due_time(const LoggopsModel *self, const Message *message)
{
    return saturating_add(message->departed, self->parameters.latency);
}

static bool is_eager(const LoggopsModel *self, gint64 bytes)
{
    return get_effective_size(bytes) <= self->parameters.max_eager_bytes;
}

/* For the per-message overhead, plus the side's per-byte time. */
static void occupy_processor(LoggopsModel *self, Processor *processor, const Message *message,
                             Side side, const SizeCosts *costs)
{
    Time duration = saturating_add(self->parameters.overhead, costs->byte_times[side]);
    processor->cpu = saturating_add(self->now, duration);
    engine_add_overhead(self->model.engine, message, side, duration, costs->byte_times[side]);
}

/* Scheduling operations */

static Time get_send_ready_time(const LoggopsModel *self, const Message *message)
{
    return MAX(get_processor(self, message, SIDE_SEND)->cpu,
               get_host(self, message, SIDE_SEND)->tx);
}

[[gnu::flatten]] static void schedule_send(Model *model, Message *message)
{
    LoggopsModel *self = (LoggopsModel *)model;
    Time ready_time = get_send_ready_time(self, message);
    event_queue_push(self->queue, MAX(message->posted[SIDE_SEND], ready_time),
                     allocate_sequence_number(self, EVENT_SEND), message);
}

/* Whether the receive would be dispatched before its message's arrival. False if that is unknown,
 * because the send may be in the backlog. */
static bool precedes_arrival(const LoggopsModel *self, const Processor *processor,
                             const Message *message)
{
    return !processor->backlog && message->posted[SIDE_RECEIVE] <= processor->cpu &&
           (message->departed == TIME_NEVER || get_due_time(self, message) > processor->cpu);
}

[[gnu::flatten]] static void schedule_receive(Model *model, Message *message)
{
    LoggopsModel *self = (LoggopsModel *)model;
    const Processor *processor = get_processor(self, message, SIDE_RECEIVE);
    if (message_is_blocking(message, SIDE_RECEIVE) && precedes_arrival(self, processor, message)) {
        /* Its event would unblock no task and advance no clock, so it is omitted. */
        message->model_flags = RECEIVE_STARTED;
        engine_notify_started(self->model.engine, message, SIDE_RECEIVE, processor->cpu);
        return;
    }
    event_queue_push(self->queue, MAX(message->posted[SIDE_RECEIVE], processor->cpu),
                     allocate_sequence_number(self, EVENT_RECEIVE), message);
}

static void schedule_computation(Model *model, guint32 task, Time now, Time duration)
{
    LoggopsModel *self = (LoggopsModel *)model;
    Host *host = &self->hosts[task];
    self->durations[task] = duration;
    event_queue_push(self->queue, MAX(now, host->processor.cpu),
                     allocate_sequence_number(self, EVENT_COMPUTATION), host);
}

/* Arrivals */

static Time get_arrival_ready_time(const LoggopsModel *self, const Processor *processor)
{
    return MAX(processor->cpu, self->hosts[processor->task].rx);
}

static void schedule_first_arrival(LoggopsModel *self, Processor *processor)
{
    const Message *first = message_queue_peek(&processor->arrivals);
    Time due_time = get_due_time(self, first), ready_time = get_arrival_ready_time(self, processor);
    Time time = MAX(due_time, ready_time);
    if (time > self->now) {
        event_queue_push(self->queue, time, first->sequence_number, processor);
    } else {
        event_queue_push(self->immediate_events, (Time)first->sequence_number,
                         first->sequence_number, processor);
        self->immediate_event_count++;
    }
}

static bool defers_matching(const Model *model, guint32 receiver, gint64 bytes, bool is_background)
{
    const LoggopsModel *self = (const LoggopsModel *)model;
    const Processor *processor = get_task_processor(self, receiver, is_background);
    return (processor->backlog || processor->arrival_count >= MAX_UNPACKED_ARRIVALS) &&
           is_eager(self, bytes);
}

static void append_arrival(Processor *processor, Message *message)
{
    message_queue_push(&processor->arrivals, message);
    processor->arrival_count++;
}

/* Stops below MAX_UNPACKED_ARRIVALS, so that a queue that stays short is no longer packed. */
[[gnu::noinline]] static void unpack_arrivals(LoggopsModel *self, Processor *processor)
{
    while (processor->backlog && processor->arrival_count < MAX_UNPACKED_ARRIVALS / 2)
        append_arrival(processor, engine_pop_backlog(self->model.engine, &processor->backlog));
}

static void enqueue_arrival(LoggopsModel *self, Message *message)
{
    Processor *processor = get_processor(self, message, SIDE_RECEIVE);
    bool is_first = processor->arrival_count == 0;
    processor->task = message->tasks[SIDE_RECEIVE];
    message->sequence_number = allocate_sequence_number(self, EVENT_ARRIVAL);
    if (G_UNLIKELY(processor->backlog || message->is_deferred)) {
        engine_push_backlog(self->model.engine, &processor->backlog, message);
        unpack_arrivals(self, processor);
    } else {
        append_arrival(processor, message);
    }
    if (is_first)
        schedule_first_arrival(self, processor);
}

static Message *dequeue_arrival(LoggopsModel *self, Processor *processor)
{
    Message *message = message_queue_pop(&processor->arrivals);
    processor->arrival_count--;
    if (G_UNLIKELY(processor->backlog))
        unpack_arrivals(self, processor);
    return message;
}

/* Events */

[[gnu::noinline]] static void complete_rendezvous_send(LoggopsModel *self, Message *message)
{
    Processor *processor = get_processor(self, message, SIDE_SEND);
    Host *host = get_host(self, message, SIDE_SEND);
    processor->cpu = MAX(processor->cpu, self->now);
    host->tx = MAX(host->tx, self->now);
    engine_notify_completed(self->model.engine, message, SIDE_SEND, processor->cpu);
}

/* Records that the receive has started or the message has been handled. Tasks are unblocked in
 * ascending order, which determines the sequence numbers of their next operations. */
static void advance_receive(LoggopsModel *self, const Processor *processor, Message *message,
                            guint8 flag)
{
    message->model_flags |= flag;
    bool is_complete = message->model_flags == (RECEIVE_STARTED | MESSAGE_HANDLED);
    bool is_rendezvous = is_complete && !is_eager(self, message->bytes);
    bool is_sender_first =
        is_rendezvous && message->tasks[SIDE_SEND] < message->tasks[SIDE_RECEIVE];
    Time completion_time = MAX(self->now, processor->cpu);
    if (is_sender_first)
        complete_rendezvous_send(self, message);
    if (flag == RECEIVE_STARTED)
        engine_notify_started(self->model.engine, message, SIDE_RECEIVE, completion_time);
    if (is_complete)
        engine_notify_completed(self->model.engine, message, SIDE_RECEIVE, completion_time);
    if (is_rendezvous && !is_sender_first)
        complete_rendezvous_send(self, message);
}

static void dispatch_arrival(LoggopsModel *self, Processor *processor)
{
    Message *message = dequeue_arrival(self, processor);
    const SizeCosts *costs = get_size_costs(self, message);
    message->arrived = saturating_add(self->now, costs->byte_times[SIDE_RECEIVE]);
    self->hosts[processor->task].rx = saturating_add(self->now, costs->interface_time);
    occupy_processor(self, processor, message, SIDE_RECEIVE, costs);
    if (processor->arrival_count > 0)
        schedule_first_arrival(self, processor);
    bool is_unexpected =
        message->posted[SIDE_RECEIVE] == TIME_NEVER && is_eager(self, message->bytes);
    advance_receive(self, processor, message, MESSAGE_HANDLED);
    if (is_unexpected)
        engine_notify_unexpected(self->model.engine, message);
}

static void dispatch_send(LoggopsModel *self, Message *message)
{
    message->departed = saturating_add(self->now, self->parameters.overhead);
    Processor *processor = get_processor(self, message, SIDE_SEND);
    const SizeCosts *costs = get_size_costs(self, message);
    get_host(self, message, SIDE_SEND)->tx = saturating_add(self->now, costs->interface_time);
    occupy_processor(self, processor, message, SIDE_SEND, costs);
    Time end = processor->cpu;
    engine_notify_started(self->model.engine, message, SIDE_SEND, end);
    if (is_eager(self, message->bytes))
        engine_notify_completed(self->model.engine, message, SIDE_SEND, end);
    enqueue_arrival(self, message);
}

[[gnu::noinline]] static void dispatch_computation(LoggopsModel *self, Host *host)
{
    guint32 task = (guint32)(host - self->hosts);
    host->processor.cpu =
        engine_add_computation(self->model.engine, task, self->now, self->durations[task]);
    engine_notify_computed(self->model.engine, task, host->processor.cpu);
}

/* Reschedules the event if the clocks that it needs are busy until `ready_time`. */
static bool is_ready(LoggopsModel *self, const QueuedEvent *event, Time ready_time)
{
    if (ready_time > self->now)
        event_queue_push(self->queue, ready_time, event->sequence_number, event->item);
    return ready_time <= self->now;
}

static void pop_next_timestamp(LoggopsModel *self)
{
    gsize count = event_queue_pop(self->queue, &self->now, &self->next);
    self->end = count > 0 ? self->next + count : self->next;
}

[[gnu::noinline]] static const QueuedEvent *merge_next_event(LoggopsModel *self)
{
    if (self->next == self->end && event_queue_peek_time(self->queue) == self->now)
        pop_next_timestamp(self);
    if (self->next < self->end &&
        (Time)self->next->sequence_number < event_queue_peek_time(self->immediate_events))
        return self->next++;
    Time sequence_number;
    const QueuedEvent *event;
    self->immediate_event_count -=
        event_queue_pop(self->immediate_events, &sequence_number, &event);
    return event;
}

static const QueuedEvent *get_next_event(LoggopsModel *self)
{
    if (G_UNLIKELY(self->immediate_event_count > 0))
        return merge_next_event(self);
    if (self->next == self->end)
        pop_next_timestamp(self);
    return self->next == self->end ? nullptr : self->next++;
}

[[gnu::flatten]] static bool dispatch_next_event(Model *model)
{
    LoggopsModel *self = (LoggopsModel *)model;
    const QueuedEvent *event = get_next_event(self);
    if (!event)
        return false;
    switch (event->sequence_number % EVENT_KIND_COUNT) {
    case EVENT_ARRIVAL:
        if (is_ready(self, event, get_arrival_ready_time(self, event->item)))
            dispatch_arrival(self, event->item);
        break;
    case EVENT_COMPUTATION:
        if (is_ready(self, event, ((const Host *)event->item)->processor.cpu))
            dispatch_computation(self, event->item);
        break;
    case EVENT_SEND:
        if (is_ready(self, event, get_send_ready_time(self, event->item)))
            dispatch_send(self, event->item);
        break;
    default:
        advance_receive(self, get_processor(self, event->item, SIDE_RECEIVE), event->item,
                        RECEIVE_STARTED);
        break;
    }
    return true;
}

static void get_idle_costs(const Model *model, const Message *message, Time costs[COST_COUNT])
{
    LoggopsModel *self = (LoggopsModel *)model;
    costs[COST_OVERHEAD] = saturating_multiply(self->parameters.overhead, 2);
    costs[COST_LATENCY] = self->parameters.latency;
    costs[COST_TRANSFER] = get_size_costs(self, message)->byte_times[SIDE_RECEIVE];
}

static LinkStats *finish_model(Model *model)
{
    LoggopsModel *self = (LoggopsModel *)model;
    event_queue_free(self->queue);
    event_queue_free(self->immediate_events);
    g_aligned_free(self->hosts);
    g_free(self->background_processors);
    g_free(self->durations);
    g_free(self);
    return nullptr;
}

static char *format_rendezvous_rule(const Model *model)
{
    return g_strdup_printf("is larger than S=%" G_GINT64_FORMAT,
                           ((const LoggopsModel *)model)->parameters.max_eager_bytes);
}

Model *loggops_model_new(gconstpointer parameters, const Settings *settings)
{
    LoggopsModel *self = g_new(LoggopsModel, 1);
    *self = (LoggopsModel){
        .model =
            {
                .min_call_duration = settings->inter_event_delay,
                .has_gap = true,
                .gap = ((const LoggopsParameters *)parameters)->gap,
                .send = schedule_send,
                .receive = schedule_receive,
                .compute = schedule_computation,
                .step = dispatch_next_event,
                .get_idle_costs = get_idle_costs,
                .finish = finish_model,
                .format_rendezvous_rule = format_rendezvous_rule,
                .defers_matching = defers_matching,
            },
        .parameters = *(const LoggopsParameters *)parameters,
        .last_costs.bytes = -1,
        .hosts = aligned_memory_alloc0(settings->task_count, sizeof(Host)),
        .background_processors = g_new0(Processor, settings->task_count),
        .durations = g_new(Time, settings->task_count),
        .queue = event_queue_new(),
        .immediate_events = event_queue_new(),
    };
    return &self->model;
}
