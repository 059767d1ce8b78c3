/* The state of the CMS writer, and the formatting of its lines. */
#pragma once

#include "backends/common/instrument/model.h"
#include "backends/io/format.h"
#include "backends/io/sink.h"

constexpr guint64 NS_PER_US = TIME_US / TIME_NS;

typedef enum {
    PHASE_DESTRUCTION = -14,
    PHASE_END_JOB = -11,
    PHASE_END_STREAM = -10,
    PHASE_WRITE_PROCESS_BLOCK = -9,
    PHASE_END_PROCESS_BLOCK = -8,
    PHASE_WRITE_RUN = -6,
    PHASE_END_RUN = -5,
    PHASE_STREAM_END_RUN = -4,
    PHASE_WRITE_LUMI = -3,
    PHASE_END_LUMI = -2,
    PHASE_STREAM_END_LUMI = -1,
    PHASE_EVENT = 0,
    PHASE_STREAM_BEGIN_LUMI = 1,
    PHASE_BEGIN_LUMI = 2,
    PHASE_STREAM_BEGIN_RUN = 4,
    PHASE_BEGIN_RUN = 5,
    PHASE_ACCESS_INPUT_PROCESS_BLOCK = 7,
    PHASE_BEGIN_PROCESS_BLOCK = 8,
    PHASE_BEGIN_STREAM = 10,
    PHASE_BEGIN_JOB = 11,
    PHASE_SETUP_SYNC = 12,
    PHASE_SETUP_SYNC_QUEUED = 13,
    PHASE_CONSTRUCTION = 14,
    PHASE_START_TRACING = 15,
} CmsPhase;

/* EventSetup module k < COLLECTIVE_KIND_COUNT is a CollectiveKind; the rest are their v forms. */
constexpr int SETUP_MODULE_COUNT = 2 * COLLECTIVE_KIND_COUNT;

typedef struct {
    guint32 id;           /* 0 if it is no module */
    ShortString fields;   /* "MODULE REQUESTER " */
    const char *steps[2]; /* the step codes on entering and on leaving */
    guint32 first_worker; /* of a computation: the index of the module of thread 0 */
} CmsModule;

typedef struct {
    Sink *sink;                   /* null while the life cycle is only being timed */
    const InstrumentModel *model; /* null without --instrument */
    guint32 stream_count;
    CmsModule *modules; /* by Site.id, then one for each thread of each computation */
    guint32 module_count;
    guint32 setup_module_ids[SETUP_MODULE_COUNT]; /* 0 if it is not declared */
    guint64 *current_event_ids;                   /* by stream */
    guint64 event_count;

    guint64 now;                 /* microseconds since the job's start */
    ShortString time;            /* "TIME\n" */
    ShortString phase_and_index; /* " PHASE INDEX " */
} CmsWriter;

/* Scopes of instrument_get_local_id(). */
typedef enum {
    CMS_SCOPE_MODULES,
    CMS_SCOPE_SETUP_MODULES,
    CMS_SCOPE_RECORDS,
    CMS_SCOPE_EVENTS,
} CmsScope;

static inline bool cms_has_feature(const CmsWriter *writer, Feature feature)
{
    return writer->model && instrument_has(writer->model, feature);
}

/* `index` counts from 0, and the result is never 0. */
static inline guint64 cms_get_id(const CmsWriter *writer, CmsScope scope, guint64 index)
{
    return cms_has_feature(writer, FEATURE_LOCAL_IDS)
               ? instrument_get_local_id(writer->model, scope, index)
               : index + 1;
}

static inline void cms_set_time(CmsWriter *writer, guint64 now)
{
    writer->now = now;
    char text[64] = "";
    short_string_set(&writer->time, text, append_string(append_uint(text, now), "\n"));
}

static inline void cms_set_phase_and_index(CmsWriter *writer, CmsPhase phase, gint64 index)
{
    char text[64] = " ";
    char *end = append_string(append_int(text + 1, phase), " ");
    short_string_set(&writer->phase_and_index, text, append_string(append_int(end, index), " "));
}

/* At most three numbers, each followed by a space. */
static inline ShortString cms_format_fields(const gint64 *numbers, gsize count)
{
    char text[128] = "";
    char *end = text;
    for (gsize i = 0; i < count; i++)
        end = append_string(append_int(end, numbers[i]), " ");
    ShortString fields;
    short_string_set(&fields, text, end);
    return fields;
}

/* Writes a line for each step code, with the current phase, index and time. */
static inline void cms_write_steps(CmsWriter *writer, const char *step_codes,
                                   const ShortString *fields)
{
    char *out = sink_reserve(writer->sink);
    for (; *step_codes; step_codes++) {
        *out = *step_codes;
        out = append_short_string(
            append_short_string(append_short_string(out + 1, &writer->phase_and_index), fields),
            &writer->time);
    }
    sink_commit(writer->sink, out);
}

/* lifecycle.c */
void cms_write_job_start(CmsWriter *writer);
void cms_write_job_end(CmsWriter *writer);

/* events.c */
void cms_write_events(CmsWriter *writer, const Run *run);
