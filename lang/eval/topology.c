/* The built-in functions for trees, meshes and the processor map. */
#include "lang/eval/functions.h"
#include "lang/eval/integers.h"
#include "lang/eval/state.h"

#include <stdckdint.h>

static constexpr int NO_TASK = -1;

/* a * b + c */
static gint64 multiply_add(const BuiltinCall *call, gint64 a, gint64 b, gint64 c)
{
    gint64 result = 0;
    if (ckd_mul(&result, a, b) || ckd_add(&result, result, c))
        return eval_report_overflow(call->eval, call->expr);
    return result;
}

gint64 builtin_tree_parent(const BuiltinCall *call, const gint64 *arguments)
{
    gint64 task = arguments[0];
    gint64 arity = call_get_optional_argument(call, arguments, 1, 2);
    if (!call_require(call, arity >= 1, "an arity of at least 1") || task <= 0)
        return NO_TASK;
    return (task - 1) / arity;
}

gint64 builtin_tree_child(const BuiltinCall *call, const gint64 *arguments)
{
    gint64 child = arguments[1];
    gint64 arity = call_get_optional_argument(call, arguments, 2, 2);
    if (!call_require(call, arity >= 1, "an arity of at least 1") || child < 0 || child >= arity)
        return NO_TASK;
    return multiply_add(call, arguments[0], arity, child + 1);
}

/* In base k, a child's id is its parent's id with one more nonzero digit at a higher position. */
typedef struct {
    gint64 task, k, size;
} KnomialNode;

/* The optional arguments start at `optional_index`. Returns false for a task outside the tree. */
static bool parse_knomial_arguments(const BuiltinCall *call, const gint64 *arguments,
                                    guint optional_index, KnomialNode *knomial)
{
    *knomial = (KnomialNode){
        arguments[0], call_get_optional_argument(call, arguments, optional_index, 2),
        call_get_optional_argument(call, arguments, optional_index + 1, call->eval->num_tasks)};
    return call_require(call, knomial->k >= 2, "a k of at least 2") && knomial->task >= 0 &&
           knomial->task < knomial->size;
}

/* The weight of the next digit, or one too large for any child. */
static gint64 get_next_weight(const KnomialNode *knomial, gint64 weight)
{
    return ckd_mul(&weight, weight, knomial->k) ? G_MAXINT64 : weight;
}

/* The weight of the lowest digit above the task's leading digit. */
static gint64 get_first_free_weight(const KnomialNode *knomial)
{
    gint64 weight = 1;
    while (weight <= knomial->task)
        weight = get_next_weight(knomial, weight);
    return weight;
}

static gint64 count_children_at(const KnomialNode *knomial, gint64 weight)
{
    return MIN(knomial->k - 1, (knomial->size - 1 - knomial->task) / weight);
}

gint64 builtin_knomial_parent(const BuiltinCall *call, const gint64 *arguments)
{
    KnomialNode knomial;
    if (!parse_knomial_arguments(call, arguments, 1, &knomial) || knomial.task == 0)
        return NO_TASK;
    gint64 weight = 1;
    while (get_next_weight(&knomial, weight) <= knomial.task)
        weight *= knomial.k;
    return knomial.task % weight;
}

gint64 builtin_knomial_children(const BuiltinCall *call, const gint64 *arguments)
{
    KnomialNode knomial;
    if (!parse_knomial_arguments(call, arguments, 1, &knomial))
        return NO_TASK;
    gint64 count = 0;
    for (gint64 w = get_first_free_weight(&knomial); w < knomial.size;
         w = get_next_weight(&knomial, w))
        count += count_children_at(&knomial, w);
    return count;
}

gint64 builtin_knomial_child(const BuiltinCall *call, const gint64 *arguments)
{
    KnomialNode knomial;
    gint64 child = arguments[1];
    if (!parse_knomial_arguments(call, arguments, 2, &knomial) || child < 0)
        return NO_TASK;
    for (gint64 w = get_first_free_weight(&knomial); w < knomial.size;
         w = get_next_weight(&knomial, w)) {
        if (child < count_children_at(&knomial, w))
            return knomial.task + ((child + 1) * w);
        child -= count_children_at(&knomial, w);
    }
    return NO_TASK;
}

