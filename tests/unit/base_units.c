#include "base/units.h"
#include "tests/unit/unit.h"

static constexpr int INVALID = -1;

typedef struct {
    const char *text;
    gint64 expected;
} ParseCase;

TEST(times_parse_exactly)
{
    static const ParseCase cases[] = {
        {"100", 100000},
        {"0.04", 40},
        {".001", 1},
        {"2.5us", 2500000},
        {"2.5 µs", 2500000},
        {"1e3ps", 1000},
        {"1e-6s", 1000000},
        {"0", 0},
        {"9223372.036854775806s", G_MAXINT64 - 1},
        {"9223373s", INVALID},
        {"1e99", INVALID},
        {"0.0001", INVALID},
        {"-1", INVALID},
        {"", INVALID},
        {".", INVALID},
        {"1,5us", INVALID},
        {"1.2.3", INVALID},
        {"nan", INVALID},
        {"3 weeks", INVALID},
    };
    for (const ParseCase *c = cases; c < cases + G_N_ELEMENTS(cases); c++) {
        Time time = INVALID;
        units_parse_time(c->text, TIME_NS, &time, nullptr);
        CHECK(time == c->expected, "'%s' gave %" G_GINT64_FORMAT, c->text, time);
    }
}

TEST(sizes_parse_with_decimal_and_binary_units)
{
    static const ParseCase cases[] = {
        {"100", 100},          {"7B", 7},
        {"64KiB", 65536},      {"64k", 65536},
        {"1.5MB", 1500000},    {"10G", 10737418240},
        {"1.1K", 1126},        {"2E3", 2000},
        {"1.5", INVALID},      {"-1", INVALID},
        {"9999999T", INVALID}, {"99999999999999999999999999999999999999999", INVALID},
        {"K", INVALID},        {"1X", INVALID},
    };
    for (const ParseCase *c = cases; c < cases + G_N_ELEMENTS(cases); c++) {
        gint64 bytes = INVALID;
        units_parse_bytes(c->text, &bytes, nullptr);
        CHECK(bytes == c->expected, "'%s' gave %" G_GINT64_FORMAT, c->text, bytes);
    }
}

TEST(rates_distinguish_bits_from_bytes)
{
    static const ParseCase cases[] = {
        {"1GB/s", 1000000000}, {"100Gb/s", 12500000000}, {"8Gbps", 1000000000},
        {"8Mbit/s", 1000000},  {"1MiB/s", 1048576},      {"1e9", 1000000000},
        {"1G", 1073741824},    {"1Gb", INVALID},         {"1/s", INVALID},
        {"fast", INVALID},     {"1e99", INVALID},
    };
    for (const ParseCase *c = cases; c < cases + G_N_ELEMENTS(cases); c++) {
        double rate = INVALID;
        units_parse_rate(c->text, &rate, nullptr);
        CHECK(rate == (double)c->expected, "'%s' gave %g", c->text, rate);
    }
}

TEST(values_format_with_scaled_units)
{
    CHECK_TEXT(units_format_time(0).text, "0 ns");
    CHECK_TEXT(units_format_time(40).text, "40 ps");
    CHECK_TEXT(units_format_time(12500 * TIME_NS).text, "12.5 us");
    CHECK_TEXT(units_format_time(TIME_MS - 1).text, "1 ms");
    CHECK_TEXT(units_format_time(86400 * TIME_S).text, "86400 s");
    CHECK_TEXT(units_format_bytes(1).text, "1 byte");
    CHECK_TEXT(units_format_bytes(1023).text, "1023 bytes");
    CHECK_TEXT(units_format_bytes(1572864).text, "1.5 MiB");
    CHECK_TEXT(units_format_count(999).text, "999");
    CHECK_TEXT(units_format_count(-100000).text, "-100,000");
    CHECK_TEXT(units_format_count(G_MININT64).text, "-9,223,372,036,854,775,808");
}
