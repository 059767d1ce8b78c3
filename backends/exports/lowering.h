/* Lowers a task's operations to the primitives of other simulators: collectives become their
 * point-to-point messages, and local operations of zero duration are omitted.
 *
 * An asynchronous collective is a PRIMITIVE_START of the task, followed by the primitives that the
 * task's progress context for that group executes, followed by a PRIMITIVE_FINISH. */
#pragma once

#include "sim/results/timeline.h"

typedef enum {
    PRIMITIVE_SEND,
    PRIMITIVE_RECEIVE,
    PRIMITIVE_COMPUTE,
    PRIMITIVE_WAIT,
    PRIMITIVE_START, /* a request, which completes at its PRIMITIVE_FINISH */
    PRIMITIVE_FINISH,
} PrimitiveKind;

typedef struct Primitive {
    PrimitiveKind kind;
    bool blocking;
    guint64 number;     /* in its task, from 1; 0 for PRIMITIVE_WAIT and PRIMITIVE_FINISH */
    const Group *group; /* of the asynchronous collective that it belongs to, or null */
    union {
        struct {
            guint32 peer;
            guint32 tag; /* one for each (tag, size), since other simulators match without sizes */
            gint64 bytes;
        };
        Time duration;
        struct {
            const struct Primitive *awaited; /* at least one; valid until the next call */
            guint awaited_count;
            bool awaits_all; /* nothing else is pending in its task or progress context */
        };
    };
} Primitive;

typedef struct Lowering Lowering;

Lowering *lowering_new(const Run *run);
void lowering_free(Lowering *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lowering, lowering_free)

void lowering_start_task(Lowering *self, guint32 task);
bool lowering_next(Lowering *self, Primitive *primitive);

/* For the messages that a writer adds: a Primitive.number and a tag that no primitive has. */
guint64 lowering_allocate_number(Lowering *self);
guint32 lowering_get_signal_tag(Lowering *self);

bool has_asynchronous_collectives(const Run *run);
