/* SEND and RECEIVE. */
#include "sim/expand/expander.h"

static gint64 eval_non_negative(Eval *eval, const Expr *expr, const char *noun)
{
    gint64 value = eval_int(eval, expr);
    if (G_LIKELY(value >= 0))
        return value;
    eval_fail(eval, expr_get_span(expr),
              "a message's %s cannot be negative, and this is %" G_GINT64_FORMAT, noun, value);
    return 0;
}

Payload expand_payload(Expander *expander, const MessageSpec *spec)
{
    Payload payload = {.count = eval_int(expander->eval, spec->count)};
    if (payload.count > 0) {
        payload.bytes = eval_non_negative(expander->eval, spec->bytes, "size");
        payload.tag = eval_non_negative(expander->eval, spec->tag, "tag");
    }
    return payload;
}

static guint32 intern_message(Expander *expander, const Stmt *stmt, OpKind kind, gint64 bytes,
                              gint64 tag)
{
    OpDescriptor descriptor = expander_make_descriptor(expander, stmt, kind);
    descriptor.bytes = bytes;
    descriptor.tag = tag;
    return intern_descriptor(expander->intern_table, &descriptor);
}

/* Many tasks that have the same peers store them as absolute numbers. */
static bool has_relative_peers(const Stmt *stmt)
{
    return stmt->peers_depend || (stmt->tasks->kind == TASKS_ONE && stmt->peers->kind == TASKS_ONE);
}

/* The state of one execution of a SEND. */
typedef struct {
    Expander *expander;
    const Stmt *stmt;
    bool is_relative;
    bool is_uniform; /* the message is evaluated, and the same for all tasks */
    Payload payload;
    gint64 receive_tag;
    guint32 send_index, receive_index; /* of the descriptors, if `payload.count` is positive */
    /* The SendRun that is being collected. */
    guint32 first_sender, first_target, length, sender_step;
} SendState;

/* Emits the receives of the collected run, and defers its sends. */
static inline void flush_run(SendState *state)
{
    if (state->length == 0)
        return;
    Expander *expander = state->expander;
    gint64 count = state->payload.count;
    if (!state->stmt->unsuspecting)
        expander_emit(expander,
                      (OperationRun){state->receive_index, state->length, state->first_target, 1,
                                     state->first_sender, state->sender_step, count,
                                     state->is_relative, true});
    gint64 message_count =
        builder_scale_by_trip_count(&expander->builder, saturating_multiply(count, state->length));
    expander->bytes =
        saturating_add(expander->bytes, saturating_multiply(state->payload.bytes, message_count));

    if (G_UNLIKELY(expander->deferred_count == expander->deferred_capacity)) {
        expander->deferred_capacity = MAX(64, 2 * expander->deferred_capacity);
        expander->deferred = g_renew(SendRun, expander->deferred, expander->deferred_capacity);
    }
    expander->deferred[expander->deferred_count++] =
        (SendRun){state->first_sender,    state->first_target, state->length & G_MAXINT32,
                  state->sender_step & 1, state->send_index,   count};
    state->length = 0;
}

static void emit_deferred_sends(const SendState *state)
{
    Expander *expander = state->expander;
    for (gsize i = 0; i < expander->deferred_count && expander->eval->error == nullptr; i++) {
        const SendRun *run = &expander->deferred[i];
        expander_emit(expander,
                      (OperationRun){run->descriptor_index, run->length, run->first_sender,
                                     run->sender_step, run->first_target, 1, run->count,
                                     state->is_relative, true});
        if (run->length > 1 && run->sender_step == 0)
            expander_check(expander, state->stmt);
    }
    expander->deferred_count = 0;
}

[[gnu::flatten, gnu::noinline]] static void eval_message(SendState *state, guint32 sender,
                                                         guint32 target)
{
    Expander *expander = state->expander;
    const Stmt *stmt = state->stmt;
    expander_bind(expander, stmt->tasks, sender);
    expander_bind(expander, stmt->peers, target);
    Payload payload = expand_payload(expander, &stmt->message);
    bool has_receive_tag = stmt->receive_tag != nullptr && !stmt->unsuspecting && payload.count > 0;
    gint64 receive_tag =
        has_receive_tag ? eval_non_negative(expander->eval, stmt->receive_tag, "tag") : payload.tag;
    state->is_uniform = stmt->has_uniform_message;
    if (payload.count == state->payload.count && payload.bytes == state->payload.bytes &&
        payload.tag == state->payload.tag && receive_tag == state->receive_tag)
        return;
    flush_run(state);
    state->payload = payload;
    state->receive_tag = receive_tag;
    if (payload.count > 0)
        state->send_index = intern_message(expander, stmt, OP_SEND, payload.bytes, payload.tag);
    if (payload.count > 0 && !stmt->unsuspecting)
        state->receive_index =
            intern_message(expander, stmt, OP_RECEIVE, payload.bytes, receive_tag);
}

static inline void add_message(SendState *state, guint32 sender, guint32 target)
{
    if (state->payload.count <= 0)
        return;
    if (state->length == 1 && sender - state->first_sender <= 1)
        state->sender_step = sender - state->first_sender;
    if (target != state->first_target + state->length ||
        sender != state->first_sender + state->sender_step * state->length) {
        flush_run(state);
        state->first_sender = sender;
        state->first_target = target;
    }
    state->length++;
}

