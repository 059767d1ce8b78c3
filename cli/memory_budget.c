#include "cli/memory_budget.h"

#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define CGROUP_ROOT "/sys/fs/cgroup"

/* glibc maps a stack and a 64 MiB malloc arena for each thread, which leaves as much for a run. */
static constexpr gint64 THREAD_ADDRESS_SPACE_BYTES = 144 << 20;

/* The least memory.max of the process's control group (version 2) and its ancestors. */
static gint64 read_cgroup_limit(void)
{
    gint64 limit = G_MAXINT64;
    g_autofree char *text = nullptr;
    char *entry = g_file_get_contents("/proc/self/cgroup", &text, nullptr, nullptr)
                      ? strstr(text, "0::/")
                      : nullptr;
    if (!entry)
        return limit;
    char *group = entry + strlen("0::");
    for (char *end = group + strcspn(group, "\n"); end; end = strrchr(group, '/')) {
        *end = '\0';
        g_autofree char *path = g_strconcat(CGROUP_ROOT, group, "/memory.max", nullptr);
        g_autofree char *value = nullptr;
        if (g_file_get_contents(path, &value, nullptr, nullptr) && g_ascii_isdigit(*value))
            limit = MIN(limit, g_ascii_strtoll(value, nullptr, 10));
    }
    return limit;
}

MemoryBudget memory_budget_detect(void)
{
    struct rlimit address_space = {.rlim_cur = RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &address_space);
    gint64 physical_bytes = (gint64)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    gint64 cgroup_bytes = read_cgroup_limit();
    return (MemoryBudget){MIN(physical_bytes, cgroup_bytes) / 2,
                          (gint64)(address_space.rlim_cur / 2)};
}

guint memory_budget_limit_threads(const MemoryBudget *budget, guint thread_count)
{
    return (guint)CLAMP(budget->address_space_bytes / THREAD_ADDRESS_SPACE_BYTES, 1, thread_count);
}

gint64 memory_budget_get_available(gconstpointer data)
{
    const MemoryBudget *budget = data;
    g_autofree char *text = nullptr;
    if (!g_file_get_contents("/proc/self/statm", &text, nullptr, nullptr))
        return budget->resident_bytes;
    char *next = nullptr;
    gint64 mapped_bytes = g_ascii_strtoll(text, &next, 10) * sysconf(_SC_PAGESIZE);
    gint64 resident_bytes = g_ascii_strtoll(next, nullptr, 10) * sysconf(_SC_PAGESIZE);
    return MIN(budget->resident_bytes - resident_bytes, budget->address_space_bytes - mapped_bytes);
}
