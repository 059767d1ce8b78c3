#include "sim/machine/noise.h"
#include "tests/unit/unit.h"

TEST(jitter_preserves_mean_duration)
{
    g_autofree Noise *noise = noise_parse("jitter=20%", nullptr);
    Time sum = 0;
    for (guint32 i = 0; i < 10000; i++) {
        Time time = noise_apply(noise, 1, i % 100, i / 100, 0, 1000);
        CHECK(time >= 800 && time <= 1200, "%d is beyond 20%%", (int)time);
        sum += time;
    }
    CHECK_INT((sum + 50000) / 100000, 100);
}

TEST(detours_do_not_depend_on_how_work_is_split)
{
    g_autofree Noise *noise = noise_parse("period=100ps,detour=30ps", nullptr);
    for (guint32 task = 0; task < 50; task++) {
        Time clock = 0, detour_time = 0;
        for (Time work = 1; work <= 700; work++) {
            Time time = noise_apply(noise, 1, task, 0, clock, 1);
            detour_time += work > 70 && time > 1 ? time - 1 : 0;
            clock += time;
            CHECK_INT(noise_apply(noise, 1, task, 0, 0, work), clock);
        }
        CHECK_INT(detour_time, 9 * 30);
    }
}

TEST(noisy_duration_saturates_at_time_max)
{
    g_autofree Noise *noise = noise_parse("jitter=100%,period=1000s,detour=999.999s", nullptr);
    CHECK_INT(noise_apply(noise, 1, 0, 0, TIME_MAX, TIME_MAX), TIME_MAX);
}
