/* The JSON objects that the analysis and the page have in common. */
#pragma once

#include "backends/common/json_writer.h"
#include "sim/analysis/critical_path.h"

static inline void json_write_costs(JsonWriter *json, const char *key, const Time costs[COST_COUNT])
{
    json_begin_object(json, key);
    for (Cost cost = 0; cost < COST_COUNT; cost++)
        json_write_time(json, cost_get_name(cost), costs[cost]);
    json_end_object(json);
}

static inline void json_write_waits(JsonWriter *json, const char *key,
                                    const TimeSum waiting[WAIT_COUNT])
{
    json_begin_object(json, key);
    for (WaitCause cause = 0; cause < WAIT_COUNT; cause++)
        json_write_time(json, wait_cause_get_name(cause), waiting[cause]);
    json_end_object(json);
}

static inline void json_write_delays(JsonWriter *json, const char *key,
                                     const Time delays[DELAY_CAUSE_COUNT])
{
    json_begin_object(json, key);
    for (DelayCause cause = 0; cause < DELAY_CAUSE_COUNT; cause++)
        json_write_time(json, delay_cause_get_name(cause), delays[cause]);
    json_end_object(json);
}
