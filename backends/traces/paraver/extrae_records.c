/* A thread's state record precedes the event record that enters the state. An event record has all
 * the pairs of one probe: the call or function, the counters, and the callers. A counter's value is
 * its increase since the thread's previous record. */
#include "backends/traces/paraver/extrae_records.h"

#include "backends/common/instrument/step_iterator.h"
#include "backends/traces/paraver/records.h"
#include "base/containers/event_queue.h"

#define VALUE_RUNNING "1"
static constexpr guint NOT_CREATED_STATE = 2;
static constexpr guint OTHERS_STATE = 15;
static constexpr guint SENDRECV_STATE = 16;

/* ":TYPE:0" for each counter. */
static constexpr gsize COUNTER_PAIR_LENGTH = sizeof ":42000000:0" - 1;

/* What a thread writes at its next time. */
typedef enum : guint8 {
    ACTION_START_TASK,
    ACTION_BEGIN_STEP,
    ACTION_FORK,
    ACTION_END_STEP,
    ACTION_END_TASK,
    ACTION_START_WORKER,
    ACTION_STOP_WORKER,
    ACTION_NONE,
} Action;

typedef struct {
    ShortString object_id;
    Action action;
    bool has_started;
    guint32 task, thread;
    guint64 time;              /* of `action` */
    guint64 duration;          /* of a worker's share of the current computation */
    guint64 counted_ns;        /* the computation that the thread's counters have reported */
    const Site *computed_site; /* of a worker's current computation */
} ThreadState;

typedef struct {
    StepIterator iterator;
    CounterRates rates;
} TaskProgress;

/* The preformatted pairs of a site's records. */
typedef struct {
    ShortString function, function_line; /* user function entry */
    ShortString kind, line;              /* for --conc-events and --conc-source, else empty */
    ShortString state;                   /* ":STATE\n" */
    GString *callers;                    /* created on first use */
} SitePairs;

typedef struct {
    const ParaverLayout *layout;
    const InstrumentModel *model;
    const SymbolTable *symbols;
    Sink *sink;
    EventQueue *queue; /* each ThreadState, by its `time` in ns */
    TaskProgress *tasks;
    ThreadState *threads; /* by task, then by thread */
    SitePairs *sites;     /* by Site.id, then one for the steps without a site */
    ShortString call_entries[MPI_FUNCTION_COUNT], call_exits[MPI_FUNCTION_COUNT];
    char zero_counters[HARDWARE_COUNTER_COUNT * COUNTER_PAIR_LENGTH + 1];
    gsize zero_counters_length; /* 0 without FEATURE_COUNTERS */
    MessageTimeRules message_rules;
    ExtraeSummary summary;
    guint64 now_ns;
    Digits now;
} ExtraeWriter;

static guint64 get_communicator_id(const InstrumentModel *model, guint64 number)
{
    return instrument_get_local_id(model, NO_TASK - 1, number) + 1;
}

static inline SitePairs *get_site_pairs(const ExtraeWriter *writer, const Site *site)
{
    return &writer->sites[site ? site->id : writer->model->run->sites->len];
}

static inline ThreadState *get_thread(const ExtraeWriter *writer, guint32 task, guint32 thread)
{
    return &writer->threads[(gsize)task * writer->model->thread_count + thread];
}

/* Records */

static inline char *start_record(const ExtraeWriter *writer, const ThreadState *thread, char type)
{
    char *out = sink_reserve(writer->sink);
    *out = type;
    return append_digits(append_short_string(out + 1, &thread->object_id), &writer->now);
}

static inline void end_record(const ExtraeWriter *writer, char *out)
{
    sink_commit(writer->sink, append_string(out, "\n"));
}

/* Returns the position of the state's value. Paraver would extend a final state of length zero to
 * the end of the trace, so `end` must be after the current time. */
static inline char *start_state(const ExtraeWriter *writer, const ThreadState *thread, guint64 end)
{
    return append_uint(append_string(start_record(writer, thread, '1'), ":"), end);
}

static void write_state(const ExtraeWriter *writer, const ThreadState *thread, guint64 end,
                        guint state)
{
    if (end > writer->now_ns)
        end_record(writer,
                   append_uint(append_string(start_state(writer, thread, end), ":"), state));
}

