/* The interface between the engine and a network model.
 *
 * The engine executes each task's instructions, matches sends with receives and records the
 * results. It passes each send, receive and computation to the model, and blocks the task until the
 * model calls engine_notify_started() or engine_notify_computed(). A blocking operation also waits
 * for engine_notify_completed(), which comes second. The model may make these calls immediately, or
 * later from step(). Tasks resume after the model returns, in the order in which they became
 * runnable. */
#pragma once

#include "sim/analysis/critical_path.h"

typedef struct Engine Engine;

typedef enum {
    SIDE_SEND,
    SIDE_RECEIVE,
} Side;

/* Created when its first side is posted, and freed when the model has completed both sides. */
typedef struct Message {
    guint32 tasks[2]; /* by Side */
    gint64 bytes;
    Time posted[2]; /* by Side; TIME_NEVER until then */
    /* TIME_NEVER at first. The model sets both before it completes the receive. */
    Time departed, arrived;
    /* Only the model sets these four. `model_flags` is 0 at first, and the others are undefined. */
    struct Message *next_queued; /* see MessageQueue */
    guint64 sequence_number;
    guint8 model_flags;
    bool waits_for_receive; /* it departs only once matched; see engine_record_queue_delay() */
    bool is_deferred;       /* see Model.defers_matching() */
    /* It is part of an asynchronous collective, so its sides are posted while the tasks go on. */
    bool is_background;
} Message;

/* A FIFO queue of messages in a compressed form, whose memory use is independent of its length. */
typedef struct Backlog Backlog;

/* A task's wait for a collective that the model times itself. */
typedef struct {
    const Site *site;
    guint32 task;
    /* Only the engine uses these. */
    guint8 request_set;
    Time *completion; /* in the timeline, or null */
} CollectiveRequest;

/* A request that never completes, because `pending_task` never enters its collective. */
typedef struct {
    CollectiveRequest request;
    guint32 pending_task;
} BlockedCollective;

typedef struct Model Model;
struct Model {
    Engine *engine;         /* set by the engine before any callback */
    Time min_call_duration; /* of a communication operation */
    /* Times do not depend on the order in which tasks run, so the engine may switch to another task
     * at the end of a time slice. */
    bool allows_preemption;
    /* An interface handles one message in every `gap` plus transfer time. Such a model has no
     * links, and sets Message.departed or `arrived` before it calls engine_add_overhead(). */
    bool has_gap;
    Time gap;

    /* The side's `posted` time is the task's clock. */
    void (*send)(Model *model, Message *message);
    void (*receive)(Model *model, Message *message);
    /* `duration` is positive. The model passes it to engine_add_computation(). */
    void (*compute)(Model *model, guint32 task, Time now, Time duration);
    /* Handles the model's next event, or returns false if there is none. */
    bool (*step)(Model *model);
    /* Sets the overhead, latency and transfer time of the message on an idle network. With a gap,
     * the overhead is that of both sides, in equal parts. Without one, it is only what lies on the
     * path to the completion that the model is reporting. */
    void (*get_idle_costs)(const Model *model, const Message *message, Time costs[COST_COUNT]);
    /* Frees the model. Returns its link statistics, or null if it has none. */
    LinkStats *(*finish)(Model *model);

    /* Null if no send waits for its receive. Returns a new string that completes "a send waits for
     * its receiver when the message ...", such as "is larger than S=65535". */
    char *(*format_rendezvous_rule)(const Model *model);

    /* May be null. Once the run has had many messages at a time, this is called before each send
     * is matched. If it returns true, only engine_pop_backlog() matches the send, so the model must
     * complete it and pass it to engine_push_backlog(). Until that pop, it must also defer the
     * sender's later sends of this size to `receiver`. */
    bool (*defers_matching)(const Model *model, guint32 receiver, gint64 bytes, bool is_background);

    /* If these two are null, the engine decomposes collectives into messages. */
    /* The task enters the group's collective number `instance`. */
    void (*enter_collective)(Model *model, const OpDescriptor *descriptor, gint64 instance,
                             guint32 task, Time now);
    /* Appends a BlockedCollective for each incomplete request. */
    void (*list_blocked_collectives)(const Model *model, GArray *blocked);
};

/* One side of a message has started, and occupies the task that posted it until `until`. */
void engine_notify_started(Engine *engine, const Message *message, Side side, Time until);
/* The task's computation ends at `time`. */
void engine_notify_computed(Engine *engine, guint32 task, Time time);
/* One side of a message is complete. A task that waits for it resumes no earlier than `time`. */
void engine_notify_completed(Engine *engine, Message *message, Side side, Time time);
/* The message is unexpected: `arrived` is set, its send is complete and its receive is not posted.
 * The engine may move any such message, so the model must hold no pointer to one. Model.receive()
 * gets it with the same times and `model_flags`. Completing the send last implies this call. */
void engine_notify_unexpected(Engine *engine, Message *message);
/* `message` could not proceed until `predecessor`, from the same sender, arrived. Call it before
 * completing `predecessor`, and with `message->waits_for_receive` set. */
void engine_record_queue_delay(Engine *engine, Message *message, const Message *predecessor);
/* `link` delayed the message by a further `duration`. Call it before completing either side at or
 * after the arrival. If a message's delays exceed the Cost that they are part of, they are scaled
 * down in proportion. It does nothing without RECORD_ANALYSIS, or unless `duration` is positive. */
void engine_add_link_delay(Engine *engine, Message *message, guint32 link, DelayCause cause,
                           Time duration);
/* Fails the run with the error `reason`, located at the message's send, unless it has failed
 * already. The send must be posted. The engine stops once the model returns. */
void engine_reject_message(Engine *engine, const Message *message, const char *reason);
/* For Model.get_idle_costs(): whether engine_record_queue_delay() was called for the message. */
bool message_has_queue_delay(const Message *message);
/* Whether the task that posted this side is blocked until it completes. */
bool message_is_blocking(const Message *message, Side side);
/* The processor at one side of the message spends `duration` on it, of which `transfer` is
 * per-byte time. */
void engine_add_overhead(Engine *engine, const Message *message, Side side, Time duration,
                         Time transfer);
/* The task computes from `start`. Returns the end time, including noise. */
Time engine_add_computation(Engine *engine, guint32 task, Time start, Time duration);

/* For Model.defers_matching(). `*backlog` is null while it is empty. The engine frees it. */

/* Appends a message, whose receiver must be that of the others. A deferred message is freed. */
void engine_push_backlog(Engine *engine, Backlog **backlog, Message *message);
/* Removes the oldest message. If it was deferred, it is matched now, and its `model_flags` are
 * combined with those of its receive. */
Message *engine_pop_backlog(Engine *engine, Backlog **backlog);

/* For Model.enter_collective(). */

/* Makes the task's current collective depend on a new request. */
CollectiveRequest engine_add_collective_request(Engine *engine, guint32 task);
/* `predecessor` is the entry that determined `time`. */
void engine_complete_collective_request(Engine *engine, const CollectiveRequest *request,
                                        const PathPredecessor *predecessor, Time time);
/* Sets `predecessor` to the task's current post, if the run records its critical path. */
void engine_get_path_predecessor(const Engine *engine, guint32 task, PathPredecessor *predecessor);
/* The number of the group's collectives that `task` has entered. */
gint64 engine_count_entered_collectives(const Engine *engine, const Group *group, guint32 task);
