/* The ranges of --sweep: those of the language, with units and decimals. */
#pragma once

#include "backends/sweep/sweep.h"

/* Appends new strings to `values`: those of the range whose `item_count` items are the first terms
 * and then the bound. A number without a suffix has `bare_unit`. Errors are NCSIM_ERROR_USAGE. */
bool range_expand(const char *const *items, guint item_count, SweepUnit bare_unit,
                  GPtrArray *values, GError **error);

/* Returns the unit of all `texts`, or SWEEP_UNIT_CATEGORY unless they are numbers of one unit. */
SweepUnit find_common_unit(const char *const *texts, guint count, SweepUnit bare_unit);
