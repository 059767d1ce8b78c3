/* The bytes that a collective passes through a NIC, which bound its time on a machine with nodes.
 */
#pragma once

#include "sim/collectives/kinds.h"
#include "sim/settings.h"

/* Returns the most bytes that any NIC of one node sends or receives in the phase `phase_index` with
 * `algorithm`. That node is the root's, or else the one with most members. */
double nic_load_compute(const OpDescriptor *descriptor, guint phase_index, guint8 algorithm,
                        const NodeLayout *layout);
