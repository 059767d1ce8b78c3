/* The memory that the concurrent points of a sweep may use: half of what the process can have. */
#pragma once

#include <glib.h>

typedef struct {
    gint64 resident_bytes;      /* from the physical memory and the control group */
    gint64 address_space_bytes; /* from RLIMIT_AS */
} MemoryBudget;

MemoryBudget memory_budget_detect(void);
/* Returns `thread_count`, or fewer if the budget lacks the address space for that many. */
guint memory_budget_limit_threads(const MemoryBudget *budget, guint thread_count);
/* The bytes that are left of the MemoryBudget `data`; negative if it is exceeded. */
gint64 memory_budget_get_available(gconstpointer data);
