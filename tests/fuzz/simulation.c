/* Any program yields an error, or a run that satisfies the invariants and that a back end can
 * write.
 *
 * The input is the pattern. Its first bytes also select the options, so a fuzzer can vary them
 * inside a leading comment. */
#include "cli/run_backends.h"
#include "tests/fuzz/targets.h"

/* One alternative is selected from each row; '|' separates them. */
static const char *const option_groups[] = {
    "-T4|-T1|-T2|-T3|-T5|-T8|-T9|-T12|-T16",
    "--network=logical|-M1|-H2:0,2:3|-H2:1,2:4,...|--network=loggops|"
    "--network=loggops,S=0,O=3 --collectives=barrier=tree,bcast=linear,allreduce=ring|"
    "--network=loggops,L=0,o=0,g=0,G=0 --collectives=reduce=linear,allreduce=recursive-doubling|"
    "--network=star --collectives=gather=linear,scatter=linear,allgather=bruck,alltoall=bruck,"
    "reduce-scatter=ring,allreduce=double-tree,bcast=scatter-allgather,reduce=reduce-scatter|"
    "--network=star --noise=jitter=20%|--network=star,eager=0,latency=0|--network=torus|"
    "--network=torus,sharing=hops,header=16 --collectives=bcast=pipelined|"
    "--network=fattree --collectives=allreduce=reduce-scatter|"
    "--network=dragonfly --noise=period=1ms,detour=25us",
    /* Excludes back ends that write to the terminal or create directories. */
    "--backend=truth|--backend=paraver|--backend=paraver -D1 -E1|--backend=analysis|"
    "--backend=chrome|--backend=cms|--backend=xray|--backend=callgrind|--backend=events|"
    "--backend=svg|--backend=html|--backend=messages",
    "-O0|-O1|-O2.5ns",
    "--repeat=1|--repeat=1|--repeat=3|-K1",
};

/* These replace the row of models if its byte is not ASCII. */
static constexpr gsize MODEL_ROW = 1;
static const char machine_group[] =
    "--network=star,overhead=300,copy-bandwidth=2GB/s,handshake=5us,eager=100,eager-buffer=200|"
    "--network=torus,sharing=hops,overhead=1us,latency=0 --node=tasks=2|"
    "--network=star --node=tasks=3,nics=2 --placement=random --collectives=allreduce=hierarchical|"
    "--network=fattree,rails=1,handshake=1us --node=tasks=4,nics=4 --placement=cyclic|"
    "--network=fattree,shape=2x2x2x4x2,routing=ecmp --link=leaf0:spine1,down|"
    "--network=fattree,shape=4x4x2,routing=adaptive "
    "--link=leaf0:spine0,bandwidth=1MB/s,latency=9us|"
    "--network=dragonfly,shape=4x2x2,routing=adaptive,overhead=50 --noise=slow-task=0,slowdown=3|"
    "--network=torus,shape=4x4 --link=node0:node1,down|--network=star,shape=16 "
    "--link=node0:switch,down|"
    "--network=fattree,model=packet,routing=spray,overhead=100 --node=tasks=2|"
    "--network=star,model=packet,flow-control=none,buffer=16KiB,congestion-control=window|"
    "--network=loggops --node=tasks=3 --collectives=allreduce=hierarchical";

static GStrv select_arguments(const guint8 *data, gsize size)
{
    g_autoptr(GString) line = g_string_new("fuzz.ncptl --threads=1");
    for (gsize row = 0; row < G_N_ELEMENTS(option_groups); row++) {
        guint byte = row + 1 < size ? data[row + 1] : 0;
        g_auto(GStrv) alternatives = g_strsplit(
            row == MODEL_ROW && byte > G_MAXINT8 ? machine_group : option_groups[row], "|", 0);
        g_string_append_printf(line, " %s", alternatives[byte % g_strv_length(alternatives)]);
    }
    return g_strsplit(line->str, " ", 0);
}

static void dry_run_backends(const Config *config, const Run *run)
{
    g_autoptr(Output) output = create_output(config);
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) error = nullptr;
    output_begin_dry_run(output);
    run_backends(config, (WriterContext){.run = run, .output = output, .notes = notes}, &error);
    /* LOGS expressions are evaluated by the writer, and may fail. */
    g_assert_true(!error || error->code == NCSIM_ERROR_PATTERN);
}

void fuzz_simulation(const guint8 *data, gsize size)
{
    if (fuzz_may_leave_directory(data, size))
        return;
    g_autoptr(Source) source = source_new("fuzz.ncptl", (const char *)data, size, nullptr);
    g_autoptr(Program) program = source ? program_parse(source, nullptr) : nullptr;
    if (!program)
        return;
    g_auto(GStrv) argv = select_arguments(data, size);
    g_autoptr(Arguments) arguments = arguments_split((const char *const *)argv);
    g_autoptr(GError) error = nullptr;
    if (!arguments_bind(arguments, program, &error))
        return; /* the pattern declares one of these options itself */
    g_autoptr(Config) config = config_new(arguments, program, nullptr, &error);
    g_assert_no_error(error);
    g_autoptr(Run) run = fuzz_checked_run(program, config->settings);
    if (run)
        dry_run_backends(config, run);
}
