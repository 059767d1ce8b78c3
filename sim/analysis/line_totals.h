/* Totals and collective algorithms by source line. */
#pragma once

#include "sim/analysis/critical_path.h"
#include "sim/schedule/schedule.h"

typedef struct {
    guint32 line;
    SiteTotals totals; /* `count` excludes OP_NEWSTMT and OP_ENTER_LOOP */
    TimeBreakdown breakdown;
} LineTotals;

/* Returns a LineTotals for each line with an operation or with time on the critical path, sorted by
 * line. Needs RECORD_ANALYSIS. */
GArray *line_totals_new(const Run *run);

/* Returns an AlgorithmUse for each distinct line, routine and algorithm, sorted by line, routine
 * and `min_bytes`. Its `site` is one of those on the line. Omits sites that no task reached. */
GArray *line_algorithms_new(const Run *run);

Time breakdown_sum_path(const TimeBreakdown *breakdown);