static inline void write_running_state(const ExtraeWriter *writer, const ThreadState *thread,
                                       guint64 end)
{
    if (end > writer->now_ns)
        end_record(writer, append_string(start_state(writer, thread, end), ":" VALUE_RUNNING));
}

/* The counters of a thread that has not computed since its previous record. */
static inline char *append_zero_counters(const ExtraeWriter *writer, char *out)
{
    if (writer->zero_counters_length > 0)
        memcpy(out, writer->zero_counters, sizeof writer->zero_counters);
    return out + writer->zero_counters_length;
}

static char *append_counters(const ExtraeWriter *writer, char *out, ThreadState *thread,
                             guint64 duration)
{
    if (writer->zero_counters_length == 0)
        return out;
    const CounterRates *rates = &writer->tasks[thread->task].rates;
    for (HardwareCounter counter = 0; counter < HARDWARE_COUNTER_COUNT; counter++) {
        out = append_bytes(out, writer->zero_counters + counter * COUNTER_PAIR_LENGTH,
                           COUNTER_PAIR_LENGTH - 1);
        out = append_uint(out,
                          counter_rates_get_value(rates, counter, thread->counted_ns + duration) -
                              counter_rates_get_value(rates, counter, thread->counted_ns));
    }
    thread->counted_ns += duration;
    return out;
}

/* Writes an event record with the constant `pairs`. */
static inline void write_probe(const ExtraeWriter *writer, const ThreadState *thread,
                               const char *pairs)
{
    char *out = append_string(start_record(writer, thread, '2'), pairs);
    end_record(writer, append_zero_counters(writer, out));
}

/* The begin and end of a task */

static char *append_raw_clock(const ExtraeWriter *writer, char *out, guint32 task)
{
    const InstrumentModel *model = writer->model;
    if (!instrument_has(model, FEATURE_CLOCK))
        return out;
    gint64 offset = instrument_get_node_offset_ns(model, instrument_get_node(model, task));
    return append_int(append_string(out, ":" TYPE_RAW_CLOCK ":"),
                      (gint64)(model->clock.origin_ns + writer->now_ns) + offset);
}

/* The run's end if the task never computes. */
static guint64 find_first_fork(const ExtraeWriter *writer, guint32 task)
{
    for (StepIterator iterator = step_iterator_start(writer->model, task);
         step_iterator_next(&iterator);)
        if (iterator.step.is_computation)
            return iterator.step.fork_time;
    return time_to_ns(writer->model->run->end);
}

static void write_task_start(const ExtraeWriter *writer, const ThreadState *master)
{
    const InstrumentModel *model = writer->model;
    guint32 task = master->task;
    bool has_startup = instrument_has(model, FEATURE_STARTUP);
    char *out = append_string(start_record(writer, master, '2'), ":" TYPE_PROGRAM ":1");
    out = append_raw_clock(writer, out, task);
    if (has_startup) {
        out = append_uint(append_string(out, ":" TYPE_CPU ":"),
                          paraver_layout_get_cpu(writer->layout, task, 0) -
                              writer->layout->first_cpus[instrument_get_node(model, task)]);
        out = append_string(out, ":" TYPE_CPU_INTERVAL ":0:" TYPE_TRACING_MODE ":1");
    }
    if (instrument_has(model, FEATURE_COUNTERS))
        out = append_zero_counters(writer, append_string(out, ":" TYPE_COUNTER_SET ":1"));
    end_record(writer, out);

    guint64 first_fork = model->thread_count > 1 ? find_first_fork(writer, task) : 0;
    for (guint32 thread = 1; thread < model->thread_count; thread++)
        write_state(writer, master + thread, first_fork, NOT_CREATED_STATE);
}

static void write_trace_initialization(const ExtraeWriter *writer, const ThreadState *master)
{
    char *out = start_record(writer, master, '2');
    out = append_uint(append_string(out, ":" TYPE_TRACE_INIT ":1:" TYPE_PID ":"),
                      instrument_get_tid(writer->model, master->task, 0, 1));
    out = append_string(out, ":" TYPE_PARENT_PID ":0:" TYPE_FORK_DEPTH ":1");
    end_record(writer, append_zero_counters(writer, out));
    write_probe(writer, master, ":" TYPE_TRACE_INIT ":0");
}

