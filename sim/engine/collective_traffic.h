/* Counts the messages inside collectives, and records them if the run asks for that. */
#pragma once

#include "sim/engine/state.h"

void collective_traffic_init(Engine *engine);
void collective_traffic_finish(Engine *engine);

/* Call it when the receive of the message completes. */
void collective_traffic_add(Engine *engine, const EngineMessage *message);
