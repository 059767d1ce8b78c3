/* libFuzzer's entry point. The build defines FUZZ_TARGET. */
#include "tests/fuzz/libfuzzer.h"
#include "tests/fuzz/targets.h"

int LLVMFuzzerTestOneInput(const guint8 *data, gsize size)
{
    /* NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): they are flags */
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    FUZZ_TARGET(data, size);
    return 0;
}