static void write_task_end(const ExtraeWriter *writer, const ThreadState *master)
{
    char *out = append_string(start_record(writer, master, '2'), ":" TYPE_PROGRAM ":0");
    end_record(writer, append_raw_clock(writer, out, master->task));
}

/* MPI calls */

static GString *format_callers(ExtraeWriter *writer, const Site *site)
{
    GString *pairs = g_string_new(nullptr);
    guint level = 0;
    do {
        level++;
        const Site *function = site ? site_get_caller(site).function : nullptr;
        g_string_append_printf(
            pairs, ":%u:%" G_GUINT64_FORMAT ":%u:%" G_GUINT64_FORMAT, FIRST_CALLER_TYPE + level,
            symbol_table_get_values(writer->symbols, function).function,
            FIRST_CALLER_LINE_TYPE + level, symbol_table_get_values(writer->symbols, site).line);
        site = function;
    } while (site && level < CALLER_LEVELS_MAX);
    writer->summary.caller_level_count = MAX(writer->summary.caller_level_count, level);
    return pairs;
}

static inline char *append_callers(ExtraeWriter *writer, char *out, const Site *site)
{
    SitePairs *pairs = get_site_pairs(writer, site);
    if (G_UNLIKELY(!pairs->callers))
        pairs->callers = format_callers(writer, site);
    if (G_LIKELY(pairs->callers->len <= SINK_RESERVE_BYTES / 2))
        return append_bytes(out, pairs->callers->str, pairs->callers->len);
    sink_commit(writer->sink, out);
    sink_puts(writer->sink, pairs->callers->str);
    return sink_reserve(writer->sink);
}

static void write_message(const ExtraeWriter *writer, const ThreadState *master, const Op *send)
{
    MessageTimes times = paraver_get_message_times(send, writer->message_rules);
    char *out = append_string(start_record(writer, master, '3'), ":");
    out = append_whole_ns(out, times.physical_send);
    out = append_short_string(out, &get_thread(writer, send->peer, 0)->object_id);
    out = append_whole_ns(out, times.logical_receive);
    out = append_whole_ns(append_string(out, ":"), times.physical_receive);
    out = append_int(append_string(out, ":"), send->descriptor->bytes);
    end_record(writer, append_int(append_string(out, ":"), send->descriptor->tag));
}

static inline void write_call_entry(ExtraeWriter *writer, const ThreadState *master,
                                    const StepIterator *iterator)
{
    const Step *step = &iterator->step;
    const SitePairs *pairs = get_site_pairs(writer, step->site);
    if (step->function == MPI_FUNCTION_SENDRECV)
        write_state(writer, master, step->end, SENDRECV_STATE);
    else if (step->end > step->begin)
        sink_commit(writer->sink,
                    append_short_string(start_state(writer, master, step->end), &pairs->state));

    writer->summary.has_function[step->function] = true;
    char *out = start_record(writer, master, '2');
    out = append_short_string(out, &writer->call_entries[step->function]);
    if (mpi_call_is_collective(step->call))
        out = paraver_append_collective_arguments(
            out, &step->collective, get_communicator_id(writer->model, step->communicator),
            master->task);
    out = append_zero_counters(writer, out);
    if (instrument_has(writer->model, FEATURE_CALLERS))
        out = append_callers(writer, out, step->site);
    end_record(writer, append_short_string(append_short_string(out, &pairs->kind), &pairs->line));

    if (step->site && iterator->spans.op.receive_completed != TIME_NEVER)
        write_message(writer, master, &iterator->spans.op);
}

/* User functions and OpenMP */

static inline void write_function_entry(const ExtraeWriter *writer, const ThreadState *master,
                                        const Site *site)
{
    const SitePairs *pairs = get_site_pairs(writer, site);
    char *out = append_short_string(start_record(writer, master, '2'), &pairs->function);
    out = append_zero_counters(writer, append_short_string(out, &pairs->function_line));
    end_record(writer, append_short_string(append_short_string(out, &pairs->kind), &pairs->line));
}

