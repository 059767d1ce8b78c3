#include "cli/progress.h"

#include "backends/io/output_stream.h"
#include "base/units.h"
#include "cli/sweep/runner.h"

#include <stdio.h>

static constexpr int DELAY_US = G_USEC_PER_SEC;
static constexpr int INTERVAL_US = G_USEC_PER_SEC / 10;
#define ERASE_LINE "\r\033[K"

static void draw_progress(gpointer data, const char *phase, gint64 done, gint64 total)
{
    ProgressLine *line = data;
    if (!phase) {
        progress_erase(line);
        return;
    }
    gint64 now = g_get_monotonic_time();
    if (now < line->next_draw_time)
        return;
    *line = (ProgressLine){.next_draw_time = now + INTERVAL_US, .is_visible = true};
    if (g_str_equal(phase, PROGRESS_PHASE_SWEEPING))
        (void)fprintf(stderr, ERASE_LINE "%s: %s of %s points", phase,
                      units_format_count(done).text, units_format_count(total).text);
    else if (total > 0)
        (void)fprintf(stderr, ERASE_LINE "%s: %.0f%%", phase, 100 * (double)done / (double)total);
    else if (g_str_equal(phase, PROGRESS_PHASE_WRITING))
        (void)fprintf(stderr, ERASE_LINE "%s: %s", phase, units_format_bytes(done).text);
    else
        (void)fprintf(stderr, ERASE_LINE "%s: %s", phase, units_format_count(done).text);
}

Progress progress_start(ProgressLine *line)
{
    *line = (ProgressLine){.next_draw_time = g_get_monotonic_time() + DELAY_US};
    return (Progress){draw_progress, line};
}

void progress_erase(ProgressLine *line)
{
    if (line->is_visible)
        (void)fputs(ERASE_LINE, stderr);
    line->is_visible = false;
}
