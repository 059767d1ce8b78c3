/* The lines that start and end the phases of statements, regions and loops. */
#include "backends/traces/ranklog/writer.h"

static char *start_phase_line(const RanklogWriter *writer)
{
    char *out = append_string(sink_reserve(writer->sink), "Phase stmt");
    out = append_int(out, writer->statement);
    return writer->model->run->settings.repeat > 1
               ? append_int(append_string(out, "_r"), writer->repetition)
               : out;
}

/* The number makes the name unique, as parser.py overwrites the file of a repeated name. */
static void write_region_line(RanklogWriter *writer, const RegionMarker *marker)
{
    gint64 *number = &writer->region_phase_numbers[marker->site->id];
    if (marker->is_entry)
        *number = ++writer->region_phase_count;
    char *out = append_string(start_phase_line(writer), "_");
    out = append_string(out, writer->region_phases->names->pdata[marker->site->id]);
    out = append_int(append_string(out, "_"), *number);
    sink_commit(writer->sink, append_string(out, marker->is_entry ? " start.\n" : " end.\n"));
}

/* Writes the current statement's fixed markers up to and including `last`; all if it is null. */
static void write_fixed_markers(RanklogWriter *writer, const RegionMarker *last)
{
    const GArray *markers = writer->region_phases->fixed_markers;
    for (; writer->next_fixed_marker < markers->len; writer->next_fixed_marker++) {
        const RegionMarker *marker =
            &g_array_index(markers, RegionMarker, writer->next_fixed_marker);
        if (marker->site->statement != writer->statement ||
            (last && region_marker_compare(marker, last) > 0))
            return;
        write_region_line(writer, marker);
    }
}

void ranklog_write_marker(RanklogWriter *writer, const Site *site, bool is_entry)
{
    if (!writer->region_phases->names->pdata[site->id])
        return;
    RegionMarker marker = {site, is_entry};
    write_fixed_markers(writer, &marker);
    if (site_is_in_loop(marker.site))
        write_region_line(writer, &marker);
}

void ranklog_end_statement(RanklogWriter *writer)
{
    if (writer->statement == 0)
        return;
    write_fixed_markers(writer, nullptr);
    sink_commit(writer->sink, append_string(start_phase_line(writer), " end.\n"));
}

void ranklog_start_statement(RanklogWriter *writer)
{
    ranklog_end_statement(writer);
    if (++writer->statement > writer->statement_count) {
        writer->statement = 1;
        writer->repetition++;
    }
    if (writer->statement == 1)
        writer->next_fixed_marker = 0;
    writer->region_phase_count = 0;
    sink_commit(writer->sink, append_string(start_phase_line(writer), " start.\n"));
}
