/* A machine as SimGrid's platform.xml. Task n runs on the host named "nN". */
#pragma once

#include "backends/io/sink.h"
#include "sim/machine/machine.h"

typedef struct SimgridPlatform SimgridPlatform;

SimgridPlatform *simgrid_platform_new(const Machine *machine, const Settings *settings);
void simgrid_platform_free(SimgridPlatform *platform);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SimgridPlatform, simgrid_platform_free)

/* Call for each message of the traces, before writing the platform. */
void simgrid_platform_require_route(SimgridPlatform *platform, guint32 from, guint32 to);
void simgrid_platform_write(const SimgridPlatform *platform, Sink *sink);
