/* The fuzz targets. Each takes any bytes, and aborts if an invariant fails. */
#pragma once

#include "sim/simulate.h"

constexpr int FUZZ_MAX_EVENTS = 2000;

void fuzz_pattern(const guint8 *data, gsize size);
void fuzz_simulation(const guint8 *data, gsize size);
void fuzz_options(const guint8 *data, gsize size);
void fuzz_table(const guint8 *data, gsize size);
void fuzz_benchmark(const guint8 *data, gsize size);
void fuzz_graph(const guint8 *data, gsize size);
void fuzz_placement(const guint8 *data, gsize size);

/* An error in an input file starts with the file's name, and is valid UTF-8. */
void fuzz_check_file_error(const GError *error, const Source *source);
/* Whether FILE_DATA could name a file outside the current directory. */
bool fuzz_may_leave_directory(const guint8 *data, gsize size);
/* Simulates at most FUZZ_MAX_EVENTS operations, and checks the result. Null if the run failed. */
Run *fuzz_checked_run(const Program *program, Settings settings);
