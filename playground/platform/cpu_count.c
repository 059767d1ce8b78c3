#include "cli/cpu_count.h"

int count_available_cpus(void)
{
    return 1;
}
