#include "backends/common/instrument/step_iterator.h"

/* The tracer's buffer is full after this many calls, plus up to as many by the seed. */
static constexpr guint32 MIN_CALLS_PER_FLUSH = 500;

typedef enum : guint8 {
    PHASE_PROLOGUE,
    PHASE_CREATE_COMMUNICATORS,
    PHASE_BODY,
    PHASE_SECOND_COLLECTIVE_CALL, /* of a split reduction */
    PHASE_WAIT_EACH,              /* an await has pending requests left */
    PHASE_TEST_EACH,
    PHASE_FREE_COMMUNICATORS,
    PHASE_EPILOGUE,
    PHASE_DONE,
} Phase;

typedef struct {
    StepKind kind;
    MpiFunction function;
} StartupStep;

static const StartupStep prologue[] = {
    {.kind = STEP_PROGRAM_BEGIN},        {.kind = STEP_ENTER},
    {STEP_CALL, MPI_FUNCTION_INIT},      {STEP_CALL, MPI_FUNCTION_COMM_RANK},
    {STEP_CALL, MPI_FUNCTION_COMM_SIZE},
};
static const StartupStep epilogue[] = {
    {STEP_CALL, MPI_FUNCTION_FINALIZE},
    {.kind = STEP_LEAVE},
    {.kind = STEP_FLUSH},
    {.kind = STEP_PROGRAM_END},
};

static void schedule_flush(StepIterator *iterator)
{
    guint64 random = instrument_hash(iterator->model, FEATURE_STARTUP, iterator->task,
                                     iterator->operation_index);
    iterator->calls_until_flush = MIN_CALLS_PER_FLUSH + (guint32)(random % MIN_CALLS_PER_FLUSH);
}

StepIterator step_iterator_start(const InstrumentModel *model, guint32 task)
{
    StepIterator iterator = {
        .spans = span_iterator_start(model->run, task),
        .model = model,
        .task = task,
        .phase = instrument_has(model, FEATURE_STARTUP) ? PHASE_PROLOGUE : PHASE_BODY,
    };
    iterator.spans.op.task = task;
    schedule_flush(&iterator);
    return iterator;
}

static inline bool set_step(Step *step, StepKind kind, const Site *site, guint64 begin, guint64 end)
{
    step->kind = kind;
    step->site = site;
    step->begin = begin;
    step->end = end;
    step->deadlocked = step->is_computation = step->has_derived_datatype = false;
    step->call = MPI_CALL_NONE;
    return true;
}

static void enter_phase(StepIterator *iterator, Phase phase)
{
    iterator->phase = phase;
    iterator->phase_index = 0;
}

/* Startup */

static bool set_startup_step(Step *step, StartupStep startup, guint64 begin, guint64 end)
{
    step->function = startup.function;
    return set_step(step, startup.kind, nullptr, begin, end);
}

static bool advance_prologue(StepIterator *iterator)
{
    if (iterator->phase_index == G_N_ELEMENTS(prologue))
        return false;
    return set_startup_step(&iterator->step, prologue[iterator->phase_index++], 0, 0);
}

static guint64 get_task_end(const StepIterator *iterator)
{
    return time_to_ns(iterator->model->run->task_totals[iterator->task].end);
}

/* Calls `function` on the task's next communicator. */
static bool advance_communicators(StepIterator *iterator, MpiFunction function, guint64 time)
{
    const InstrumentModel *model = iterator->model;
    guint64 index =
        model->communicators->membership_offsets[iterator->task] + iterator->phase_index++;
    if (index == model->communicators->membership_offsets[iterator->task + 1] ||
        iterator->has_deadlocked)
        return false;
    iterator->step.communicator = model->communicators->memberships[index];
    return set_startup_step(&iterator->step, (StartupStep){STEP_CALL, function}, time, time);
}

static bool advance_epilogue(StepIterator *iterator)
{
    if (iterator->phase_index == 0 && iterator->has_deadlocked)
        iterator->phase_index++;
    if (iterator->phase_index == G_N_ELEMENTS(epilogue))
        return false;
    StartupStep startup = epilogue[iterator->phase_index++];
    guint64 end = time_to_ns(iterator->model->run->end);
    return set_startup_step(&iterator->step, startup,
                            startup.kind == STEP_CALL ? get_task_end(iterator) : end, end);
}

