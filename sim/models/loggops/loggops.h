/* The LogGOPS model, with the same event order as LogGOPSim. */
#pragma once

#include "sim/models/model_type.h"

typedef struct {
    Time latency;           /* L */
    Time overhead;          /* o */
    Time gap;               /* g */
    Time gap_per_byte;      /* G */
    Time overhead_per_byte; /* O */
    gint64 max_eager_bytes; /* S */
    /* The parts of G and O below 1 ps; see TIME_FRACTION_SCALE. */
    gint64 gap_per_byte_fraction, overhead_per_byte_fraction;
} LoggopsParameters;

extern const ModelType loggops_model_type;

/* `parameters` is a LoggopsParameters. */
Model *loggops_model_new(gconstpointer parameters, const Settings *settings);
