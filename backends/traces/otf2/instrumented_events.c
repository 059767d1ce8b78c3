/* One thread's events under --instrument, in the order in which Score-P writes them. */
#include "backends/common/instrument/step_iterator.h"
#include "backends/traces/otf2/mpi_records.h"

typedef struct {
    LocationWriter location;
    const InstrumentModel *model;
    guint32 thread;
    OTF2_AttributeList *attributes; /* of the next event that takes it, which clears it */

    gint64 clock_offset; /* in ticks */
    guint64 latest_ns;   /* the argument of the latest conversion to ticks */
    OTF2_TimeStamp latest_ticks;

    CounterRates rates;
    guint64 computed_ns;
    OTF2_MetricValue counters[HARDWARE_COUNTER_COUNT]; /* at `computed_ns` */
    OTF2_Type counter_types[HARDWARE_COUNTER_COUNT];
} ThreadWriter;

/* On the clock of the task's node. */
static inline OTF2_TimeStamp get_timestamp(ThreadWriter *thread, guint64 ns)
{
    if (ns != thread->latest_ns) {
        thread->latest_ns = ns;
        thread->latest_ticks =
            trace_clock_get_ticks(&thread->model->clock, ns) + (guint64)thread->clock_offset;
    }
    return thread->latest_ticks;
}

static void add_computation(ThreadWriter *thread, guint64 ns)
{
    if (!instrument_has(thread->model, FEATURE_COUNTERS))
        return;
    thread->computed_ns += ns;
    for (HardwareCounter counter = 0; counter < HARDWARE_COUNTER_COUNT; counter++)
        thread->counters[counter].unsigned_int =
            counter_rates_get_value(&thread->rates, counter, thread->computed_ns);
}

static inline void write_counters(const ThreadWriter *thread, OTF2_TimeStamp time)
{
    if (instrument_has(thread->model, FEATURE_COUNTERS))
        OTF2_EvtWriter_Metric(thread->location.writer, nullptr, time, METRIC_COUNTERS,
                              HARDWARE_COUNTER_COUNT, thread->counter_types, thread->counters);
}

/* `site` is the call site, or null. */
static inline void write_enter(ThreadWriter *thread, OTF2_TimeStamp time, OTF2_RegionRef region,
                               const Site *site)
{
    const LocationWriter *location = &thread->location;
    write_counters(thread, time);
    bool has_caller = site && instrument_has(thread->model, FEATURE_CALLERS);
    if (has_caller)
        OTF2_AttributeList_AddSourceCodeLocationRef(
            thread->attributes, ATTRIBUTE_SOURCE_LOCATION,
            location_get_local_id(location, LOCAL_SOURCE_LOCATIONS, site->id));
    OTF2_EvtWriter_Enter(location->writer, has_caller ? thread->attributes : nullptr, time,
                         location_get_local_id(location, LOCAL_REGIONS, region));
}

static inline void write_leave(const ThreadWriter *thread, OTF2_TimeStamp time,
                               OTF2_RegionRef region)
{
    write_counters(thread, time);
    OTF2_EvtWriter_Leave(thread->location.writer, nullptr, time,
                         location_get_local_id(&thread->location, LOCAL_REGIONS, region));
}

static guint64 get_tid(const ThreadWriter *thread)
{
    return instrument_get_tid(thread->model, thread->location.task, thread->thread,
                              thread->model->thread_count);
}

/* Threads */

static OTF2_CommRef get_local_team(const ThreadWriter *thread)
{
    return location_get_local_id(&thread->location, LOCAL_COMMUNICATORS,
                                 get_thread_team(thread->model, thread->location.task));
}

static OTF2_RegionRef get_parallel_region(const ThreadWriter *thread, const Site *site)
{
    return thread->location.archive->regions->parallel_by_site[site->id];
}

/* A new thread's first event has its id. */
static void begin_parallel_region(ThreadWriter *thread, const Site *site, OTF2_TimeStamp time,
                                  bool is_new_thread)
{
    if (is_new_thread)
        OTF2_AttributeList_AddUint64(thread->attributes, ATTRIBUTE_THREAD_ID, get_tid(thread));
    OTF2_EvtWriter_ThreadTeamBegin(thread->location.writer, thread->attributes, time,
                                   get_local_team(thread));
    write_enter(thread, time, get_parallel_region(thread, site), nullptr);
}

static void end_parallel_region(ThreadWriter *thread, const Site *site, OTF2_TimeStamp work_end,
                                OTF2_TimeStamp join)
{
    OTF2_RegionRef parallel = get_parallel_region(thread, site), barrier = parallel + 1;
    write_enter(thread, work_end, barrier, nullptr);
    write_leave(thread, join, barrier);
    write_leave(thread, join, parallel);
    OTF2_EvtWriter_ThreadTeamEnd(thread->location.writer, nullptr, join, get_local_team(thread));
}

static void write_worker_thread(ThreadWriter *thread)
{
    const LocationWriter *location = &thread->location;
    if (!location->archive->regions->has_parallel_region)
        return;
    guint64 computation_index = 0;
    TaskCursor cursor = task_cursor_start(thread->model->run, location->task, CURSOR_EVENTS);
    for (Op op; !location->archive->error && task_cursor_next(&cursor, &op);) {
        if (op.descriptor->kind != OP_COMPUTE)
            continue;
        const Site *site = op.descriptor->site;
        guint64 fork = op_get_fork_ns(&op), join = time_to_ns(op.completed);
        begin_parallel_region(thread, site, get_timestamp(thread, fork), computation_index == 0);
        guint64 duration = instrument_get_thread_ns(
            thread->model, location->task, computation_index++, thread->thread, join - fork);
        add_computation(thread, duration);
        OTF2_TimeStamp work_end = get_timestamp(thread, fork + duration);
        end_parallel_region(thread, site, work_end, get_timestamp(thread, join));
    }
}