/* Call variants */

/* Merges the blocking receive that directly follows the current send, if there is one. */
static bool merge_next_receive(StepIterator *iterator)
{
    TaskCursor lookahead = iterator->spans.cursor;
    Op *receive = &iterator->step.receive;
    if (!task_cursor_next(&lookahead, receive) || receive->descriptor->kind != OP_RECEIVE ||
        receive->descriptor->async || receive->deadlocked)
        return false;
    iterator->spans.cursor = lookahead;
    iterator->spans.time = receive->completed;
    iterator->step.end = time_to_ns(receive->completed);
    return true;
}

/* Keeps MPI's rules: a synchronous send cannot return before the receive is posted, and a ready
 * send cannot start before that. */
static void select_send_variant(StepIterator *iterator, guint64 random)
{
    const Op *op = &iterator->spans.op;
    if (op->receive_completed == TIME_NEVER)
        return;
    MpiFunction variants[4] = {iterator->step.function, MPI_FUNCTION_BSEND};
    guint count = 2;
    if (op->transfer_times->receive_posted <= op->completed)
        variants[count++] = MPI_FUNCTION_SSEND;
    if (op->transfer_times->receive_posted <= op->posted)
        variants[count++] = MPI_FUNCTION_RSEND;
    iterator->step.function = random % 3 == 0 && merge_next_receive(iterator)
                                  ? MPI_FUNCTION_SENDRECV
                                  : variants[(random >> 8) % count];
}

/* Completes the oldest request. A call that takes time is an MPI_Wait. */
static bool complete_next_request(StepIterator *iterator)
{
    Step *step = &iterator->step;
    step->begin = step->end;
    step->end = time_to_ns(iterator->spans.op.completed);
    step->function = iterator->phase == PHASE_TEST_EACH && step->begin == step->end
                         ? MPI_FUNCTION_TEST
                         : MPI_FUNCTION_WAIT;
    step->completed_request_count = 1;
    if (--iterator->pending_request_count == 0)
        iterator->phase = PHASE_BODY;
    return true;
}

/* MPI_Waitall; or an MPI_Wait for each request; or an MPI_Test for each, where a first test that
 * fails is followed by an MPI_Wait. */
static void select_await_variant(StepIterator *iterator, guint64 random)
{
    Step *step = &iterator->step;
    if (step->completed_request_count == 0 || random % 3 == 0)
        return;
    iterator->pending_request_count = step->completed_request_count;
    iterator->phase = random % 3 == 1 ? PHASE_WAIT_EACH : PHASE_TEST_EACH;
    bool has_failed_test = iterator->phase == PHASE_TEST_EACH && step->end > step->begin;
    step->end = step->begin;
    if (has_failed_test) {
        step->function = MPI_FUNCTION_TEST;
        step->completed_request_count = 0;
    } else {
        complete_next_request(iterator);
    }
}

static void select_variant(StepIterator *iterator)
{
    Step *step = &iterator->step;
    guint64 random = instrument_hash(iterator->model, FEATURE_CALL_VARIANTS, iterator->task,
                                     iterator->operation_index);
    step->has_derived_datatype = site_moves_data(step->site) && random >> 62 == 0;
    if (step->call == MPI_CALL_SEND)
        select_send_variant(iterator, random);
    else if (step->call == MPI_CALL_WAITALL)
        select_await_variant(iterator, random);
}

/* Operations */

static bool set_collective_call(StepIterator *iterator, guint call_index)
{
    const InstrumentModel *model = iterator->model;
    const Op *op = &iterator->spans.op;
    CollectiveCall calls[COLLECTIVE_PHASES_MAX];
    guint count = collective_call_mapper_get_calls(model->mapper, op, calls);
    const CollectiveCall *call = &calls[call_index];
    Step *step = &iterator->step;
    step->begin = time_to_ns(call->begin);
    step->end = time_to_ns(call->end);
    step->deadlocked = call->deadlocked;
    step->collective = call->arguments;
    step->call = call->arguments.call;
    step->function = mpi_function_from_call(step->call, op->descriptor->async);
    step->communicator = model->communicators->numbers[call->arguments.group->id];
    iterator->pending_request_count += op->descriptor->async;
    iterator->phase = call_index + 1 < count ? PHASE_SECOND_COLLECTIVE_CALL : PHASE_BODY;
    return true;
}

