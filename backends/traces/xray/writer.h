/* The state of the XRay writer, and the formatting of a call's row. */
#pragma once

#include "backends/common/instrument/model.h"
#include "backends/common/instrument/mpi_functions.h"
#include "backends/common/operation_sizes.h"
#include "backends/io/format.h"
#include "backends/io/sink.h"

constexpr int INDENT_CHUNK_BYTES = 32;

/* The totals of a task's main thread. */
typedef struct {
    guint64 ticks, call_count, annotation_count;
    guint64 computation_count; /* with FEATURE_THREADS: the calls of each worker thread */
    guint32 task;
} XrayFrame;

typedef struct {
    ShortString address, name;
    const char *region_name; /* of any length; a region's `name` is only the separator */
    /* Caches the cost columns of the previous call, which the next call usually repeats. */
    guint64 ticks, frame_ticks;
    ShortString cost;
} XrayFunction;

typedef struct {
    Sink *sink;
    const Run *run;
    const InstrumentModel *model; /* null without --instrument */
    guint32 thread_count;
    XrayFunction *functions; /* by Site.id, then by the three indices below */
    guint64 frame_ticks;     /* of the frame that is being written */
} XrayWriter;

static inline guint xray_get_main_index(const XrayWriter *writer)
{
    return writer->run->sites->len;
}

static inline guint xray_get_mpi_index(const XrayWriter *writer, MpiFunction function)
{
    return xray_get_main_index(writer) + 1 + function;
}

/* Of the function that each thread runs in a computation. Requires XrayWriter.model. */
static inline guint xray_get_outlined_index(const XrayWriter *writer, const Site *site)
{
    return xray_get_mpi_index(writer, MPI_FUNCTION_COUNT) + site->id;
}

/* `begin` and `end` are in ns. */
static inline guint64 xray_count_ticks(const TraceClock *clock, guint64 begin, guint64 end)
{
    return clock->origin_ticks == 0 || begin == end
               ? end - begin
               : trace_clock_get_ticks(clock, end) - trace_clock_get_ticks(clock, begin);
}

/* Right-aligns a number in `width` columns, at most 32. Parsers split at spaces, so at least one
 * space precedes the number even if it overflows the column. */
static inline char *append_column(char *out, guint64 number, gsize width)
{
    gsize digit_count = 1;
    for (guint64 bound = 10; digit_count + 1 < width && number >= bound; bound *= 10)
        digit_count++;
    memset(out, ' ', 32);
    return append_uint(out + width - digit_count, number);
}

static inline char *append_percent(char *out, guint64 ticks, guint64 total)
{
    /* Ticks are below 2^55, and a thousand times them must fit. */
    int shift = total >> 54 ? 2 : 0;
    ticks >>= shift;
    total >>= shift;
    guint64 tenths = total > 0 ? (ticks * 1000 + total / 2) / total : 0;
    out = append_column(out, tenths / 10, 8);
    out[0] = '.';
    out[1] = (char)('0' + tenths % 10);
    return out + 2;
}

static inline void xray_set_cost(XrayFunction *function, guint64 ticks, guint64 frame_ticks)
{
    char text[64] = "";
    char *end = append_percent(append_column(text, ticks, 15), ticks, frame_ticks);
    short_string_set(&function->cost, text, end);
    function->ticks = ticks;
    function->frame_ticks = frame_ticks;
}

static inline char *append_annotation(char *out, const Op *op)
{
    const OpDescriptor *descriptor = op->descriptor;
    if (descriptor->kind == OP_SEND)
        out = append_string(append_uint(append_string(out, "to="), op->peer), " ");
    else if (descriptor->kind == OP_RECEIVE)
        out = append_string(append_uint(append_string(out, "from="), op->peer), " ");
    else if (op_kind_is_collective(descriptor->kind) && op_get_root(op) != NO_TASK)
        out = append_string(append_uint(append_string(out, "root="), descriptor->root), " ");
    out = append_int(append_string(out, "bytes="), op_get_bytes(op));
    if (!op_is_unequal_alltoall(op))
        return out;
    AlltoallTotals totals = op_sum_alltoall_blocks(op);
    out = append_int(append_string(out, " bytes_sent="), totals.sent);
    return append_int(append_string(out, " bytes_received="), totals.received);
}

/* Deep nesting can need more than one reservation. Returns the new write position. */
static inline char *append_indent(Sink *sink, char *out, guint32 space_count)
{
    for (;; space_count -= INDENT_CHUNK_BYTES) {
        memset(out, ' ', INDENT_CHUNK_BYTES);
        if (space_count <= INDENT_CHUNK_BYTES)
            return out + space_count;
        sink_commit(sink, out + INDENT_CHUNK_BYTES);
        out = sink_reserve(sink);
    }
}

/* `depth` is 0 at the top level. `annotated_op` may be null. */
static inline void xray_write_row(const XrayWriter *writer, XrayFunction *function, guint32 depth,
                                  guint64 ticks, const Op *annotated_op)
{
    Sink *sink = writer->sink;
    if (ticks != function->ticks || writer->frame_ticks != function->frame_ticks)
        xray_set_cost(function, ticks, writer->frame_ticks);
    char *out = append_short_string(append_short_string(sink_reserve(sink), &function->address),
                                    &function->cost);
    out = append_indent(sink, out, 6 + depth);
    if (G_UNLIKELY(function->region_name)) {
        sink_commit(sink, out);
        sink_puts(sink, function->region_name);
        out = sink_reserve(sink);
    }
    out = append_short_string(out, &function->name);
    if (annotated_op)
        out = append_annotation(out, annotated_op);
    sink_commit(sink, append_string(out, "\n"));
}

/* instrumented.c. Both require XrayWriter.model. */
/* Adds to the counts of `frame`. */
void xray_count_instrumented_calls(const XrayWriter *writer, XrayFrame *frame);
void xray_write_instrumented_calls(const XrayWriter *writer, guint32 task, guint32 thread);
