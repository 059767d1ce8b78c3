/* The options --sweep and --sweep-shard, and the command line of each point. */
#pragma once

#include "cli/sweep/job_pool.h"
#include "cli/sweep/tolerance.h"

typedef struct {
    Arguments *arguments;
    Config *config; /* borrows `arguments` */
} PointOptions;

typedef struct {
    Arguments *arguments; /* of the sweep, with the seed that --seed=0 picked */
    const char *epoch;
    Sweep sweep;         /* without `points` */
    Variable *variables; /* by dimension */
    guint shard_index, shard_count;
    Tolerance *tolerance; /* or null */
    bool is_seed_random;
    GPtrArray *inputs; /* the paths that any point reads */
    /* Those of point 0, for the options that cannot vary, such as --output. */
    PointOptions first_point;
    GPtrArray *point_backends; /* the selected back ends that write files for each point */
    GPtrArray *chart_backends; /* those that show all points */
} SweepPlan;

/* As config_new(), for arguments with --sweep. Validates only point 0. */
SweepPlan *sweep_plan_new(const Arguments *arguments, const Program *program, const char *epoch,
                          GError **error);
void sweep_plan_free(SweepPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SweepPlan, sweep_plan_free)

/* Validates all points, in all shards, and reports the first invalid one. */
bool sweep_plan_check(const SweepPlan *plan, const JobPoolOptions *pool, GError **error);

guint sweep_plan_count_shard_points(const SweepPlan *plan, guint shard_index);
/* Returns a new string: the command of the whole sweep. `backend_names` may be null. */
char *sweep_plan_format_command(const SweepPlan *plan, const char *backend_names);

/* `options` needs point_options_clear() even on failure. Thread-safe. */
bool point_options_init(PointOptions *options, const SweepPlan *plan, guint point_index,
                        GError **error);
void point_options_clear(PointOptions *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PointOptions, point_options_clear)
