/* A blocking operation is a kernel of the same length. The main thread launches it and then
 * synchronizes with its stream, so that readers attribute the time to the kernel. */
#include "backends/traces/kineto/operations.h"

#include "backends/common/instrument/step_iterator.h"

enum : guint32 {
    STREAM_COMPUTE = 7,
    STREAM_FIRST_NCCL = 20, /* for blocking calls; those of the others follow */
    STREAM_STRIDE = 4,
};

/* HolisticTraceAnalysis rounds an event inwards to whole microseconds, and leaves a kernel out of
 * the critical path if its launch is then empty. */
static constexpr guint64 MAX_LAUNCH_NS = 2000;

/* CUPTI's callback ids. */
enum {
    CBID_STREAM_SYNCHRONIZE = 131,
    CBID_DEVICE_SYNCHRONIZE = 165,
    CBID_LAUNCH_KERNEL = 211,
};

typedef struct {
    guint64 key; /* NcclCall.stream_key */
    guint32 id;
    guint64 busy_until;
} AsyncStream;

typedef struct {
    const KinetoWriter *writer;
    RankFile *file;
    StepIterator iterator;
    CounterRates rates;
    guint64 *computed_ns; /* by thread */
    GArray *frame_ids;    /* guint64: the open Python functions */
    guint64 frame_count;
    guint32 blocking_stream;
    GHashTable *async_streams; /* a set of AsyncStream */
    Time await_end;            /* of the next await; TIME_NEVER until it is needed */
} OperationWriter;

static KinetoTrack get_stream_track(const RankFile *file, guint32 stream)
{
    return (KinetoTrack){file->device, stream};
}

static void write_stream_metadata(const RankFile *file, guint32 stream)
{
    g_autofree char *name = g_strdup_printf("stream %u ", stream);
    kineto_write_track_metadata(file, get_stream_track(file, stream), name);
}

static char *append_correlation(char *out, const RankFile *file)
{
    return append_uint(append_string(out, ", \"correlation\": "), file->correlation);
}

static char *append_device(char *out, const RankFile *file, gint64 stream)
{
    out = append_uint(append_string(out, ", \"device\": "), file->device);
    out = append_int(append_string(out, ", \"context\": 1, \"stream\": "), stream);
    return append_correlation(out, file);
}

[[gnu::always_inline]] static inline void
write_runtime_call(RankFile *file, const char *name, guint callback_id, KinetoInterval interval)
{
    file->correlation++;
    char *out = kineto_begin_activity(file, "cuda_runtime", name, file->thread, interval);
    out = append_uint(append_string(out, ", \"cbid\": "), callback_id);
    kineto_end_slice(file, append_correlation(out, file));
}

static void write_flow_end(const RankFile *file, bool is_start, KinetoTrack track, guint64 time)
{
    char *out = append_string(sink_reserve(file->sink), "{\"ph\": \"");
    *out++ = is_start ? 's' : 'f';
    out = append_uint(append_string(out, "\", \"id\": "), file->correlation);
    out = kineto_append_position(out, file, track, time);
    out = append_string(out, ", \"cat\": \"ac2g\", \"name\": \"ac2g\"");
    sink_commit(file->sink,
                is_start ? append_string(out, "},\n") : append_string(out, ", \"bp\": \"e\"},\n"));
}

static guint64 get_launch_end(KinetoInterval operation)
{
    return MIN(operation.begin + MAX_LAUNCH_NS, operation.end);
}