/* Returns false if the task is not in the mesh. */
static bool get_mesh_position(const BuiltinCall *call, const gint64 *lengths, gint64 task,
                              gint64 *position)
{
    guint64 index = (guint64)task;
    for (int d = 0; d < MAX_MESH_DIMENSIONS; d++) {
        if (!call_require(call, lengths[d] > 0, "dimensions of at least 1"))
            return false;
        guint64 next_index =
            index < (guint64)lengths[d] ? 0 : divide_unsigned(index, (guint64)lengths[d]);
        position[d] = (gint64)(index - (next_index * (guint64)lengths[d]));
        index = next_index;
    }
    return task >= 0 && index == 0;
}

static bool is_periodic(const BuiltinCall *call, int dimension)
{
    return ((call->expr->periodic_mask >> dimension) & 1) != 0;
}

gint64 builtin_mesh_coordinate(const BuiltinCall *call, const gint64 *arguments)
{
    gint64 position[MAX_MESH_DIMENSIONS];
    gint64 axis = arguments[MESH_EXTRA_INDEX];
    if (!call_require(call, axis >= 0 && axis < MAX_MESH_DIMENSIONS, "an axis of 0, 1 or 2") ||
        !get_mesh_position(call, arguments, arguments[MESH_TASK_INDEX], position))
        return NO_TASK;
    return position[axis];
}

static gint64 count_hops(gint64 from, gint64 to, gint64 length, bool wraps)
{
    gint64 hops = ABS(from - to);
    return wraps ? MIN(hops, length - hops) : hops;
}

gint64 builtin_mesh_distance(const BuiltinCall *call, const gint64 *arguments)
{
    gint64 from[MAX_MESH_DIMENSIONS];
    gint64 to[MAX_MESH_DIMENSIONS];
    if (!get_mesh_position(call, arguments, arguments[MESH_TASK_INDEX], from) ||
        !get_mesh_position(call, arguments, arguments[MESH_EXTRA_INDEX], to))
        return NO_TASK;
    gint64 distance = 0;
    for (int d = 0; d < MAX_MESH_DIMENSIONS; d++)
        distance = multiply_add(call, distance, 1,
                                count_hops(from[d], to[d], arguments[d], is_periodic(call, d)));
    return distance;
}

/* Bounds the hops in one dimension from `origin` to the coordinates from `low` to `high`. */
static ValueBounds get_hop_bounds(gint64 origin, gint64 low, gint64 high, gint64 length, bool wraps)
{
    gint64 a = count_hops(origin, low, length, wraps), b = count_hops(origin, high, length, wraps);
    gint64 opposite = origin >= length / 2 ? origin - length / 2 : origin + length / 2;
    return (ValueBounds){origin >= low && origin <= high ? 0 : MIN(a, b),
                         wraps && opposite >= low && opposite <= high ? length / 2 : MAX(a, b)};
}

static ValueBounds add_bounds(ValueBounds a, ValueBounds b)
{
    return (ValueBounds){a.low + b.low, a.high + b.high};
}

/* Bounds the distance from the position `origin` to the tasks from `first` to `last`. */
static ValueBounds get_distance_bounds(const BuiltinCall *call, const gint64 *lengths,
                                       const gint64 *origin, const gint64 *first,
                                       const gint64 *last)
{
    /* Over the dimensions so far: all positions, those from `first` on, those up to `last`, and
     * those between the two. */
    ValueBounds all = {}, from_first = {}, to_last = {}, between = {};
    for (int d = 0; d < MAX_MESH_DIMENSIONS; d++) {
        gint64 length = lengths[d], low = first[d], high = last[d];
        if (length == 1)
            continue;
        bool wraps = is_periodic(call, d);
#define ADD_HOPS(bounds, a, b) add_bounds(bounds, get_hop_bounds(origin[d], a, b, length, wraps))
        from_first = ADD_HOPS(from_first, low, low);
        to_last = ADD_HOPS(to_last, high, high);
        between =
            low == high ? ADD_HOPS(between, low, low) : value_bounds_merge(from_first, to_last);
        if (high - low > 1)
            between = value_bounds_merge(between, ADD_HOPS(all, low + 1, high - 1));
        if (low < length - 1)
            from_first = value_bounds_merge(from_first, ADD_HOPS(all, low + 1, length - 1));
        if (high > 0)
            to_last = value_bounds_merge(to_last, ADD_HOPS(all, 0, high - 1));
        all = ADD_HOPS(all, 0, length - 1);
#undef ADD_HOPS
    }
    return between;
}