static void set_call(StepIterator *iterator)
{
    const Op *op = &iterator->spans.op;
    Step *step = &iterator->step;
    step->kind = STEP_CALL;
    if (op_kind_is_collective(op->descriptor->kind)) {
        set_collective_call(iterator, 0);
    } else {
        step->call = mpi_get_call(op->descriptor);
        step->function = mpi_function_from_call(step->call, false);
        step->deadlocked = op->deadlocked;
        if (step->call == MPI_CALL_WAITALL) {
            step->completed_request_count = op->deadlocked ? 0 : iterator->pending_request_count;
            iterator->pending_request_count = 0;
        } else {
            iterator->pending_request_count += op->descriptor->async;
        }
    }
    if (instrument_has(iterator->model, FEATURE_CALL_VARIANTS) && !op->deadlocked)
        select_variant(iterator);
    iterator->has_deadlocked |= op->deadlocked;
    iterator->operation_index++;
    iterator->calls_until_flush -= instrument_has(iterator->model, FEATURE_STARTUP);
}

static inline bool advance_body(StepIterator *iterator)
{
    Step *step = &iterator->step;
    SpanIterator *spans = &iterator->spans;
    if (G_UNLIKELY(iterator->calls_until_flush == 0)) {
        schedule_flush(iterator);
        return set_step(step, STEP_FLUSH, nullptr, step->end, step->end);
    }
    if (!span_iterator_next(spans))
        return false;
    guint64 time = time_to_ns(spans->time);
    if (!site_is_operation(spans->site))
        return set_step(step, spans->leaving ? STEP_LEAVE : STEP_ENTER, spans->site, time, time);

    span_iterator_next(spans); /* leaves the operation */
    set_step(step, STEP_LOCAL, spans->site, time, time_to_ns(spans->time));
    if (spans->site->state != STATE_RUNNING) {
        set_call(iterator);
    } else if (spans->site->kind == OP_COMPUTE) {
        step->is_computation = true;
        step->fork_time = op_get_fork_ns(&spans->op);
        step->computation_index = iterator->computation_count++;
    }
    return true;
}

/* Returns false at the end of the phase. */
static inline bool advance_phase(StepIterator *iterator)
{
    switch (iterator->phase) {
    case PHASE_PROLOGUE:
        return advance_prologue(iterator);
    case PHASE_CREATE_COMMUNICATORS:
        return advance_communicators(iterator, MPI_FUNCTION_COMM_SPLIT, 0);
    case PHASE_BODY:
        return advance_body(iterator);
    case PHASE_SECOND_COLLECTIVE_CALL:
        return set_collective_call(iterator, 1);
    case PHASE_WAIT_EACH:
    case PHASE_TEST_EACH:
        return complete_next_request(iterator);
    case PHASE_FREE_COMMUNICATORS:
        return advance_communicators(iterator, MPI_FUNCTION_COMM_FREE, get_task_end(iterator));
    default:
        return advance_epilogue(iterator);
    }
}

bool step_iterator_next(StepIterator *iterator)
{
    Step *step = &iterator->step;
    if (step->is_computation)
        step->computed_ns += step->end - step->fork_time;
    step->is_computation = false;
    while (iterator->phase != PHASE_DONE) {
        if (advance_phase(iterator))
            return true;
        if (iterator->phase != PHASE_BODY)
            enter_phase(iterator, iterator->phase + 1);
        else if (instrument_has(iterator->model, FEATURE_STARTUP))
            enter_phase(iterator, PHASE_FREE_COMMUNICATORS);
        else
            enter_phase(iterator, PHASE_DONE);
    }
    return false;
}