/* `call` is null for a computation. */
static void launch_kernel(RankFile *file, KinetoInterval operation, const char *name,
                          guint32 stream, KinetoInterval interval, const NcclCall *call)
{
    KinetoTrack track = get_stream_track(file, stream);
    write_runtime_call(file, "cudaLaunchKernel", CBID_LAUNCH_KERNEL,
                       (KinetoInterval){operation.begin, get_launch_end(operation)});
    write_flow_end(file, true, file->thread, operation.begin);
    char *out = kineto_begin_activity(file, "kernel", name, track, interval);
    out = append_device(append_string(out, ", \"queued\": 0"), file, stream);
    if (call) {
        sink_commit(file->sink,
                    append_string(out, ", \"registers per thread\": 96, \"shared memory\": 87568, "
                                       "\"blocks per SM\": 0.074074, \"warps per SM\": 1.185185, "
                                       "\"grid\": [8, 1, 1], \"block\": [512, 1, 1], "
                                       "\"est. achieved occupancy %\": 2"));
        sink_write(file->sink, call->arguments, call->kernel_argument_length);
        out = sink_reserve(file->sink);
    } else {
        out = append_string(out, ", \"registers per thread\": 32, \"shared memory\": 0, "
                                 "\"blocks per SM\": 8, \"warps per SM\": 64, "
                                 "\"grid\": [864, 1, 1], \"block\": [256, 1, 1], "
                                 "\"est. achieved occupancy %\": 100");
    }
    kineto_end_slice(file, out);
    write_flow_end(file, false, track, interval.begin);
}

static void synchronize_stream(RankFile *file, guint32 stream, KinetoInterval operation)
{
    KinetoInterval interval = {get_launch_end(operation), operation.end};
    write_runtime_call(file, "cudaStreamSynchronize", CBID_STREAM_SYNCHRONIZE, interval);
    char *out = kineto_begin_activity(file, "cuda_sync", "Stream Sync",
                                      get_stream_track(file, stream), interval);
    out = append_string(out, ", \"cuda_sync_kind\": \"Stream Sync\"");
    kineto_end_slice(file, append_device(out, file, stream));
}

/* Kineto writes the absolute value of the stream, -1, as the tid. */
static void synchronize_device(RankFile *file, KinetoInterval interval)
{
    write_runtime_call(file, "cudaDeviceSynchronize", CBID_DEVICE_SYNCHRONIZE, interval);
    char *out = kineto_begin_activity(file, "cuda_sync", "Context Sync", get_stream_track(file, 1),
                                      interval);
    out = append_string(out, ", \"cuda_sync_kind\": \"Context Sync\"");
    kineto_end_slice(file, append_device(out, file, -1));
}

/* The arguments are those of the profiler's `performance_events`. */
static char *append_counters(char *out, const CounterRates *rates, guint64 before, guint64 after)
{
    static const struct {
        const char *key;
        HardwareCounter counter;
    } events[] = {{", \"cycles\": ", HARDWARE_CYCLES},
                  {", \"instructions\": ", HARDWARE_INSTRUCTIONS}};
    for (gsize i = 0; i < G_N_ELEMENTS(events); i++)
        out = append_uint(append_string(out, events[i].key),
                          counter_rates_get_value(rates, events[i].counter, after) -
                              counter_rates_get_value(rates, events[i].counter, before));
    return out;
}

/* The main thread's operator comes last, because the kernel takes its external id. */
static void write_thread_operators(OperationWriter *operations)
{
    const InstrumentModel *model = operations->writer->model;
    RankFile *file = operations->file;
    guint64 fork_time = operations->iterator.step.fork_time;
    for (guint32 thread = model->thread_count; thread-- > 0;) {
        guint64 duration = step_iterator_get_thread_ns(&operations->iterator, thread);
        guint64 *computed_ns = &operations->computed_ns[thread];
        file->external_id++;
        char *out = kineto_begin_activity(file, "cpu_op", "aten::mm",
                                          kineto_get_thread_track(model, file->task, thread),
                                          (KinetoInterval){fork_time, fork_time + duration});
        if (instrument_has(model, FEATURE_COUNTERS))
            out = append_counters(out, &operations->rates, *computed_ns, *computed_ns + duration);
        kineto_end_slice(file, out);
        *computed_ns += duration;
    }
}

static void write_local_operation(OperationWriter *operations, const char *name,
                                  KinetoInterval interval)
{
    RankFile *file = operations->file;
    kineto_end_slice(file, kineto_begin_operator(file, "cpu_op", name, interval));
    const Step *step = &operations->iterator.step;
    KinetoInterval caller = interval;
    const InstrumentModel *model = operations->writer->model;
    if (step->is_computation &&
        (instrument_has(model, FEATURE_THREADS) || instrument_has(model, FEATURE_COUNTERS))) {
        write_thread_operators(operations);
        caller.begin = step->fork_time; /* the runtime calls nest in aten::mm */
    }
    if (interval.end == interval.begin)
        return;
    launch_kernel(file, caller, name, STREAM_COMPUTE, interval, nullptr);
    synchronize_stream(file, STREAM_COMPUTE, caller);
}

