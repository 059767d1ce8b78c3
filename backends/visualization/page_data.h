/* The JSON document of one run, from the sections in page_json.h. */
#pragma once

#include "backends/visualization/page_json.h"

/* Writes the members of the root object, except page_write_source_text()'s. `window` must pass
 * timeline_view_check_window(). The detail of the timeline and of the other lists is reduced to
 * take about `max_bytes` in all; their counts and totals stay exact. */
bool page_write_run(JsonWriter *json, const WriterContext *context, const ViewWindow *window,
                    gint64 max_bytes, GError **error);
