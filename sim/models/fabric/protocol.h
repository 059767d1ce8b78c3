/* When a message may depart, and when its send and receive complete. A Transport moves it. */
#pragma once

#include "sim/models/fabric/parameters.h"

/* `parameters` is a FabricParameters, and must outlive the model. */
Model *protocol_model_new(gconstpointer parameters, const Settings *settings);

/* Whether the message must arrive after the earlier ordered ones between the same two tasks. */
bool protocol_is_ordered(const Message *message);
/* A transport reports each route that it decides for a message, or for a sprayed packet of it. */
void protocol_record_route(const Model *model, const Message *message, Route route);
/* A transport delivers a message at `time`, which is at least that of every earlier call. The
 * protocol may free the message, and calls only Transport.get_start_delay() meanwhile. */
void protocol_deliver(Model *model, Message *message, Time time);
