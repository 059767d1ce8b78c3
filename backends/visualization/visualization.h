/* The writers of timeline diagrams, of the network view, and of the chart of a sweep. */
#pragma once

#include "backends/common/writer.h"
#include "backends/sweep/writer.h"
#include "backends/visualization/view_window.h"

/* WriterContext.options is a ViewWindow. */
bool html_write(const WriterContext *context, GError **error);
bool network_view_write(const WriterContext *context, GError **error);
bool svg_write(const WriterContext *context, GError **error);
bool terminal_write(const WriterContext *context, GError **error);

bool html_write_sweep(const SweepWriterContext *context, GError **error);
bool svg_write_sweep(const SweepWriterContext *context, GError **error);
