/* The writers of reports. */
#pragma once

#include "backends/common/writer.h"

bool analysis_write(const WriterContext *context, GError **error);
bool events_write(const WriterContext *context, GError **error);
bool interpret_write(const WriterContext *context, GError **error);
bool messages_write(const WriterContext *context, GError **error);
bool stats_write(const WriterContext *context, GError **error);
bool truth_write(const WriterContext *context, GError **error);
