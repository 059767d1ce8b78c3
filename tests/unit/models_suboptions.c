/* --network, --collectives and --noise: valid values, and the errors for invalid ones. */
#include "base/error.h"
#include "sim/collectives/algorithms.h"
#include "sim/machine/noise.h"
#include "sim/models/network.h"
#include "tests/unit/unit.h"

static void check_description(const char *text, guint32 task_count, const char *expected)
{
    g_autoptr(Network) network = network_parse(text, task_count, nullptr);
    if (!CHECK(network != nullptr, "%s is rejected", text))
        return;
    g_autofree char *description = network_describe(network);
    CHECK_CONTAINS(description, expected);
    g_autoptr(Network) reparsed = network_parse(description, task_count, nullptr);
    if (!CHECK(reparsed != nullptr, "%s is rejected", description))
        return;
    g_autofree char *second_description = network_describe(reparsed);
    CHECK_TEXT(second_description, description);
}

TEST(network_description_includes_defaults_and_round_trips)
{
    check_description("logical", 4, "logical");
    check_description("loggops", 4, "loggops,L=2500,o=1500,g=1000,G=6,O=0,S=65535");
    check_description("loggops,G=0.04, L = 1.5us,S=1K", 4,
                      "L=1500,o=1500,g=1000,G=0.04,O=0,S=1024");
    check_description(
        "star", 3,
        "star,shape=3,bandwidth=1GB/s,latency=500ns,eager=65536,header=0,sharing=fair,"
        "eager-buffer=1048576");
    check_description("star,eager-buffer=4K", 2, "eager-buffer=4096");
    check_description("loggops,G=0.0025,O=1e-7ps", 4, "G=0.0025,O=0.0000000001,");
    check_description("loggops,G=0.0033333333333333335", 4, "G=0.0033333333333333335,");
    check_description("star,bandwidth=100Gb/s,sharing=hops", 1, "bandwidth=12.5GB/s");
}

TEST(default_shapes_have_a_node_for_each_task)
{
    check_description("torus", 1, "shape=1x1,");
    check_description("torus", 12, "shape=4x3,");
    check_description("torus", 17, "shape=5x4,");
    check_description("fattree", 128, "shape=12x11x12,");
    check_description("fattree,oversubscription=4", 64, "shape=8x8x2,");
    check_description("fattree,oversubscription=8:1", 128, "shape=16x8x2,");
    check_description("fattree,oversubscription=1.5", 49, "shape=9x6x6,");
    check_description("dragonfly", 4, "shape=2x2x1,");
    check_description("dragonfly", 108, "shape=6x6x3,");
    check_description("dragonfly", 109, "shape=4x8x4,");
    check_description("torus", TASKS_MAX, "shape=4096x4096,");
    check_description("fattree", TASKS_MAX, "shape=4096x4096x4096,");
    check_description("dragonfly", TASKS_MAX, "shape=320x324x162,");
}

static void check_usage_error(const GError *error, const char *text, const char *expected)
{
    if (CHECK(g_error_matches(error, NCSIM_ERROR, NCSIM_ERROR_USAGE), "%s is accepted", text))
        CHECK_CONTAINS(error->message, expected);
}

TEST(invalid_network_error_lists_valid_values)
{
    static const char *const cases[][2] = {
        {"mesh", "logical, loggops, star, torus, fattree, dragonfly"},
        {"", "logical, loggops"},
        {"logical,L=1", "logical has no keys"},
        {"loggops,bandwidth=1GB/s", "loggops key 'bandwidth' (there are L, o, g, G, O, S)"},
        {"torus,L=1", "shape, bandwidth, latency, eager, eager-buffer, header, sharing"},
        {"loggops,L", "L=VALUE"},
        {"loggops,L=1,L=2", "L is given twice"},
        {"loggops,o=-1", "o: '-1' is not a time"},
        {"loggops,o=0.0025", "finer than the clock"},
        {"loggops,G=fast", "G: 'fast' is not a time"},
        {"star,eager-buffer=-1", "eager-buffer: '-1' is not a size"},
        {"star,bandwidth=0", "bandwidth: must be above 0"},
        {"star,sharing=even", "fair, hops"},
        {"star,shape=4x4", "must be the number of nodes; shape=16 is valid"},
        {"torus,shape=3x5", "only 15 of the 16 tasks; shape=4x4 is valid"},
        {"torus,shape=4x0", "such as 4x4x2"},
        {"torus,shape=4x", "such as 4x4x2"},
        {"torus,shape=", "such as 4x4x2"},
        {"torus,shape=1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x16", "up to 24 sizes"},
        {"torus,shape=65536x65536x65536x65536", "more than the limit"},
        {"fattree,shape=4x4", "nodes per leaf x leaves x spines"},
        {"dragonfly,shape=4x2", "groups x routers per group x nodes per router"},
        {"fattree,shape=4x4x2x2", "for three levels"},
        {"fattree,shape=4x4x2,oversubscription=2", "give only one"},
        {"fattree,oversubscription=0.5", "not a number from 1"},
        {"torus,oversubscription=2", "oversubscription applies only to fattree"},
        {"star,rails=1", "rails applies only to fattree"},
        {"star,routing=random", "static, ecmp, adaptive"},
        {"graph", "graph,file=FILE.csv"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Network) network = nullptr;
        g_autoptr(GError) error = nullptr;
        network = network_parse(cases[i][0], 16, &error);
        check_usage_error(error, cases[i][0], cases[i][1]);
    }
}

TEST(invalid_collectives_error_lists_valid_values)
{
    static const char *const cases[][2] = {
        {"bcast=ring", "'ring' (there are auto, binomial, binomial-concurrent, linear, "
                       "scatter-allgather, pipelined)"},
        {"ring", "barrier, bcast, reduce, allreduce, gather, scatter, allgather, alltoall, "
                 "reduce-scatter, segment"},
        {"segment=0", "at least 1 byte"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = nullptr;
        g_free(algorithms_parse(cases[i][0], &error));
        check_usage_error(error, cases[i][0], cases[i][1]);
    }
}

TEST(invalid_noise_error_lists_valid_values)
{
    static const char *const cases[][2] = {
        {"jitter=5", "such as 5%"},           {"jitter=101%", "from 0% to 100%"},
        {"jitter=nan%", "from 0% to 100%"},   {"period=1ms", "must both be given"},
        {"detour=1us", "must both be given"}, {"period=1us,detour=1us", "shorter than period"},
        {"5%", "jitter, period, detour"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = nullptr;
        g_free(noise_parse(cases[i][0], &error));
        check_usage_error(error, cases[i][0], cases[i][1]);
    }
}
