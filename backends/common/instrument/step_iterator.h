/* One task's main thread as a tracer records it, in nondecreasing time:
 *
 *     PROGRAM_BEGIN, ENTER main, MPI_Init, MPI_Comm_rank, MPI_Comm_size, MPI_Comm_split...,
 *         statement > loop or region > LOCAL or CALL, with a FLUSH now and then,
 *     MPI_Comm_free..., MPI_Finalize, LEAVE main, FLUSH, PROGRAM_END
 *
 * The first and last lines and the flushes need FEATURE_STARTUP. They take no time, except that
 * MPI_Finalize lasts from the end of the task to the end of the run. A deadlocked task has no
 * MPI_Comm_free or MPI_Finalize. A statement in which the task does nothing is omitted. */
#pragma once

#include "backends/common/instrument/model.h"
#include "backends/common/instrument/mpi_functions.h"
#include "sim/results/span_iterator.h"

typedef enum {
    STEP_PROGRAM_BEGIN,
    STEP_ENTER, /* a statement, loop or region; `main` if `site` is null */
    STEP_LEAVE,
    STEP_LOCAL, /* a local operation */
    STEP_CALL,  /* an MPI call */
    STEP_FLUSH, /* of the tracer's buffer */
    STEP_PROGRAM_END,
} StepKind;

typedef struct {
    StepKind kind;
    const Site *site;    /* null for the steps of FEATURE_STARTUP */
    guint64 begin, end;  /* ns; equal except for STEP_LOCAL and STEP_CALL */
    guint64 computed_ns; /* thread 0's total in all computations before this step */
    bool deadlocked;     /* the call never returns: `end` is the end of the run */

    /* STEP_LOCAL. A COMPUTES statement forks at `fork_time` and joins at `end`. */
    bool is_computation;
    guint64 fork_time, computation_index;

    /* STEP_CALL. */
    MpiFunction function;
    /* What `function` is a variant of: MPI_CALL_SEND for MPI_Ssend and MPI_Sendrecv,
     * MPI_CALL_WAITALL for MPI_Wait and MPI_Test, MPI_CALL_NONE for those of FEATURE_STARTUP. */
    MpiCall call;
    bool has_derived_datatype; /* sends, receives and collectives: it is not contiguous */
    /* MPI_CALL_WAITALL: it completes this many of the oldest requests; 0 for a failed MPI_Test.
     * Each non-blocking call creates one request, even a send that is never received. */
    guint64 completed_request_count;
    guint32 communicator;     /* collectives, MPI_Comm_split and _free: a number of Communicators */
    MpiCollective collective; /* collectives */
    Op receive;               /* MPI_Sendrecv; the send is StepIterator.spans.op */
} Step;

/* A copy advances independently. */
typedef struct {
    Step step;
    SpanIterator
        spans; /* `spans.op` is the operation of a STEP_LOCAL, or a STEP_CALL with a site */
    const InstrumentModel *model;
    guint32 task;

    /* Private. */
    guint8 phase;
    bool has_deadlocked;
    guint32 calls_until_flush;
    guint64 phase_index, operation_index, computation_count, pending_request_count;
} StepIterator;

/* Starts before the task's first step. */
StepIterator step_iterator_start(const InstrumentModel *model, guint32 task);
bool step_iterator_next(StepIterator *iterator);

/* The time that `thread` computes in the current step, which must have `is_computation`. */
static inline guint64 step_iterator_get_thread_ns(const StepIterator *iterator, guint32 thread)
{
    const Step *step = &iterator->step;
    return instrument_get_thread_ns(iterator->model, iterator->task, step->computation_index,
                                    thread, step->end - step->fork_time);
}
