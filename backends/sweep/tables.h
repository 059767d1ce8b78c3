/* The tables of a sweep, as CSV and for the terminal. They omit points of other shards. */
#pragma once

#include "backends/sweep/sweep.h"

#define SWEEP_CSV_EXTENSION ".sweep.csv"

/* A header, and one line for each point. */
void sweep_write_csv(Sink *sink, const Sweep *sweep);
/* Whether a CSV file may have a column `name` that is not a dimension's. */
bool sweep_is_fixed_column(const char *name);

/* Whether the sweep has several seeds, and the results of all points. */
bool sweep_has_seed_statistics(const Sweep *sweep);
/* The mean and spread of the end time over the seeds, for each combination of the other values. */
void sweep_write_seed_csv(Sink *sink, const Sweep *sweep);

/* The points in aligned columns, then the statistics over seeds if there are any. */
void sweep_write_table(Sink *sink, const Sweep *sweep);
