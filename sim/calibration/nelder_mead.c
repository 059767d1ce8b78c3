#include "sim/calibration/nelder_mead.h"

/* A simplex can collapse on a ridge of a function that is not smooth, so the search restarts. */
static constexpr int MAX_RESTART_COUNT = 8;
static constexpr int MAX_ITERATION_COUNT = 500;
static constexpr double INITIAL_STEP = 0.25;
static constexpr double TOLERANCE = 1e-8;

typedef struct {
    ObjectiveFunction *function;
    gconstpointer data;
    guint dimension_count;
    Vertex vertices[MAX_DIMENSION_COUNT + 1]; /* by ascending value */
} Simplex;

/* Returns the evaluated vertex `from` + `factor` * (`to` - `from`). */
static Vertex interpolate(const Simplex *simplex, const Vertex *from, const Vertex *to,
                          double factor)
{
    Vertex result = *from;
    for (guint i = 0; i < simplex->dimension_count; i++)
        result.coordinates[i] += factor * (to->coordinates[i] - from->coordinates[i]);
    result.value = simplex->function(result.coordinates, simplex->data);
    return result;
}

/* A stable sort, so that ties do not depend on the C library. */
static void sort_vertices(Simplex *simplex)
{
    for (guint i = 1; i <= simplex->dimension_count; i++) {
        Vertex vertex = simplex->vertices[i];
        guint index = i;
        for (; index > 0 && simplex->vertices[index - 1].value > vertex.value; index--)
            simplex->vertices[index] = simplex->vertices[index - 1];
        simplex->vertices[index] = vertex;
    }
}

static void replace_worst_vertex(Simplex *simplex)
{
    guint count = simplex->dimension_count;
    g_assert(count >= 1 && count <= MAX_DIMENSION_COUNT);
    Vertex *best = &simplex->vertices[0], *worst = &simplex->vertices[count];
    Vertex centroid = {};
    for (guint i = 0; i < count; i++)
        for (guint axis = 0; axis < count; axis++)
            centroid.coordinates[axis] += simplex->vertices[i].coordinates[axis] / count;

    Vertex reflected = interpolate(simplex, &centroid, worst, -1);
    if (reflected.value < best->value) {
        Vertex expanded = interpolate(simplex, &centroid, worst, -2);
        *worst = expanded.value < reflected.value ? expanded : reflected;
        return;
    }
    if (reflected.value < simplex->vertices[count - 1].value) {
        *worst = reflected;
        return;
    }
    const Vertex *better = reflected.value < worst->value ? &reflected : worst;
    Vertex contracted = interpolate(simplex, &centroid, better, 0.5);
    if (contracted.value < better->value) {
        *worst = contracted;
        return;
    }
    for (guint i = 1; i <= count; i++)
        simplex->vertices[i] = interpolate(simplex, best, &simplex->vertices[i], 0.5);
}

static Vertex search_from(Simplex *simplex, Vertex start)
{
    guint count = simplex->dimension_count;
    for (guint i = 0; i <= count; i++) {
        Vertex *vertex = &simplex->vertices[i];
        *vertex = start;
        if (i > 0)
            vertex->coordinates[i - 1] += INITIAL_STEP;
        vertex->value = simplex->function(vertex->coordinates, simplex->data);
    }
    sort_vertices(simplex);
    for (int i = 0; i < MAX_ITERATION_COUNT &&
                    simplex->vertices[count].value - simplex->vertices[0].value > TOLERANCE;
         i++) {
        replace_worst_vertex(simplex);
        sort_vertices(simplex);
    }
    return simplex->vertices[0];
}

Vertex nelder_mead_minimize(ObjectiveFunction *function, gconstpointer data, guint dimension_count,
                            Vertex start)
{
    Simplex simplex = {.function = function, .data = data, .dimension_count = dimension_count};
    Vertex best = search_from(&simplex, start);
    for (int i = 0; i < MAX_RESTART_COUNT; i++) {
        double previous_value = best.value;
        best = search_from(&simplex, best);
        if (previous_value - best.value < TOLERANCE)
            break;
    }
    return best;
}
