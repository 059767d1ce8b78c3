/* Readable names for what a sweep varies. */
#pragma once

#include "backends/sweep/sweep.h"

/* Returns a copy of `sweep` that shares its points. If an option of the pattern has a description
 * such as "1 linear, 2 tree" that names each swept value, the copy has these names as its values,
 * and SWEEP_UNIT_CATEGORY. */
Sweep *named_sweep_new(const Sweep *sweep);
void named_sweep_free(Sweep *sweep);

/* "Tasks", "Retransmission timeout"; null if ncsim has no title for the dimension. */
const char *dimension_get_title(const SweepDimension *dimension);
