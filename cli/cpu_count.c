#include "cli/cpu_count.h"

#include <sched.h>

/* The largest CONFIG_NR_CPUS of Linux. */
static constexpr int MAX_CPU_COUNT = 8192;

/* Reads the affinity mask, which g_get_num_processors() ignores in GLib 2.74. */
int count_available_cpus(void)
{
    cpu_set_t mask[MAX_CPU_COUNT / CPU_SETSIZE] = {};
    sched_getaffinity(0, sizeof mask, mask);
    return CPU_COUNT_S(sizeof mask, mask);
}
