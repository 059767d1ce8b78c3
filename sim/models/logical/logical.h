/* The logical clock: a message takes its latency regardless of its size, and never blocks its
 * sender. Every communication operation lasts at least one tick. */
#pragma once

#include "sim/models/model_type.h"

extern const ModelType logical_model_type;
