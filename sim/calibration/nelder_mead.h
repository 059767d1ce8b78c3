/* Minimization without derivatives, by the Nelder-Mead simplex method. */
#pragma once

#include <glib.h>

constexpr int MAX_DIMENSION_COUNT = 5;

typedef struct {
    double coordinates[MAX_DIMENSION_COUNT];
    double value;
} Vertex;

typedef double ObjectiveFunction(const double *coordinates, gconstpointer data);

/* Returns a local minimum near `start`. Coordinates should be of the order of 1. */
Vertex nelder_mead_minimize(ObjectiveFunction *function, gconstpointer data, guint dimension_count,
                            Vertex start);