/* Communication */

/* Returns the stream's id. */
static guint32 add_nccl_stream(const OperationWriter *operations, guint32 index)
{
    /* HolisticTraceAnalysis compares the kernels of all ranks by stream id. */
    guint64 local_id = instrument_get_local_id(operations->writer->model, NO_TASK, index);
    guint32 id = STREAM_FIRST_NCCL + STREAM_STRIDE * (guint32)local_id;
    write_stream_metadata(operations->file, id);
    return id;
}

static AsyncStream *get_async_stream(const OperationWriter *operations, guint64 key)
{
    AsyncStream *stream = g_hash_table_lookup(operations->async_streams, &key);
    if (!stream) {
        guint32 id = add_nccl_stream(operations, 1 + g_hash_table_size(operations->async_streams));
        stream = g_memdup2(&(AsyncStream){key, .id = id}, sizeof *stream);
        g_hash_table_add(operations->async_streams, stream);
    }
    return stream;
}

/* Without a further await, returns the end of the run. */
static Time get_await_end(OperationWriter *operations)
{
    TaskCursor lookahead = operations->iterator.spans.cursor;
    for (Op op; operations->await_end == TIME_NEVER;) {
        if (!task_cursor_next(&lookahead, &op))
            operations->await_end = operations->writer->model->run->end;
        else if (op.descriptor->kind == OP_WAIT_ALL)
            operations->await_end = op.completed;
    }
    return operations->await_end;
}

/* `completion` is TIME_NEVER if the kernel never ends; CUPTI then has no record of it. */
static void write_nccl_call(OperationWriter *operations, const NcclCall *call,
                            KinetoInterval interval, Time completion)
{
    RankFile *file = operations->file;
    kineto_end_slice(file, kineto_begin_operator(file, "cpu_op", call->operator_name, interval));
    if (completion == TIME_NEVER)
        return;
    bool is_async = operations->iterator.spans.op.descriptor->async;
    KinetoInterval kernel = interval;
    guint32 stream_id = operations->blocking_stream;
    if (is_async) {
        AsyncStream *stream = get_async_stream(operations, call->stream_key);
        stream_id = stream->id;
        kernel.begin = MAX(interval.begin, stream->busy_until);
        kernel.end = time_to_ns(MIN(completion, get_await_end(operations)));
        stream->busy_until = kernel.end = MAX(kernel.begin, kernel.end);
    }
    sink_commit(file->sink, kineto_begin_operator(file, "cpu_op", "record_param_comms", interval));
    sink_write(file->sink, call->arguments, call->argument_length);
    kineto_end_slice(file, sink_reserve(file->sink));

    /* The kernel has the external id of record_param_comms, not that of the annotation in it. */
    kineto_end_slice(file,
                     kineto_begin_operator(file, "user_annotation", call->annotation, interval));
    kineto_end_slice(file, kineto_begin_activity(file, "gpu_user_annotation", call->annotation,
                                                 get_stream_track(file, stream_id), kernel));
    file->external_id--;
    launch_kernel(file, interval, call->kernel_name, stream_id, kernel, call);
    if (!is_async)
        synchronize_stream(file, stream_id, interval);
    file->external_id++;
}

static Time get_completion(const OperationWriter *operations)
{
    const Op *op = &operations->iterator.spans.op;
    if (op->descriptor->kind == OP_SEND)
        return op->receive_completed == TIME_NEVER ? TIME_NEVER : op->transfer_times->arrived;
    if (!op->descriptor->async)
        return operations->iterator.step.deadlocked ? TIME_NEVER : op->completed;
    return op->descriptor->kind == OP_RECEIVE ? operations->writer->arrivals[op->id]
                                              : op->transfer_times->arrived;
}

