/* --tolerance: the value of a variable at which a run becomes longer by a given percentage. */
#pragma once

#include "cli/config.h"
#include "cli/sweep/variable.h"

typedef struct {
    Variable variable;
    double percent;
} Tolerance;

/* Parses "NAME:P%". Errors are NCSIM_ERROR_USAGE. */
Tolerance *tolerance_parse(const char *text, const Program *program, GError **error);
void tolerance_free(Tolerance *tolerance);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tolerance, tolerance_free)

/* Fails with an NCSIM_ERROR_USAGE unless the variable is a number that `config` can vary. */
bool tolerance_check(const Tolerance *tolerance, const Config *config, GError **error);

typedef struct {
    SweepValue value; /* the caller frees `text` */
    Time end;         /* of the run with `value` */
} ToleranceResult;

/* Finds the value nearest to that of `config` whose run is at least the percentage longer than
 * `base_end`, if the end time is monotonic between the two. */
bool tolerance_search(const Tolerance *tolerance, const Config *config, Time base_end,
                      ToleranceResult *result, GError **error);
