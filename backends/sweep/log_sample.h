/* A copy of a run's LOGS tables that outlives the run and has a bounded size. */
#pragma once

#include "backends/common/logs/logs.h"

constexpr guint LOG_SAMPLE_MAX_TABLE_COUNT = 6;
constexpr guint LOG_SAMPLE_MAX_COLUMN_COUNT = 12;
constexpr guint LOG_SAMPLE_MAX_ROW_COUNT = 500;

/* Returns a new array of LogTable: the first tables, each with its first columns and at most
 * `max_row_count` evenly spaced rows. Returns null on an error in the pattern. */
GArray *log_sample_new(const WriterContext *context, gsize max_row_count, GError **error);
