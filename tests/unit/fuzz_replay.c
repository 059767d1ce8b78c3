/* Replays the seed corpus and the regression inputs. A target aborts if an invariant fails. */
#include "tests/fuzz/targets.h"
#include "tests/unit/unit.h"

static void replay_inputs(const char *name, void (*target)(const guint8 *data, gsize size))
{
    g_autofree char *directory_path = g_build_filename(FUZZ_INPUTS, name, nullptr);
    g_autoptr(GDir) directory = g_dir_open(directory_path, 0, nullptr);
    guint count = 0;
    for (const char *file; directory && (file = g_dir_read_name(directory)); count++) {
        g_autofree char *path = g_build_filename(directory_path, file, nullptr);
        g_autofree char *data = nullptr;
        gsize size;
        g_print("replaying %s\n", path);
        if (CHECK(g_file_get_contents(path, &data, &size, nullptr), "cannot read %s", path))
            target((const guint8 *)data, size);
    }
    CHECK(count > 0, "no inputs in %s", directory_path);
}

TEST(options_inputs_pass_their_fuzz_target)
{
    replay_inputs("options", fuzz_options);
}

TEST(pattern_inputs_pass_their_fuzz_target)
{
    replay_inputs("pattern", fuzz_pattern);
}

TEST(simulation_inputs_pass_their_fuzz_target)
{
    replay_inputs("simulation", fuzz_simulation);
}

TEST(table_inputs_pass_their_fuzz_target)
{
    replay_inputs("table", fuzz_table);
}

TEST(benchmark_inputs_pass_their_fuzz_target)
{
    replay_inputs("benchmark", fuzz_benchmark);
}

TEST(graph_inputs_pass_their_fuzz_target)
{
    replay_inputs("graph", fuzz_graph);
}

TEST(placement_inputs_pass_their_fuzz_target)
{
    replay_inputs("placement", fuzz_placement);
}
