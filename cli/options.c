#include "cli/options.h"

#include <string.h>

/* Most rows have no heading. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

const OptionSpec option_table[OPTION_COUNT] = {
    [OPTION_PROGRAM] = {"program", 0, true, "TEXT", "the pattern itself, instead of a file",
                        "The run", OPTION_NOT_SWEEPABLE},
    [OPTION_TASKS] = {"tasks", 'T', true, "N",
                      "default: as many as the pattern names by number, and at least 4 if it "
                      "works for any number"},
    [OPTION_SEED] = {"seed", 'S', false, "N",
                     "random seed (default 1); 0 picks one and reports it"},
    [OPTION_KILL_REPS] = {"kill-reps", 'K', true, "0|1", "run counted and timed loops only once"},
    [OPTION_COMP_TIME] = {"comp-time", 'O', true, "T",
                          "time of each event that is not communication: ticks, or with a unit "
                          "as in 2.5us (default: the stated time of COMPUTES and SLEEPS, else 0)",
                          "Time"},
    [OPTION_EVENT_TIME] = {"event-time", 'P', true, "NS", "length of a tick (default 1000)"},
    [OPTION_HIERARCHY] = {"hierarchy", 'H', true, "SIZE[:TICKS],...",
                          "latencies under the logical clock, level by level, as in 4:1,8:10"},
    [OPTION_MCASTSYNC] = {"mcastsync", 'M', true, "0|1",
                          "under the logical clock, a multicast synchronizes its tasks"},
    [OPTION_NETWORK] =
        {"network", 0, true, "MODEL[,KEY=VALUE...]",
         "logical (default); loggops, with keys L o g G O S; star, torus, fattree, "
         "dragonfly or graph, with keys shape bandwidth latency eager eager-buffer header sharing "
         "routing oversubscription rails file overhead copy-bandwidth handshake; with model=packet "
         "also mtu flow-control xoff xon buffer rto congestion-control window ecn",
         .flags = OPTION_HAS_KEYS | OPTION_HAS_SUBJECT, .valueless_key = "rails"},
    [OPTION_COLLECTIVES] =
        {"collectives", 0, true, "KEY=ALGORITHM,...",
         "the algorithms below, under a physical model (default auto: the least predicted time); "
         "segment=SIZE is the segment size of a pipelined algorithm",
         .flags = OPTION_HAS_KEYS},
    [OPTION_NOISE] = {"noise", 0, true, "KEY=VALUE,...",
                      "noise in computation times: jitter=5%, period=1ms,detour=25us or "
                      "slow-task=5,slowdown=2",
                      .flags = OPTION_HAS_KEYS},
    [OPTION_NODE] = {"node", 0, true, "KEY=VALUE,...",
                     "tasks per node, and the node's own links, as in "
                     "tasks=8,bandwidth=450GB/s,latency=1us,nics=8",
                     "The machine", OPTION_PATTERN_HAS_PRECEDENCE | OPTION_HAS_KEYS},
    [OPTION_PLACEMENT] = {"placement", 0, true, "block|cyclic|random|FILE.csv",
                          "tasks to nodes (default block); the file has the columns task,node",
                          .flags = OPTION_PATTERN_HAS_PRECEDENCE},
    [OPTION_LINK] = {"link", 0, true, "END:END,CHANGE...",
                     "change one link, as in leaf0:spine1,bandwidth=100MB/s; also latency=T and "
                     "down; may be repeated",
                     .flags = OPTION_PATTERN_HAS_PRECEDENCE | OPTION_REPEATABLE | OPTION_HAS_KEYS |
                              OPTION_HAS_SUBJECT,
                     .valueless_key = "down"},
    [OPTION_CALIBRATE] = {"calibrate", 0, false, "FILE[,FILE...]",
                          "print the value for --network that fits the output of osu_latency, "
                          "osu_bw or IMB PingPong; takes no pattern",
                          .flags = OPTION_PATTERN_HAS_PRECEDENCE | OPTION_NOT_SWEEPABLE},
    [OPTION_BACKEND] = {"backend", 0, false, "NAME[,NAME...]",
                        "what to write (default: by the extension of --output, else paraver)",
                        "Output", OPTION_NOT_SWEEPABLE},
    [OPTION_OUTPUT] = {"output", 'o', false, "STEM",
                       "where to write (default: the pattern's name); - is standard output",
                       .flags = OPTION_NOT_SWEEPABLE},
    [OPTION_COMPRESS] = {"compress", 0, false, "gzip|zstd",
                         "also chosen by .gz or .zst on --output", .flags = OPTION_NOT_SWEEPABLE},
    [OPTION_VIEW] = {"view", 0, true, "tasks=A-B,from=T,to=T",
                     "the part of the run that text, svg, network and html show",
                     .flags = OPTION_PATTERN_HAS_PRECEDENCE | OPTION_HAS_KEYS},
    [OPTION_CONC_SOURCE] = {"conc-source", 'R', true, "0|1",
                            "Paraver events for source lines (default 1)"},
    [OPTION_CONC_EVENTS] = {"conc-events", 'E', true, "0|1",
                            "Paraver events for the kinds of operation"},
    [OPTION_DIMEMAS_EVENTS] = {"dimemas-events", 'D', true, "0|1",
                               "Paraver events for MPI calls, which Dimemas can replay"},
    [OPTION_REPEAT] = {"repeat", 0, false, "N", "run the whole pattern N times", "Fixtures"},
    [OPTION_TRACE_SIZE] = {"trace-size", 0, false, "SIZE",
                           "repeat until the first back end's output has this size, as in 10G"},
    [OPTION_INSTRUMENT] = {"instrument", 0, true, "FEATURE,...",
                           "add what real tracers record: threads=N, counters, callers, startup, "
                           "clock, local-ids, call-variants, or all",
                           .flags = OPTION_PATTERN_HAS_PRECEDENCE | OPTION_HAS_KEYS},
    [OPTION_DAMAGE] = {"damage", 0, false, "KIND[:COUNT],...", "inject faults into the output"},
    [OPTION_SWEEP] = {"sweep", 0, false, "NAME=V1,V2,...",
                      "run once for each value of an option (tasks), a key (network.latency) or an "
                      "option of the pattern; 8,16,32,...,4096 is a range; repeat it for a product",
                      "Sweeps",
                      OPTION_PATTERN_HAS_PRECEDENCE | OPTION_NOT_SWEEPABLE | OPTION_REPEATABLE},
    [OPTION_SWEEP_SHARD] = {"sweep-shard", 0, false, "K/N",
                            "only the points whose index mod N is K",
                            .flags = OPTION_PATTERN_HAS_PRECEDENCE | OPTION_NOT_SWEEPABLE},
    [OPTION_TOLERANCE] = {"tolerance", 0, false, "NAME:5%",
                          "find the value of NAME at which the run becomes 5% longer",
                          .flags = OPTION_PATTERN_HAS_PRECEDENCE | OPTION_NOT_SWEEPABLE},
    [OPTION_THREADS] = {"threads", 0, false, "N",
                        "for sweeps, writing and compression (default: up to the number of CPUs in "
                        "the affinity mask)",
                        "General", OPTION_NOT_SWEEPABLE},
    [OPTION_MAX_EVENTS] = {"max-events", 0, false, "N",
                           "maximum number of operations (default 4G)"},
    [OPTION_QUIET] = {"quiet", 0, false, nullptr, "no summary and no progress",
                      .flags = OPTION_NOT_SWEEPABLE},
    [OPTION_HELP] = {"help", 0, false, nullptr, "this text; after a pattern, its options too",
                     .flags = OPTION_NOT_SWEEPABLE},
    [OPTION_VERSION] = {"version", 0, false, nullptr, "print the version",
                        .flags = OPTION_NOT_SWEEPABLE},
};

OptionId option_find(const char *option_name)
{
    bool is_long = option_name[1] == '-';
    const char *name = option_name + 2;
    if (is_long && strncmp(name, OPTION_PREFIX, strlen(OPTION_PREFIX)) == 0)
        name += strlen(OPTION_PREFIX);
    OptionId id = 0;
    for (; id < OPTION_COUNT; id++)
        if (is_long ? g_str_equal(name, option_table[id].name)
                    : option_name[1] == option_table[id].short_name)
            break;
    return id;
}
