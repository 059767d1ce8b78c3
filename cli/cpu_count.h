/* The number of CPUs on which the process may run. */
#pragma once

/* Returns 0 if it is unknown. */
int count_available_cpus(void);