/* The master thread */

/* The operation's region is inside the parallel one, so that it keeps its exclusive time. */
static void write_local_operation(ThreadWriter *thread, const Step *step)
{
    const LocationWriter *location = &thread->location;
    OTF2_RegionRef region = location->archive->regions->by_site[step->site->id];
    bool is_parallel = step->is_computation && instrument_has(thread->model, FEATURE_THREADS);
    if (is_parallel) {
        OTF2_EvtWriter_ThreadFork(location->writer, nullptr, location->begin, OTF2_PARADIGM_OPENMP,
                                  thread->model->thread_count);
        begin_parallel_region(thread, step->site, location->begin, false);
    }
    write_enter(thread, location->begin, region, step->site);
    if (step->is_computation)
        add_computation(thread, step->end - step->fork_time);
    write_leave(thread, location->end, region);
    if (is_parallel) {
        end_parallel_region(thread, step->site, location->end, location->end);
        OTF2_EvtWriter_ThreadJoin(location->writer, nullptr, location->end, OTF2_PARADIGM_OPENMP);
    }
}

static void write_call(ThreadWriter *thread, const StepIterator *iterator)
{
    LocationWriter *location = &thread->location;
    const Step *step = &iterator->step;
    const Op *op = &iterator->spans.op;
    OTF2_RegionRef region = region_table_get_function(location->archive->regions, step->function);
    write_enter(thread, location->begin, region, step->site);
    if (mpi_call_is_collective(step->call))
        location_write_collective(location, op->descriptor, &step->collective, step->deadlocked);
    else if (step->function == MPI_FUNCTION_TEST && step->completed_request_count == 0)
        location_test_request(location);
    else if (step->call == MPI_CALL_WAITALL)
        location_complete_requests(location, step->completed_request_count);
    else if (step->call != MPI_CALL_NONE)
        location_write_transfer(location, op);
    if (step->function == MPI_FUNCTION_SENDRECV)
        location_write_transfer(location, &step->receive);
    write_leave(thread, location->end, region);

    if (step->function == MPI_FUNCTION_INIT) { /* a program that skips its initialization */
        OTF2_EvtWriter_MeasurementOnOff(location->writer, nullptr, location->end,
                                        OTF2_MEASUREMENT_OFF);
        OTF2_EvtWriter_MeasurementOnOff(location->writer, nullptr, location->end,
                                        OTF2_MEASUREMENT_ON);
    }
}

static void write_step(ThreadWriter *thread, const StepIterator *iterator)
{
    LocationWriter *location = &thread->location;
    const RegionTable *regions = location->archive->regions;
    const Step *step = &iterator->step;
    location->begin = get_timestamp(thread, step->begin);
    location->end = get_timestamp(thread, step->end);
    switch (step->kind) {
    case STEP_PROGRAM_BEGIN:
        OTF2_AttributeList_AddUint64(thread->attributes, ATTRIBUTE_PROCESS_ID, get_tid(thread));
        OTF2_EvtWriter_ProgramBegin(
            location->writer, thread->attributes, location->begin,
            location_get_local_id(location, LOCAL_STRINGS, STRING_PROGRAM_NAME), 0, nullptr);
        break;
    case STEP_ENTER:
        write_enter(thread, location->begin,
                    step->site ? regions->by_site[step->site->id] : regions->main, step->site);
        break;
    case STEP_LEAVE:
        write_leave(thread, location->end,
                    step->site ? regions->by_site[step->site->id] : regions->main);
        break;
    case STEP_LOCAL:
        write_local_operation(thread, step);
        break;
    case STEP_CALL:
        write_call(thread, iterator);
        break;
    case STEP_FLUSH:
        OTF2_EvtWriter_BufferFlush(location->writer, nullptr, location->begin, location->end);
        break;
    case STEP_PROGRAM_END:
        OTF2_EvtWriter_ProgramEnd(location->writer, nullptr, location->end, OTF2_UNDEFINED_INT64);
    }
}

void archive_write_instrumented_events(const ArchiveWriter *archive, guint32 task, guint32 thread,
                                       OTF2_EvtWriter *writer)
{
    const InstrumentModel *model = archive->model;
    ThreadWriter state = {
        .location = location_writer_make(archive, task, writer),
        .model = model,
        .thread = thread,
        .attributes = OTF2_AttributeList_New(),
        .clock_offset = instrument_get_node_offset_ticks(model, instrument_get_node(model, task)),
        .latest_ns = G_MAXUINT64,
        .rates = instrument_get_counter_rates(model, task),
    };
    memset(state.counter_types, OTF2_TYPE_UINT64, sizeof state.counter_types);
    if (thread > 0)
        write_worker_thread(&state);
    else
        for (StepIterator iterator = step_iterator_start(model, task);
             !archive->error && step_iterator_next(&iterator);)
            write_step(&state, &iterator);
    OTF2_AttributeList_Delete(state.attributes);
    location_writer_clear(&state.location);
}
