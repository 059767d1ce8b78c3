/* Emscripten declares syncfs() but does not define it. Its file system is in memory. */
#include <unistd.h>

int syncfs(int)
{
    return 0;
}
