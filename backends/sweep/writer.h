/* The interface of a writer that shows all points of a sweep in one file. */
#pragma once

#include "backends/sweep/sweep.h"

/* Writes a report of one point's `context->run`. Calls for different points are concurrent.
 * `context->output` is null, and `context->command` names the calling back end. */
typedef bool (*PointReportFunc)(Sink *sink, const WriterContext *context, gconstpointer data,
                                GError **error);

typedef struct {
    const guint *point_indices; /* none has SWEEP_STATUS_ERROR */
    guint point_count;
    PointReportFunc write_report;
    gconstpointer data;
} PointReportRequest;

typedef struct SweepWriterContext SweepWriterContext;
struct SweepWriterContext {
    const Sweep *sweep;
    /* `run` is null, and `command` reproduces the sweep. */
    WriterContext common;
    /* A sweep keeps no timeline. This simulates the requested points again, in parallel and with
     * the back end's RecordFlags, and returns a new array with a GBytes for each, or null on an
     * error. It may be called repeatedly, such as with a lower level of detail. */
    GPtrArray *(*create_reports)(const SweepWriterContext *context,
                                 const PointReportRequest *request, GError **error);
    gpointer data; /* for create_reports() */
};

typedef bool (*SweepWriterFunc)(const SweepWriterContext *context, GError **error);
