/* A rank's operations as operators, calls of the CUDA runtime, and kernels. */
#pragma once

#include "backends/traces/kineto/nccl.h"
#include "backends/traces/kineto/rank_file.h"

/* What the files of all ranks share. */
typedef struct {
    const InstrumentModel *model;
    ProcessGroups *groups;
    GStrv site_names; /* by Site.id: the contents of a JSON string */
    /* Likewise, as Python functions; the name of `main` follows. Null without FEATURE_CALLERS. */
    GStrv function_names;
    /* By message id: the arrival, or TIME_NEVER if no receive consumed it. Null if the run has no
     * asynchronous receive. */
    Time *arrivals;
} KinetoWriter;

constexpr KinetoTrack KINETO_OVERHEAD_TRACK = {-1, 0};

static inline KinetoTrack kineto_get_thread_track(const InstrumentModel *model, guint32 task,
                                                  guint32 thread)
{
    return (KinetoTrack){(gint64)instrument_get_tid(model, task, 0, model->thread_count),
                         (gint64)instrument_get_tid(model, task, thread, model->thread_count)};
}

void kineto_write_operations(const KinetoWriter *writer, RankFile *file);
