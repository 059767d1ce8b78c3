/* The job's life cycle around the events. Every line of it takes a microsecond. */
#include "backends/traces/cms/writer.h"

/* The run, luminosity block and event of a framework transition. */
#define SYNC_VALUE_JOB "0 0 0 "
#define SYNC_VALUE_RUN "1 0 0 "
#define SYNC_VALUE_LUMI "1 1 0 "
#define SYNC_VALUE_END_OF_RUN "1 4294967295 0 "

static void write_lifecycle_steps(CmsWriter *writer, const char *step_codes, const char *fields)
{
    if (!writer->sink) {
        writer->now += strlen(step_codes);
        return;
    }
    for (; *step_codes; step_codes++) {
        char *out = sink_reserve(writer->sink);
        *out = *step_codes;
        out = append_string(append_short_string(out + 1, &writer->phase_and_index), fields);
        sink_commit(writer->sink, append_short_string(out, &writer->time));
        cms_set_time(writer, writer->now + 1);
    }
}

static void write_global_steps(CmsWriter *writer, const char *step_codes, CmsPhase phase,
                               const char *fields)
{
    cms_set_phase_and_index(writer, phase, 0);
    write_lifecycle_steps(writer, step_codes, fields);
}

/* Writes the steps of every module, in the current phase and index. */
static void write_module_steps(CmsWriter *writer, const char *step_codes)
{
    if (writer->sink && writer->sink->failed)
        return;
    for (guint32 index = 0; index < writer->module_count; index++) {
        if (writer->modules[index].id == 0)
            continue;
        char fields[64];
        *append_string(append_uint(fields, writer->modules[index].id), " 0 ") = '\0';
        write_lifecycle_steps(writer, step_codes, fields);
    }
}

/* Module steps that no framework transition encloses, for each index below `index_count`. */
static void write_module_transitions(CmsWriter *writer, CmsPhase phase, guint32 index_count)
{
    for (guint32 index = 0; index < index_count; index++) {
        cms_set_phase_and_index(writer, phase, index);
        write_module_steps(writer, "Mm");
    }
}

/* A framework transition for each index below `index_count`. With FEATURE_STARTUP, all modules run
 * in it. The framework prefetches for them, except when it writes. */
static void write_transitions(CmsWriter *writer, CmsPhase phase, const char *fields,
                              guint32 index_count)
{
    bool is_write =
        phase == PHASE_WRITE_LUMI || phase == PHASE_WRITE_RUN || phase == PHASE_WRITE_PROCESS_BLOCK;
    for (guint32 index = 0; index < index_count; index++) {
        cms_set_phase_and_index(writer, phase, index);
        write_lifecycle_steps(writer, "F", fields);
        if (cms_has_feature(writer, FEATURE_STARTUP))
            write_module_steps(writer, is_write ? "Mm" : "PpMm");
        write_lifecycle_steps(writer, "f", fields);
    }
}

static void write_setup_sync(CmsWriter *writer, const char *fields)
{
    cms_set_phase_and_index(writer, PHASE_SETUP_SYNC_QUEUED, -1);
    write_lifecycle_steps(writer, "F", fields);
    cms_set_phase_and_index(writer, PHASE_SETUP_SYNC, -1);
    write_lifecycle_steps(writer, "Ff", fields);
}

/* Writes nothing without FEATURE_STARTUP. */
static void write_startup_step(CmsWriter *writer, const char *step_code, CmsPhase phase)
{
    if (cms_has_feature(writer, FEATURE_STARTUP))
        write_global_steps(writer, step_code, phase, SYNC_VALUE_JOB);
}

static void write_job_start(CmsWriter *writer)
{
    write_global_steps(writer, "F", PHASE_START_TRACING, SYNC_VALUE_JOB);
    write_startup_step(writer, "F", PHASE_CONSTRUCTION);
    write_global_steps(writer, "Ss", PHASE_CONSTRUCTION, "");
    write_module_transitions(writer, PHASE_CONSTRUCTION, 1);
    write_startup_step(writer, "f", PHASE_CONSTRUCTION);
    write_global_steps(writer, "F", PHASE_BEGIN_JOB, SYNC_VALUE_JOB);
    write_module_transitions(writer, PHASE_BEGIN_JOB, 1);
    write_global_steps(writer, "f", PHASE_BEGIN_JOB, SYNC_VALUE_JOB);
    write_module_transitions(writer, PHASE_BEGIN_STREAM, writer->stream_count);
    write_transitions(writer, PHASE_BEGIN_PROCESS_BLOCK, SYNC_VALUE_JOB, 1);
    if (cms_has_feature(writer, FEATURE_STARTUP))
        write_transitions(writer, PHASE_ACCESS_INPUT_PROCESS_BLOCK, SYNC_VALUE_JOB, 1);

    write_setup_sync(writer, SYNC_VALUE_RUN);
    write_global_steps(writer, "Ss", PHASE_BEGIN_RUN, "");
    write_transitions(writer, PHASE_BEGIN_RUN, SYNC_VALUE_RUN, 1);
    write_transitions(writer, PHASE_STREAM_BEGIN_RUN, SYNC_VALUE_RUN, writer->stream_count);

    write_setup_sync(writer, SYNC_VALUE_LUMI);
    write_global_steps(writer, "Ss", PHASE_BEGIN_LUMI, "");
    write_transitions(writer, PHASE_BEGIN_LUMI, SYNC_VALUE_LUMI, 1);
    write_transitions(writer, PHASE_STREAM_BEGIN_LUMI, SYNC_VALUE_LUMI, writer->stream_count);
}

/* With FEATURE_CLOCK, the last line is a microsecond before the clock's origin. */
void cms_write_job_start(CmsWriter *writer)
{
    guint64 start_time = 0;
    if (cms_has_feature(writer, FEATURE_CLOCK)) {
        CmsWriter dry_run = *writer;
        dry_run.sink = nullptr;
        dry_run.now = 0;
        write_job_start(&dry_run);
        start_time = writer->model->clock.origin_ns / NS_PER_US - dry_run.now;
    }
    cms_set_time(writer, start_time);
    write_job_start(writer);
}

void cms_write_job_end(CmsWriter *writer)
{
    write_transitions(writer, PHASE_STREAM_END_LUMI, SYNC_VALUE_LUMI, writer->stream_count);
    write_transitions(writer, PHASE_END_LUMI, SYNC_VALUE_LUMI, 1);
    write_transitions(writer, PHASE_WRITE_LUMI, SYNC_VALUE_LUMI, 1);
    write_setup_sync(writer, SYNC_VALUE_END_OF_RUN);

    write_transitions(writer, PHASE_STREAM_END_RUN, SYNC_VALUE_RUN, writer->stream_count);
    write_transitions(writer, PHASE_END_RUN, SYNC_VALUE_RUN, 1);
    write_transitions(writer, PHASE_WRITE_RUN, SYNC_VALUE_RUN, 1);
    write_transitions(writer, PHASE_END_PROCESS_BLOCK, SYNC_VALUE_JOB, 1);
    write_transitions(writer, PHASE_WRITE_PROCESS_BLOCK, SYNC_VALUE_JOB, 1);

    /* No framework transition encloses these: the viewer cannot print one. */
    write_module_transitions(writer, PHASE_END_STREAM, writer->stream_count);
    write_module_transitions(writer, PHASE_END_JOB, 1);

    write_startup_step(writer, "F", PHASE_DESTRUCTION);
    write_module_transitions(writer, PHASE_DESTRUCTION, 1);
    write_startup_step(writer, "f", PHASE_DESTRUCTION);
}