static void write_call(OperationWriter *operations, const char *name, KinetoInterval interval)
{
    const Step *step = &operations->iterator.step;
    const Op *op = &operations->iterator.spans.op;
    RankFile *file = operations->file;
    if (step->call == MPI_CALL_WAITALL) {
        kineto_end_slice(file, kineto_begin_operator(file, "cpu_op", name, interval));
        synchronize_device(file, interval);
        operations->await_end = TIME_NEVER;
        return;
    }
    NcclCall call;
    if (mpi_call_is_collective(step->call))
        nccl_describe_collective(operations->writer->groups, op, &step->collective, &call);
    else
        nccl_describe_transfer(operations->writer->groups, op, &call);
    write_nccl_call(operations, &call, interval, get_completion(operations));
}

/* Traversal */

/* A null `site` is `main`. */
static void write_python_function(OperationWriter *operations, const Site *site,
                                  KinetoInterval interval)
{
    const KinetoWriter *writer = operations->writer;
    if (!writer->function_names)
        return;
    RankFile *file = operations->file;
    guint depth = site ? site->depth + 1 : 0;
    guint64 *ids = (void *)g_array_set_size(operations->frame_ids, depth + 1)->data;
    ids[depth] = ++operations->frame_count;
    const char *name = writer->function_names[site ? site->id : writer->model->run->sites->len];
    char *out = kineto_begin_slice(file, "python_function", name, file->thread, interval);
    out = append_string(out, "\"Python parent id\": ");
    out = site ? append_uint(out, ids[depth - 1]) : append_string(out, "null");
    kineto_end_slice(file, append_uint(append_string(out, ", \"Python id\": "), ids[depth]));
}

static void write_annotation(RankFile *file, const char *name, KinetoInterval interval)
{
    kineto_end_slice(file, kineto_begin_operator(file, "user_annotation", name, interval));
}

static void write_step(OperationWriter *operations)
{
    RankFile *file = operations->file;
    const Step *step = &operations->iterator.step;
    KinetoInterval interval = {step->begin, step->end};
    if (step->kind == STEP_FLUSH)
        kineto_end_slice(file, kineto_begin_slice(file, "overhead", "Buffer Flush",
                                                  KINETO_OVERHEAD_TRACK, interval));
    if (!step->site || step->kind == STEP_LEAVE)
        return;
    const char *name = operations->writer->site_names[step->site->id];
    if (step->kind == STEP_ENTER)
        interval.end = time_to_ns(span_iterator_find_end(&operations->iterator.spans));
    write_python_function(operations, step->site, interval);
    if (step->kind == STEP_ENTER)
        write_annotation(file, name, interval);
    else if (step->kind == STEP_LOCAL)
        write_local_operation(operations, name, interval);
    else
        write_call(operations, name, interval);
}

void kineto_write_operations(const KinetoWriter *writer, RankFile *file)
{
    const InstrumentModel *model = writer->model;
    g_autoptr(GHashTable) streams =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, nullptr);
    g_autoptr(GArray) frame_ids = g_array_new(false, false, sizeof(guint64));
    g_autofree guint64 *computed_ns = g_new0(guint64, model->thread_count);
    OperationWriter operations = {.writer = writer,
                                  .file = file,
                                  .iterator = step_iterator_start(model, file->task),
                                  .rates = instrument_get_counter_rates(model, file->task),
                                  .computed_ns = computed_ns,
                                  .frame_ids = frame_ids,
                                  .async_streams = streams,
                                  .await_end = TIME_NEVER};
    write_stream_metadata(file, STREAM_COMPUTE);
    operations.blocking_stream = add_nccl_stream(&operations, 0);

    KinetoInterval program = {0, time_to_ns(model->run->end)};
    write_python_function(&operations, nullptr, program);
    if (instrument_has(model, FEATURE_STARTUP))
        write_annotation(file, "main", program);
    /* HolisticTraceAnalysis discards the last of several steps, so the whole task is one. */
    write_annotation(file, "ProfilerStep#1",
                     (KinetoInterval){0, time_to_ns(model->run->task_totals[file->task].end)});
    while (!file->sink->failed && step_iterator_next(&operations.iterator))
        write_step(&operations);
}