/* Returns the least coordinate from `start` on that is within `max_hops` of `origin`, or `length`.
 */
static gint64 find_near_coordinate(gint64 origin, gint64 start, gint64 max_hops, gint64 length,
                                   bool wraps)
{
    if (start == length || count_hops(origin, start, length, wraps) <= max_hops)
        return start;
    if (start < origin)
        return origin - max_hops;
    return wraps && origin < max_hops ? length - (max_hops - origin) : length;
}

/* Returns the lowest task from the position `first` on that is within `max_distance` of the
 * position `origin`. There must be one. */
static gint64 find_near_task(const BuiltinCall *call, const gint64 *lengths, const gint64 *origin,
                             const gint64 *first, gint64 max_distance)
{
    /* The task shares the coordinates of `first` above the dimension `changed`. */
    for (int changed = 0; changed < MAX_MESH_DIMENSIONS; changed++) {
        gint64 task = 0, remaining = max_distance;
        for (int d = MAX_MESH_DIMENSIONS - 1; d >= 0 && remaining >= 0; d--) {
            bool wraps = is_periodic(call, d);
            gint64 coordinate =
                d > changed ? first[d]
                            : find_near_coordinate(origin[d], d < changed ? 0 : first[d] + (d > 0),
                                                   remaining, lengths[d], wraps);
            if (coordinate == lengths[d]) {
                remaining = -1;
                break;
            }
            remaining -= count_hops(origin[d], coordinate, lengths[d], wraps);
            task = task * lengths[d] + coordinate;
        }
        if (remaining >= 0)
            return task;
    }
    return NO_TASK;
}

bool mesh_get_distance_bounds(const BuiltinCall *call, const gint64 *lengths, gint64 origin,
                              ValueBounds tasks, ValueBounds *bounds, gint64 *nearest_task)
{
    gint64 size = 1;
    for (int d = 0; d < MAX_MESH_DIMENSIONS; d++)
        if (lengths[d] <= 0 || ckd_mul(&size, size, lengths[d]))
            return false;
    const ValueBounds outside = {NO_TASK, NO_TASK};
    gint64 from[MAX_MESH_DIMENSIONS], first[MAX_MESH_DIMENSIONS], last[MAX_MESH_DIMENSIONS];
    *bounds = outside;
    *nearest_task = NO_TASK;
    if (get_mesh_position(call, lengths, origin, from) &&
        get_mesh_position(call, lengths, MAX(tasks.low, 0), first) &&
        get_mesh_position(call, lengths, MIN(tasks.high, size - 1), last)) {
        *bounds = get_distance_bounds(call, lengths, from, first, last);
        *nearest_task =
            tasks.high >= size ? size : find_near_task(call, lengths, from, first, bounds->low);
    }
    if (tasks.low < 0 || tasks.high >= size)
        *bounds = value_bounds_merge(*bounds, outside);
    return true;
}

gint64 builtin_mesh_neighbor(const BuiltinCall *call, const gint64 *arguments)
{
    gint64 position[MAX_MESH_DIMENSIONS];
    if (!get_mesh_position(call, arguments, arguments[MESH_TASK_INDEX], position))
        return NO_TASK;
    gint64 neighbor = 0;
    for (int d = MAX_MESH_DIMENSIONS - 1; d >= 0; d--) {
        gint64 length = arguments[d];
        gint64 offset = arguments[MESH_EXTRA_INDEX + d];
        if (offset < -position[d] || offset >= length - position[d]) {
            if (!is_periodic(call, d))
                return NO_TASK;
            offset = get_modulo(offset, length);
            offset -= offset >= length - position[d] ? length : 0;
        }
        neighbor = multiply_add(call, neighbor, length, position[d] + offset);
    }
    return neighbor;
}

static gint64 look_up_id(const BuiltinCall *call, const guint32 *map, gint64 id)
{
    if (id < 0 || id >= call->eval->num_tasks)
        return NO_TASK;
    return map ? map[id] : id;
}

gint64 builtin_processor_of(const BuiltinCall *call, const gint64 *arguments)
{
    return look_up_id(call, call->eval->processor_of, arguments[0]);
}

gint64 builtin_task_of(const BuiltinCall *call, const gint64 *arguments)
{
    return look_up_id(call, eval_get_state(call->eval)->task_of, arguments[0]);
}
