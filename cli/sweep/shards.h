/* Shards that share a stem. Each stores its rows in a file of its own, and then builds
 * STEM.sweep.csv from the files of all shards that have finished. That needs no lock, which the
 * hosts of a cluster might not share. */
#pragma once

#include "cli/sweep/runner.h"

/* Whether the plan is one of several shards, and writes files. */
bool sweep_is_merged_from_shards(const SweepPlan *plan);

/* Stages the shard's own file in `output`. */
bool shard_write_rows(const SweepRun *run, Output *output, GError **error);

/* Call after that file is committed. Writes and commits STEM.sweep.csv through `output`, and sets
 * `*finished_count` to the number of shards in it. */
bool shards_merge(const SweepPlan *plan, Output *output, CommitWaitFunc report_wait,
                  guint *finished_count, GError **error);
