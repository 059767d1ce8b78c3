/* The state of the rank log writer, and the fields that several kinds of lines share. */
#pragma once

#include "backends/common/instrument/model.h"
#include "backends/io/format.h"
#include "backends/io/sink.h"
#include "backends/traces/ranklog/region_phases.h"

/* MINI's code for a datatype that is not contiguous. */
#define DERIVED_TYPE_CODE "101"

typedef struct {
    const InstrumentModel *model;
    bool logs_non_members;
    gint64 statement_count;
    const RegionPhases *region_phases;
    GHashTable *block_statistics_cache;

    /* The file that is being written. */
    Sink *sink;
    guint32 task;
    ShortString rank;
    GArray *pending_receives; /* PendingReceive; those before `next_receive` are written */
    guint next_receive;
    guint64 posted_request_count, completed_request_count;
    gint64 statement, repetition; /* of the current phase, from 1 */
    guint next_fixed_marker;      /* an index into RegionPhases.fixed_markers */
    gint64 region_phase_count;    /* started in the current statement */
    gint64 *region_phase_numbers; /* by Site.id: of the region's latest phase, from 1 */
} RanklogWriter;

static inline char *ranklog_start_line(const RanklogWriter *writer, const char *text)
{
    return append_string(append_short_string(sink_reserve(writer->sink), &writer->rank), text);
}

/* The count is a C int in MINI, so small prime factors of a larger `count` move into `size`. */
static inline char *append_large_count(char *out, gint64 count, gint64 size)
{
    gint64 factor = 1;
    for (gint64 prime = 2; prime <= 7; prime += 1 + prime % 2)
        while (count / factor > G_MAXINT32 && count / factor % prime == 0)
            factor *= prime;
    if (count / factor > G_MAXINT32 || size * factor > G_MAXINT32)
        factor = 1;
    return append_int(append_string(append_int(out, count / factor), " (of "), size * factor);
}

/* "COUNT (of SIZE bytes) ". One element of a derived datatype is the whole buffer, if its size fits
 * a C int. `size` is below 10. */
static inline char *append_count_and_size(char *out, gint64 count, guint32 size, bool is_derived)
{
    if (G_UNLIKELY(count > G_MAXINT32)) {
        out = append_large_count(out, count, size);
    } else if (is_derived && count > 0 && count * size <= G_MAXINT32) {
        out = append_int(append_string(out, "1 (of "), count * size);
    } else {
        out = append_string(append_uint(out, (guint64)count), " (of ");
        *out++ = (char)('0' + size);
    }
    return append_string(out, " bytes) ");
}

/* collectives.c */
void ranklog_write_collective(const RanklogWriter *writer, const Op *op,
                              const MpiCollective *arguments, bool has_derived_datatype);
void ranklog_write_splits(const RanklogWriter *writer);
void ranklog_write_frees(const RanklogWriter *writer);

/* phases.c */
/* Ends the phase of the current statement, if any, and starts that of the next. */
void ranklog_start_statement(RanklogWriter *writer);
void ranklog_end_statement(RanklogWriter *writer);
/* `site` is a loop or a region. */
void ranklog_write_marker(RanklogWriter *writer, const Site *site, bool is_entry);
