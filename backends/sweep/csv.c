#include "backends/io/escape.h"
#include "backends/io/format.h"
#include "backends/sweep/tables.h"

#include <math.h>

#define TOTAL_COLUMNS "status,end_ns,messages,bytes"
#define SEED_COLUMNS "runs,mean_end_ns,stddev_end_ns,min_end_ns,max_end_ns"

bool sweep_is_fixed_column(const char *name)
{
    g_autofree char *cell = g_strconcat(",", name, ",", nullptr);
    return g_str_has_suffix(name, "_ns") ||
           strstr(",index," TOTAL_COLUMNS ",tolerance,stem,command," SEED_COLUMNS ",", cell);
}

static bool consists_of(const char *text, const char *characters)
{
    return text[strspn(text, characters)] == '\0';
}

static void write_text(Sink *sink, const char *text)
{
    /* A spreadsheet would convert 4:1 to a time and 1-2 to a date. */
    bool resembles_date = consists_of(text, G_CSET_DIGITS ":-/., ") && strpbrk(text, ":-/,");
    bool is_plain = g_ascii_isalnum(*text) && !resembles_date &&
                    consists_of(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "%-./:=_");
    g_autofree char *prefixed = g_strconcat(resembles_date ? "'" : "", text, nullptr);
    g_autofree char *quoted = is_plain ? nullptr : escape_csv(prefixed);
    sink_puts(sink, is_plain ? text : quoted);
}

static void write_value(Sink *sink, const SweepDimension *dimension, guint point_index)
{
    const char *text = sweep_get_value(dimension, point_index)->text;
    if (dimension->unit == SWEEP_UNIT_NUMBER && consists_of(text, G_CSET_DIGITS "-."))
        sink_puts(sink, text);
    else
        write_text(sink, text);
}

/* These write a comma, then the cell. */
static void write_time(Sink *sink, Time time)
{
    sink_commit(sink, append_exact_ns(append_string(sink_reserve(sink), ","), time));
}

static void write_number(Sink *sink, double number)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    sink_printf(sink, ",%s", g_ascii_formatd(digits, sizeof digits, "%.15g", number));
}

static void write_numeric_heading(Sink *sink, const char *name, SweepUnit unit)
{
    static const char *const suffixes[] = {
        [SWEEP_UNIT_CATEGORY] = "",
        [SWEEP_UNIT_NUMBER] = "",
        [SWEEP_UNIT_NANOSECONDS] = "_ns",
        [SWEEP_UNIT_BYTES] = "_bytes",
        [SWEEP_UNIT_BYTES_PER_SECOND] = "_bytes_per_s",
        [SWEEP_UNIT_PERCENT] = "_percent",
    };
    g_autofree char *heading = g_strconcat(name, suffixes[unit], nullptr);
    sink_puts(sink, ",");
    write_text(sink, heading);
}

/* A value such as 2us is text to a spreadsheet, so it has a second column with its number. */
static bool has_numeric_column(const SweepDimension *dimension)
{
    return dimension->unit != SWEEP_UNIT_CATEGORY && dimension->unit != SWEEP_UNIT_NUMBER;
}

static void write_header(Sink *sink, const Sweep *sweep)
{
    const SweepDimension *end = sweep->dimensions + sweep->dimension_count;
    sink_puts(sink, "index,");
    for (const SweepDimension *dimension = sweep->dimensions; dimension < end; dimension++) {
        write_text(sink, dimension->name);
        sink_puts(sink, ",");
    }
    sink_puts(sink, TOTAL_COLUMNS);
    for (Cost cost = 0; cost < COST_COUNT; cost++)
        sink_printf(sink, ",%s_ns", cost_get_name(cost));
    for (const SweepDimension *dimension = sweep->dimensions; dimension < end; dimension++)
        if (has_numeric_column(dimension))
            write_numeric_heading(sink, dimension->name, dimension->unit);
    if (sweep->tolerance_name)
        write_numeric_heading(sink, "tolerance", sweep->tolerance_unit);
    sink_puts(sink, sweep->has_point_files ? ",stem,command\n" : "\n");
}

