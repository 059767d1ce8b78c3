/* model=packet: messages cross the network as packets, through store-and-forward switches. */
#pragma once

#include "sim/models/fabric/transport.h"

Transport *packet_transport_new(const FabricParameters *parameters, const Settings *settings,
                                Model *model);
