/* The keys of `truth` for --instrument. */
#pragma once

#include "backends/common/json_writer.h"
#include "backends/common/writer.h"

/* Writes the member "instrument". */
void truth_write_instrumentation(JsonWriter *json, const WriterContext *context);
