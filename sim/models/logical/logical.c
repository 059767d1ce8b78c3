#include "sim/models/logical/logical.h"

#include "base/usage_error.h"
#include "sim/machine/hierarchy.h"
#include "sim/models/logical/collective_timing.h"

typedef struct {
    Model model;
    const Hierarchy *hierarchy;
    Time tick;
    CollectiveTiming *collectives;
} LogicalModel;

static Time get_latency(const LogicalModel *self, const Message *message)
{
    return saturating_multiply(self->tick,
                               hierarchy_get_latency(self->hierarchy, message->tasks[SIDE_SEND],
                                                     message->tasks[SIDE_RECEIVE]));
}

[[gnu::flatten]] static void on_send(Model *model, Message *message)
{
    const LogicalModel *self = (LogicalModel *)model;
    Time now = message->posted[SIDE_SEND];
    message->departed = now;
    message->arrived = saturating_add(now, get_latency(self, message));
    engine_notify_started(model->engine, message, SIDE_SEND, now);
    if (message->posted[SIDE_RECEIVE] != TIME_NEVER)
        engine_notify_completed(model->engine, message, SIDE_RECEIVE, message->arrived);
    engine_notify_completed(model->engine, message, SIDE_SEND, now);
}

[[gnu::flatten]] static void on_receive(Model *model, Message *message)
{
    engine_notify_started(model->engine, message, SIDE_RECEIVE, message->posted[SIDE_RECEIVE]);
    if (message->posted[SIDE_SEND] != TIME_NEVER)
        engine_notify_completed(model->engine, message, SIDE_RECEIVE, message->arrived);
}

static void compute(Model *model, guint32 task, Time now, Time duration)
{
    engine_notify_computed(model->engine, task,
                           engine_add_computation(model->engine, task, now, duration));
}

static bool step(Model *)
{
    return false;
}

static void get_idle_costs(const Model *model, const Message *message, Time costs[COST_COUNT])
{
    costs[COST_LATENCY] = get_latency((const LogicalModel *)model, message);
}

static void enter_collective(Model *model, const OpDescriptor *descriptor, gint64 instance,
                             guint32 task, Time now)
{
    collective_timing_enter(((LogicalModel *)model)->collectives, model->engine, descriptor,
                            instance, task, now);
}

static void list_blocked_collectives(const Model *model, GArray *blocked)
{
    collective_timing_list_blocked(((const LogicalModel *)model)->collectives, model->engine,
                                   blocked);
}

static LinkStats *finish(Model *model)
{
    collective_timing_free(((LogicalModel *)model)->collectives);
    g_free(model);
    return nullptr;
}

static Model *create_model(gconstpointer, const Settings *settings)
{
    LogicalModel *self = g_new(LogicalModel, 1);
    *self = (LogicalModel){
        .model =
            {
                .min_call_duration = settings->tick,
                .allows_preemption = true,
                .send = on_send,
                .receive = on_receive,
                .compute = compute,
                .step = step,
                .get_idle_costs = get_idle_costs,
                .finish = finish,
                .enter_collective = enter_collective,
                .list_blocked_collectives = list_blocked_collectives,
            },
        .hierarchy = settings->hierarchy,
        .tick = settings->tick,
        .collectives = collective_timing_new(settings),
    };
    return &self->model;
}

static const char *get_name(guint name_index)
{
    return name_index == 0 ? "logical" : nullptr;
}

static bool parse_parameters(guint, const char *text, guint32, const NodeLayout *, gpointer *,
                             GError **error)
{
    return *text == '\0' ||
           set_usage_error(error, "logical has no keys; loggops and the topologies do");
}

/* Only exports decompose collectives here. They get the algorithms for a typical network. */
static LinearCosts get_linear_costs(gconstpointer)
{
    return (LinearCosts){.latency = TIME_US, .overhead = TIME_US, .byte_time = TIME_NS};
}

const ModelType logical_model_type = {.get_name = get_name,
                                      .parse = parse_parameters,
                                      .get_linear_costs = get_linear_costs,
                                      .create = create_model};