#define FUNCTION_EXIT ":" TYPE_USER_FUNCTION ":0:" TYPE_USER_FUNCTION_LINE ":0"
#define OUTLINED_FUNCTION_EXIT ":" TYPE_OMP_FUNCTION ":0:" TYPE_OMP_LINE ":0"

/* Writes a record with the constant `pairs`, and the counters of a computation of `duration`. */
static inline void write_computation_end(const ExtraeWriter *writer, ThreadState *thread,
                                         const char *pairs, guint64 duration)
{
    char *out = append_string(start_record(writer, thread, '2'), pairs);
    end_record(writer, append_counters(writer, out, thread, duration));
}

static void write_outlined_function_entry(const ExtraeWriter *writer, ThreadState *thread,
                                          const Site *site, guint64 end)
{
    SymbolValues values = symbol_table_get_values(writer->symbols, site);
    write_running_state(writer, thread, end);
    char *out = start_record(writer, thread, '2');
    out = append_uint(append_string(out, ":" TYPE_OMP_FUNCTION ":"), values.function);
    out = append_uint(append_string(out, ":" TYPE_OMP_LINE ":"), values.line);
    if (!thread->has_started && instrument_has(writer->model, FEATURE_COUNTERS))
        out = append_string(out, ":" TYPE_COUNTER_SET ":1");
    thread->has_started = true;
    end_record(writer, append_zero_counters(writer, out));
}

/* Merging by time */

static inline void schedule_action(ThreadState *thread, Action action, guint64 time)
{
    thread->action = action;
    thread->time = time;
}

/* At equal times a task's workers precede its master, which may fork them again. */
static inline void enqueue_thread(const ExtraeWriter *writer, ThreadState *thread)
{
    guint64 sequence_number = (thread->task + 1ULL) * THREADS_PER_TASK_MAX - thread->thread;
    if (thread->action != ACTION_NONE)
        event_queue_push(writer->queue, (Time)thread->time, sequence_number, thread);
}

static void advance_worker(const ExtraeWriter *writer, ThreadState *worker)
{
    if (worker->action == ACTION_START_WORKER && worker->time == writer->now_ns) {
        schedule_action(worker, ACTION_STOP_WORKER, writer->now_ns + worker->duration);
        write_outlined_function_entry(writer, worker, worker->computed_site, worker->time);
    }
    if (worker->time == writer->now_ns) {
        write_computation_end(writer, worker, OUTLINED_FUNCTION_EXIT, worker->duration);
        worker->action = ACTION_NONE;
    }
    enqueue_thread(writer, worker);
}

/* A worker wakes 1 ns after the fork if it has that time to spare: PyPOP assigns a function to a
 * parallel region only if it starts after the region does. */
static void fork_workers(const ExtraeWriter *writer, ThreadState *master,
                         const StepIterator *iterator)
{
    const Step *step = &iterator->step;
    write_probe(writer, master, ":" TYPE_OMP_PARALLEL ":" VALUE_OMP_REGION);
    write_outlined_function_entry(writer, master, step->site, step->end);
    for (guint32 thread = 1; thread < writer->model->thread_count; thread++) {
        ThreadState *worker = master + thread;
        worker->computed_site = step->site;
        worker->duration = step_iterator_get_thread_ns(iterator, thread);
        schedule_action(worker, ACTION_START_WORKER,
                        MIN(step->fork_time + 1, step->end - worker->duration));
        advance_worker(writer, worker);
    }
}

static inline bool is_parallel(const ExtraeWriter *writer, const Step *step)
{
    return step->is_computation && instrument_has(writer->model, FEATURE_THREADS);
}

/* Time between steps is spent running. */
static inline void fetch_step(const ExtraeWriter *writer, ThreadState *master,
                              StepIterator *iterator)
{
    if (step_iterator_next(iterator)) {
        schedule_action(master, ACTION_BEGIN_STEP, iterator->step.begin);
    } else {
        guint64 task_end = time_to_ns(writer->model->run->task_totals[master->task].end);
        schedule_action(master, ACTION_END_TASK, MAX(writer->now_ns, task_end));
    }
    write_running_state(writer, master, master->time);
}