/* Evaluates the messages of a sender with any number of targets. Returns false on failure. */
static bool add_sender(SendState *state, FanOut *fan_out, guint32 index)
{
    Expander *expander = state->expander;
    const Stmt *stmt = state->stmt;
    if (!expander_check_fan_out(expander, fan_out, index))
        return false;
    guint32 sender = expander->executing_tasks.ids[index];
    const TaskList *targets = &expander->peers;
    expander_bind(expander, stmt->tasks, sender);
    expander_eval_tasks(expander, stmt, stmt->peers, sender, &expander->peers);
    fan_out->peer_count += targets->count;
    for (guint32 k = 0; k < targets->count; k++) {
        if (!state->is_uniform &&
            (k == 0 || stmt->message_uses_peer || stmt->receive_tag != nullptr))
            eval_message(state, sender, targets->ids[k]);
        add_message(state, sender, targets->ids[k]);
    }
    if (targets->count <= 1)
        return true;
    flush_run(state);
    return expander_check(expander, stmt);
}

/* The same for `count` senders whose target is one expression. Returns false, and adds nothing,
 * unless that can be evaluated for all of them. */
[[gnu::flatten, gnu::noinline]] static bool add_sender_batch(SendState *state,
                                                             const guint32 *senders, guint32 count)
{
    Expander *expander = state->expander;
    const Stmt *stmt = state->stmt;
    gint64 targets[EVAL_BATCH_SIZE];
    if (expander->eval->error != nullptr ||
        !eval_int_batch(expander->eval, stmt->peers->expr, stmt->tasks->variable, senders, count,
                        targets))
        return false;
    guint64 task_count = expander->eval->num_tasks;
    for (guint32 i = 0; i < count; i++) {
        if ((guint64)targets[i] >= task_count) {
            expander->statement_flags[stmt->id] |= STATEMENT_MATCHED_NO_TASK;
            continue;
        }
        if (!state->is_uniform)
            eval_message(state, senders[i], (guint32)targets[i]);
        add_message(state, senders[i], (guint32)targets[i]);
    }
    return true;
}

/* Within one statement a task has all its receives before its sends. */
[[gnu::flatten]] void expand_send(Expander *expander, const Stmt *stmt)
{
    const TaskList *senders = &expander->executing_tasks;
    expander_eval_tasks(expander, stmt, stmt->tasks, NO_TASK, &expander->executing_tasks);
    FanOut fan_out = {stmt, stmt->tasks, stmt->peers, stmt->unsuspecting ? 1 : 2,
                      .has_count_per_peer = stmt->message_uses_peer};
    SendState state = {expander, stmt, .is_relative = has_relative_peers(stmt)};
    bool may_batch = stmt->peers->kind == TASKS_ONE;
    for (guint32 i = 0, count; i < senders->count; i += count) {
        count = MIN(senders->count - i, EVAL_BATCH_SIZE);
        may_batch = may_batch && count > 1 && add_sender_batch(&state, senders->ids + i, count);
        if (may_batch)
            continue;
        count = 1;
        if (!add_sender(&state, &fan_out, i))
            break;
    }
    flush_run(&state);
    emit_deferred_sends(&state);
}

/* Either side may be described in terms of the other. Both orders give a task its receives by
 * sender. */
void expand_receive(Expander *expander, const Stmt *stmt)
{
    bool senders_first = stmt->senders_first || stmt->tasks->kind == TASKS_ALL_OTHER;
    const TaskDescription *outer = senders_first ? stmt->peers : stmt->tasks;
    const TaskDescription *inner = senders_first ? stmt->tasks : stmt->peers;
    OperationRun run = {.length = 1, .is_relative = has_relative_peers(stmt), .is_peer_task = true};
    bool is_uniform = false;
    FanOut fan_out = {stmt, outer, inner, .operations_per_message = 1, .has_count_per_peer = true};

    expander_eval_tasks(expander, stmt, outer, NO_TASK, &expander->executing_tasks);
    for (guint32 i = 0; i < expander->executing_tasks.count && expander_check(expander, stmt);
         i++) {
        if (!expander_check_fan_out(expander, &fan_out, i))
            return;
        guint32 first = expander->executing_tasks.ids[i];
        expander_bind(expander, outer, first);
        expander_eval_tasks(expander, stmt, inner, first, &expander->peers);
        fan_out.peer_count += expander->peers.count;
        for (guint32 k = 0; k < expander->peers.count; k++) {
            guint32 second = expander->peers.ids[k];
            expander_bind(expander, inner, second);
            if (!is_uniform) {
                Payload payload = expand_payload(expander, &stmt->message);
                run.count = payload.count;
                if (run.count > 0)
                    run.descriptor_index =
                        intern_message(expander, stmt, OP_RECEIVE, payload.bytes, payload.tag);
                is_uniform = stmt->has_uniform_message;
            }
            run.task = senders_first ? second : first;
            run.peer = senders_first ? first : second;
            if (run.count > 0)
                expander_emit(expander, run);
        }
    }
}
