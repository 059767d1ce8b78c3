#include "base/error.h"
#include "sim/machine/hierarchy.h"
#include "tests/unit/unit.h"

TEST(latency_is_that_of_the_lowest_common_level)
{
    static const struct {
        gint64 latency;
        const char *text;
        guint32 a, b;
    } cases[] = {
        {1, "tasks", 0, 15},      {7, "tasks:7", 3, 3},       {1, "2", 2, 3},
        {2, "2", 1, 2},           {0, "2:0,2:3", 0, 1},       {3, "2:0,2:3", 0, 3},
        {4, "2:0,2:3", 3, 4},     {13, "2:1,2:4,...", 0, 15}, {9, " 2:1, 2:4, ... ", 0, 4},
        {2, "1:2,1:3,4:1", 5, 5}, {6, "1:2,1:3,4:1", 5, 6},   {5, "100:5,2:1", 0, 15},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree Hierarchy *hierarchy = hierarchy_parse(cases[i].text, 16, nullptr);
        CHECK(hierarchy != nullptr &&
                  hierarchy_get_latency(hierarchy, cases[i].a, cases[i].b) == cases[i].latency,
              "%s between %u and %u", cases[i].text, cases[i].a, cases[i].b);
    }
}

TEST(malformed_levels_are_usage_errors)
{
    static const char *const cases[] = {"",      "0",       "2:",  "2:-1",  "x",  "...",
                                        "1,...", "2,...,2", "2,,", "2:1:1", "9e9"};
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = nullptr;
        g_autofree Hierarchy *hierarchy = hierarchy_parse(cases[i], 16, &error);
        CHECK(hierarchy == nullptr && g_error_matches(error, NCSIM_ERROR, NCSIM_ERROR_USAGE),
              "'%s'", cases[i]);
    }
}