static inline void begin_step(ExtraeWriter *writer, ThreadState *master,
                              const StepIterator *iterator)
{
    const Step *step = &iterator->step;
    schedule_action(master, ACTION_END_STEP, step->end);
    if (step->kind == STEP_CALL) {
        write_call_entry(writer, master, iterator);
    } else if (step->kind == STEP_ENTER || step->kind == STEP_LOCAL) {
        if (is_parallel(writer, step))
            schedule_action(master, ACTION_FORK, step->fork_time);
        write_running_state(writer, master, master->time);
        write_function_entry(writer, master, step->site);
    } else if (step->kind == STEP_FLUSH) {
        write_probe(writer, master, ":" TYPE_FLUSH ":1");
    } else if (step->kind == STEP_PROGRAM_BEGIN) {
        write_trace_initialization(writer, master);
    }
}

static inline void end_step(const ExtraeWriter *writer, ThreadState *master, const Step *step)
{
    if (step->kind == STEP_CALL) {
        char *out = start_record(writer, master, '2');
        out = append_short_string(out, &writer->call_exits[step->function]);
        end_record(writer, append_zero_counters(writer, out));
    } else if (is_parallel(writer, step)) {
        write_computation_end(writer, master, OUTLINED_FUNCTION_EXIT, step->end - step->fork_time);
        write_probe(writer, master, ":" TYPE_OMP_PARALLEL ":0");
        write_probe(writer, master, FUNCTION_EXIT);
    } else if (step->is_computation) {
        write_computation_end(writer, master, FUNCTION_EXIT, step->end - step->fork_time);
    } else if (step->kind == STEP_LEAVE || step->kind == STEP_LOCAL) {
        write_probe(writer, master, FUNCTION_EXIT);
    } else if (step->kind == STEP_FLUSH) {
        write_probe(writer, master, ":" TYPE_FLUSH ":0");
    }
}

static inline void run_master_action(ExtraeWriter *writer, ThreadState *master,
                                     StepIterator *iterator)
{
    switch (master->action) {
    case ACTION_BEGIN_STEP:
        begin_step(writer, master, iterator);
        break;
    case ACTION_FORK:
        fork_workers(writer, master, iterator);
        schedule_action(master, ACTION_END_STEP, iterator->step.end);
        break;
    case ACTION_END_TASK:
        write_task_end(writer, master);
        master->action = ACTION_NONE;
        break;
    default:
        if (master->action == ACTION_END_STEP)
            end_step(writer, master, &iterator->step);
        else
            write_task_start(writer, master);
        fetch_step(writer, master, iterator);
    }
}

static void advance_master(ExtraeWriter *writer, ThreadState *master)
{
    StepIterator *iterator = &writer->tasks[master->task].iterator;
    while (master->action != ACTION_NONE && master->time == writer->now_ns && !writer->sink->failed)
        run_master_action(writer, master, iterator);
    enqueue_thread(writer, master);
}

static void write_records(ExtraeWriter *writer)
{
    Time now = 0;
    const QueuedEvent *events = nullptr;
    for (gsize count;
         !writer->sink->failed && (count = event_queue_pop(writer->queue, &now, &events)) > 0;) {
        writer->now_ns = (guint64)now;
        writer->now = digits_from_uint(writer->now_ns);
        for (gsize i = 0; i < count; i++) {
            ThreadState *thread = events[i].item;
            if (thread->thread == 0)
                advance_master(writer, thread);
            else
                advance_worker(writer, thread);
            timeline_release_pages_periodically(writer->model->run, i);
        }
    }
}

/* Initialization */

/* `site` is null for `main` and its calls. */
static void format_site_pairs(const ExtraeWriter *writer, const Site *site)
{
    const ParaverOptions *options = writer->layout->context->options;
    SitePairs *pairs = get_site_pairs(writer, site);
    SymbolValues values = symbol_table_get_values(writer->symbols, site);
    paraver_format_field(&pairs->function, ":" TYPE_USER_FUNCTION ":", values.function, "");
    paraver_format_field(&pairs->function_line, ":" TYPE_USER_FUNCTION_LINE ":", values.line, "");
    paraver_format_field(&pairs->state, ":",
                         site ? paraver_get_state_value(site->state) : OTHERS_STATE, "\n");
    if (!site || site->kind == OP_ENTER_LOOP)
        return;
    if (options->conc_events)
        paraver_format_field(&pairs->kind, ":" TYPE_EVENT ":", paraver_get_event_value(site->kind),
                             "");
    if (options->conc_source)
        paraver_format_field(&pairs->line, ":" TYPE_LINE ":", site->line, "");
}

