/* The parts of the page of a sweep. sweep_data.js documents the schema of its JSON. */
#pragma once

#include "backends/sweep/writer.h"
#include "backends/visualization/page_json.h"
#include "backends/visualization/page_template.h"

/* `run_page` is the document that the page opens in a frame. */
PageTemplate sweep_page_build_template(const PageTemplate *run_page);
/* The dimensions, and each point's status and critical path. */
void sweep_page_write_points(JsonWriter *json, const Sweep *sweep);
/* The data of the points' own pages, in at most `max_bytes`. Reduces their detail, and only then
 * their number. */
bool sweep_page_write_runs(JsonWriter *json, const SweepWriterContext *context, gint64 max_bytes,
                           GError **error);
