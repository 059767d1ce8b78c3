/* One member's sends, receives and waits in a collective, under a physical model. */
#pragma once

#include "sim/collectives/kinds.h"

typedef enum {
    STEP_SEND,
    STEP_RECEIVE,
    STEP_WAIT, /* for all requests of this collective */
} StepKind;

typedef struct {
    StepKind kind;
    bool blocking;
    guint32 peer; /* a task, not a rank */
    gint64 bytes;
} Step;

/* One member's position in the algorithm. It starts zeroed. */
typedef struct {
    guint32 round, index;
    guint8 phase, stage;
    bool has_requests; /* that no STEP_WAIT has covered yet */
    bool must_wait;    /* the next step is that STEP_WAIT */
} StepCursor;

/* Sets `step` to the next step of `task`, or returns false after the last. */
bool collective_next_step(const OpDescriptor *descriptor, guint32 task, StepCursor *cursor,
                          Step *step);