static void write_totals(Sink *sink, const SweepPoint *point)
{
    sink_puts(sink, sweep_status_get_name(point->status));
    if (point->status == SWEEP_STATUS_ERROR) {
        for (int column = 0; column < 3 + COST_COUNT; column++)
            sink_puts(sink, ",");
        return;
    }
    write_time(sink, point->end);
    sink_printf(sink, ",%" G_GINT64_FORMAT ",%" G_GINT64_FORMAT, point->message_count,
                point->total_bytes);
    for (Cost cost = 0; cost < COST_COUNT; cost++)
        write_time(sink, point->breakdown.path[cost]);
}

static void write_optional_text(Sink *sink, const char *text)
{
    sink_puts(sink, ",");
    if (text)
        write_text(sink, text);
}

static void write_row(Sink *sink, const Sweep *sweep, guint index)
{
    const SweepPoint *point = &sweep->points[index];
    const SweepDimension *end = sweep->dimensions + sweep->dimension_count;
    sink_printf(sink, "%u,", index);
    for (const SweepDimension *dimension = sweep->dimensions; dimension < end; dimension++) {
        write_value(sink, dimension, index);
        sink_puts(sink, ",");
    }
    write_totals(sink, point);
    for (const SweepDimension *dimension = sweep->dimensions; dimension < end; dimension++)
        if (has_numeric_column(dimension))
            write_number(sink, sweep_get_value(dimension, index)->number);
    if (point->tolerance.text)
        write_number(sink, point->tolerance.number);
    else if (sweep->tolerance_name)
        sink_puts(sink, ",");
    if (sweep->has_point_files) {
        write_optional_text(sink, point->stem);
        write_optional_text(sink, point->command);
    }
    sink_puts(sink, "\n");
}

void sweep_write_csv(Sink *sink, const Sweep *sweep)
{
    write_header(sink, sweep);
    for (guint index = 0; index < sweep->point_count; index++)
        if (sweep->points[index].status != SWEEP_STATUS_SKIPPED)
            write_row(sink, sweep, index);
}

bool sweep_has_seed_statistics(const Sweep *sweep)
{
    for (guint index = 0; index < sweep->point_count; index++)
        if (sweep->points[index].status == SWEEP_STATUS_SKIPPED)
            return false;
    const SweepDimension *seeds = sweep_find_dimension(sweep, SWEEP_ROLE_SEED);
    return seeds && seeds->value_count > 1;
}

static void write_spread(Sink *sink, SweepSpread spread)
{
    sink_printf(sink, "%u", spread.count);
    if (spread.count == 0) {
        sink_puts(sink, ",,,,\n");
        return;
    }
    write_number(sink, round(spread.mean) / TIME_NS);
    write_number(sink, round(spread.standard_deviation) / TIME_NS);
    write_time(sink, spread.min);
    write_time(sink, spread.max);
    sink_puts(sink, "\n");
}

void sweep_write_seed_csv(Sink *sink, const Sweep *sweep)
{
    const SweepDimension *seeds = sweep_find_dimension(sweep, SWEEP_ROLE_SEED);
    const SweepDimension *end = sweep->dimensions + sweep->dimension_count;
    for (const SweepDimension *dimension = sweep->dimensions; dimension < end; dimension++) {
        if (dimension != seeds) {
            write_text(sink, dimension->name);
            sink_puts(sink, ",");
        }
    }
    sink_puts(sink, SEED_COLUMNS "\n");
    for (guint index = 0; index < sweep->point_count; index++) {
        if (sweep_get_value_index(seeds, index) > 0)
            continue;
        for (const SweepDimension *dimension = sweep->dimensions; dimension < end; dimension++) {
            if (dimension != seeds) {
                write_value(sink, dimension, index);
                sink_puts(sink, ",");
            }
        }
        write_spread(sink, sweep_compute_spread(sweep, seeds, index));
    }
}
