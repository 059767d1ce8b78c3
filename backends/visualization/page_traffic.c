#include "backends/visualization/page_json.h"
#include "sim/analysis/communication_matrix.h"
#include "sim/analysis/critical_path.h"

#include <math.h>

static constexpr int MAX_TASK_BINS = 64;
static constexpr int MATRIX_CELL_BYTES = 16;

/* Writes the mean times of each task bin. */
static void write_task_times(JsonWriter *json, const Run *run, TaskBins task_bins)
{
    page_begin_long_array(json, "taskTimes");
    for (guint32 task_bin = 0; task_bin < task_bins.bin_count; task_bin++) {
        guint32 first = task_bins_get_first_task(task_bins, task_bin);
        guint32 task_count = task_bins_get_last_task(task_bins, task_bin) - first + 1;
        TimeSum computing = 0, overhead = 0, transfer = 0, waiting = 0;
        for (guint32 task = first; task < first + task_count; task++) {
            computing += run->task_breakdowns[task].computing;
            overhead += run->task_breakdowns[task].overhead;
            transfer += run->task_breakdowns[task].transfer;
            waiting += run->task_breakdowns[task].waiting;
        }
        json_begin_object(json, nullptr);
        json_write_time(json, "computation", computing / task_count);
        json_write_time(json, "overhead", (overhead - transfer) / task_count);
        if (run->analysis->has_task_transfer)
            json_write_time(json, "transfer", transfer / task_count);
        json_write_time(json, "waiting", waiting / task_count);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_matrix(JsonWriter *json, const char *key, const Run *run, TrafficKind traffic,
                         TaskBins task_bins)
{
    g_autoptr(GArray) cells = communication_matrix_new(run, traffic, task_bins.tasks_per_bin);
    page_begin_long_array(json, key);
    for (guint i = 0; i < cells->len; i++) {
        const MatrixCell *cell = &g_array_index(cells, MatrixCell, i);
        json_begin_array(json, nullptr);
        json_write_int(json, nullptr, cell->from);
        json_write_int(json, nullptr, cell->to);
        json_write_int(json, nullptr, cell->message_count);
        json_write_int(json, nullptr, cell->bytes);
        json_end_array(json);
    }
    json_end_array(json);
}

void page_write_traffic(JsonWriter *json, const TimelineView *view, gint64 max_list_bytes)
{
    gint64 max_cells =
        page_limit_count((gint64)MAX_TASK_BINS * MAX_TASK_BINS, max_list_bytes, MATRIX_CELL_BYTES);
    TaskBins task_bins = task_bins_make(view->run->task_count, (guint32)sqrt((double)max_cells));
    json_write_int(json, "chartTasksPerBin", task_bins.tasks_per_bin);
    write_task_times(json, view->run, task_bins);
    write_matrix(json, "matrix", view->run, TRAFFIC_POINT_TO_POINT, task_bins);
    write_matrix(json, "collectiveMatrix", view->run, TRAFFIC_INSIDE_COLLECTIVES, task_bins);
}