static void format_constant_pairs(ExtraeWriter *writer)
{
    const GPtrArray *sites = writer->model->run->sites;
    for (guint id = 0; id <= sites->len; id++)
        format_site_pairs(writer, id < sites->len ? sites->pdata[id] : nullptr);
    for (MpiFunction function = 0; function < MPI_FUNCTION_COUNT; function++) {
        ExtraeEvent event = extrae_get_call_event(function);
        char type[16];
        g_snprintf(type, sizeof type, ":%u:", event.type);
        paraver_format_field(&writer->call_entries[function], type, event.value, "");
        paraver_format_field(&writer->call_exits[function], type, 0, "");
    }
    for (HardwareCounter counter = 0; counter < HARDWARE_COUNTER_COUNT; counter++)
        g_snprintf(writer->zero_counters + counter * COUNTER_PAIR_LENGTH, COUNTER_PAIR_LENGTH + 1,
                   ":%u:0", extrae_get_counter_type(counter));
    if (instrument_has(writer->model, FEATURE_COUNTERS))
        writer->zero_counters_length = sizeof writer->zero_counters - 1;
}

static void start_task(const ExtraeWriter *writer, guint32 task)
{
    const InstrumentModel *model = writer->model;
    writer->tasks[task] =
        (TaskProgress){step_iterator_start(model, task), instrument_get_counter_rates(model, task)};
    for (guint32 index = 0; index < model->thread_count; index++) {
        ThreadState *thread = get_thread(writer, task, index);
        *thread = (ThreadState){.action = index == 0 ? ACTION_START_TASK : ACTION_NONE,
                                .has_started = index == 0,
                                .task = task,
                                .thread = index};
        paraver_layout_format_object_id(writer->layout, task, index, &thread->object_id);
        enqueue_thread(writer, thread);
    }
}

/* MPI_COMM_WORLD, the communicators of collectives, and with FEATURE_STARTUP each MPI_COMM_SELF. */
static void write_header(const ParaverLayout *layout, const InstrumentModel *model, Sink *sink)
{
    const Communicators *communicators = model->communicators;
    guint32 task_count = model->run->task_count;
    guint32 self_count = instrument_has(model, FEATURE_STARTUP) ? task_count : 0;
    paraver_write_header(layout, (guint64)communicators->count + self_count, sink);
    paraver_write_communicator(sink, get_communicator_id(model, 0), nullptr, task_count);
    for (guint32 number = 1; number < communicators->count; number++)
        paraver_write_communicator(sink, get_communicator_id(model, number),
                                   communicators->groups[number]->members,
                                   communicators->groups[number]->size);
    for (guint32 task = 0; task < self_count; task++)
        paraver_write_communicator(
            sink, get_communicator_id(model, (guint64)communicators->count + task), &task, 1);
}

ExtraeSummary extrae_write_prv(const ParaverLayout *layout, const InstrumentModel *model,
                               const SymbolTable *symbols, Sink *sink)
{
    const Run *run = model->run;
    g_autoptr(EventQueue) queue = event_queue_new();
    g_autofree TaskProgress *tasks = g_new(TaskProgress, run->task_count);
    g_autofree ThreadState *threads =
        g_new(ThreadState, (gsize)run->task_count * model->thread_count);
    g_autofree SitePairs *sites = g_new0(SitePairs, run->sites->len + 1);
    ExtraeWriter writer = {
        .layout = layout,
        .model = model,
        .symbols = symbols,
        .sink = sink,
        .queue = queue,
        .tasks = tasks,
        .threads = threads,
        .sites = sites,
        .message_rules = paraver_get_message_time_rules(layout->context),
    };
    write_header(layout, model, sink);
    format_constant_pairs(&writer);
    for (guint32 task = 0; task < run->task_count; task++)
        start_task(&writer, task);
    write_records(&writer);
    for (guint id = 0; id <= run->sites->len; id++)
        if (sites[id].callers)
            g_string_free(sites[id].callers, true);
    return writer.summary;
}
