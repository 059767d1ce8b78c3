/* Link sharing: a message is delayed by its route's latency, and then transferred as a flow. */
#pragma once

#include "sim/models/fabric/transport.h"

Transport *flow_transport_new(const FabricParameters *parameters, const Settings *settings,
                              Model *model);
