#include "cli/sweep/plan.h"

#include "base/units.h"
#include "base/usage_error.h"
#include "cli/input_files.h"
#include "cli/sweep/dimension.h"

#include <stdatomic.h>
#include <string.h>

static bool parse_dimension(SweepPlan *plan, const char *text, GError **error)
{
    Sweep *sweep = &plan->sweep;
    const char *equals = strchr(text, '=');
    if (!equals)
        return set_usage_error(error, "--sweep needs NAME=V1,V2,..., as in tasks=8,16,32, not '%s'",
                               text);
    g_autofree char *name = g_strndup(text, (gsize)(equals - text));
    guint index = sweep->dimension_count++;
    Variable *variable = &plan->variables[index];
    if (!variable_init(variable, name, sweep->program, error) ||
        !dimension_parse(&sweep->dimensions[index], variable, equals + 1, sweep->program, error)) {
        g_prefix_error(error, "--sweep=%s: ", name);
        return false;
    }
    for (guint i = 0; i < index; i++)
        if (variable_equal(&plan->variables[i], variable))
            return set_usage_error(error, "--sweep=%s is given twice; list all its values in one",
                                   name);
    gint64 point_count = (gint64)sweep->point_count * sweep->dimensions[index].value_count;
    if (point_count > SWEEP_MAX_POINT_COUNT)
        return set_usage_error(
            error, "--sweep=%s takes the sweep to %s points, past the limit of %s", name,
            units_format_count(point_count).text, units_format_count(SWEEP_MAX_POINT_COUNT).text);
    sweep->point_count = (guint)point_count;
    return true;
}

static bool parse_dimensions(SweepPlan *plan, GError **error)
{
    const GPtrArray *texts = plan->arguments->repeated_values[OPTION_SWEEP];
    plan->variables = g_new0(Variable, texts->len);
    plan->sweep.dimensions = g_new0(SweepDimension, texts->len);
    for (guint i = 0; i < texts->len; i++)
        if (!parse_dimension(plan, texts->pdata[i], error))
            return false;
    guint stride = 1;
    for (guint i = texts->len; i-- > 0;) {
        plan->sweep.dimensions[i].stride = stride;
        stride *= plan->sweep.dimensions[i].value_count;
    }
    return true;
}

static bool parse_shard(SweepPlan *plan, GError **error)
{
    const char *text = plan->arguments->values[OPTION_SWEEP_SHARD];
    g_auto(GStrv) parts = g_strsplit(text ? text : "0/1", "/", -1);
    guint64 index = 0, count = 0;
    if (g_strv_length(parts) != 2 ||
        !g_ascii_string_to_unsigned(parts[1], 10, 1, SWEEP_MAX_POINT_COUNT, &count, nullptr) ||
        !g_ascii_string_to_unsigned(parts[0], 10, 0, count - 1, &index, nullptr))
        return set_usage_error(
            error,
            "--sweep-shard needs K/N with K from 0 to N-1 and N from 1 to %s, as in "
            "0/4, not '%s'",
            units_format_count(SWEEP_MAX_POINT_COUNT).text, text);
    plan->shard_index = (guint)index;
    plan->shard_count = (guint)count;
    return true;
}

static bool parse_tolerance(SweepPlan *plan, GError **error)
{
    const char *text = plan->arguments->values[OPTION_TOLERANCE];
    plan->tolerance = text ? tolerance_parse(text, plan->sweep.program, error) : nullptr;
    if (plan->tolerance) {
        plan->sweep.tolerance_name = plan->tolerance->variable.name;
        plan->sweep.tolerance_unit = plan->tolerance->variable.unit;
    }
    return !text || plan->tolerance;
}

/* Assigns either the whole options or the keys, which change the values of those. */
static bool assign_variables(const SweepPlan *plan, guint point_index, bool assigns_keys,
                             Arguments *arguments, GError **error)
{
    for (guint i = 0; i < plan->sweep.dimension_count; i++) {
        const Variable *variable = &plan->variables[i];
        const char *value = sweep_get_value(&plan->sweep.dimensions[i], point_index)->text;
        if ((variable->key != nullptr) == assigns_keys &&
            !variable_assign(variable, value, arguments, error))
            return false;
    }
    return true;
}

static bool assign_point(const SweepPlan *plan, guint point_index, Arguments *arguments,
                         GError **error)
{
    return assign_variables(plan, point_index, false, arguments, error) &&
           assign_variables(plan, point_index, true, arguments, error);
}

static void list_inputs(SweepPlan *plan)
{
    list_pattern_files(plan->arguments, plan->sweep.program, plan->inputs);
    for (guint index = 0; index < plan->sweep.point_count; index++) {
        g_autoptr(Arguments) arguments = arguments_copy(plan->arguments, plan->sweep.program);
        if (assign_point(plan, index, arguments, nullptr))
            list_option_files(arguments, plan->inputs);
    }
}

bool point_options_init(PointOptions *options, const SweepPlan *plan, guint point_index,
                        GError **error)
{
    *options = (PointOptions){.arguments = arguments_copy(plan->arguments, plan->sweep.program)};
    if (assign_point(plan, point_index, options->arguments, error) &&
        check_option_files_are_rereadable(options->arguments, error))
        options->config = config_new(options->arguments, plan->sweep.program, plan->epoch, error);
    return options->config != nullptr;
}

void point_options_clear(PointOptions *options)
{
    g_clear_pointer(&options->config, config_free);
    g_clear_pointer(&options->arguments, arguments_free);
}

static bool check_point(PointOptions *options, const SweepPlan *plan, guint index, GError **error)
{
    if (point_options_init(options, plan, index, error) &&
        (!options->config->is_seed_random || !sweep_find_dimension(&plan->sweep, SWEEP_ROLE_SEED) ||
         set_usage_error(error, "seed 0 picks a random seed; start the seeds at 1")) &&
        (!plan->tolerance || tolerance_check(plan->tolerance, options->config, error)))
        return true;
    if (g_error_matches(error ? *error : nullptr, NCSIM_ERROR, NCSIM_ERROR_USAGE)) {
        g_autofree char *label = sweep_format_point_label(&plan->sweep, index);
        g_prefix_error(error, "point %u (%s): ", index, label);
    }
    return false;
}

/* Gives all points the seed that --seed=0 picked for the first. */
static bool share_random_seed(SweepPlan *plan, GError **error)
{
    const Config *config = plan->first_point.config;
    plan->is_seed_random = config->is_seed_random;
    if (!plan->is_seed_random)
        return true;
    arguments_take_value(plan->arguments, OPTION_SEED,
                         g_strdup_printf("%d", config->settings.seed));
    return plan->shard_count == 1 ||
           set_usage_error(error, "--seed=0 would pick another seed in each shard; give a seed");
}

static bool classify_backends(SweepPlan *plan, GError **error)
{
    const OutputOptions *output = &plan->first_point.config->output_options;
    for (guint i = 0; i < output->backends->len; i++) {
        const Backend *backend = output->backends->pdata[i];
        if (backend->write_sweep && plan->shard_count > 1)
            return set_usage_error(error,
                                   "%s shows all points of a sweep, but --sweep-shard runs "
                                   "only some",
                                   backend->name);
        if (!backend->write_sweep && output->stream_path)
            return set_usage_error(error,
                                   "--output=%s takes a single file, but in a sweep %s writes "
                                   "files for each point",
                                   output->stream_path, backend->name);
        g_ptr_array_add(backend->write_sweep ? plan->chart_backends : plan->point_backends,
                        (gpointer)backend);
    }
    plan->sweep.has_point_files = plan->point_backends->len > 0;
    return true;
}

SweepPlan *sweep_plan_new(const Arguments *arguments, const Program *program, const char *epoch,
                          GError **error)
{
    g_autoptr(SweepPlan) plan = g_new(SweepPlan, 1);
    *plan = (SweepPlan){.arguments = arguments_copy(arguments, program),
                        .epoch = epoch,
                        .sweep = {.program = program, .point_count = 1},
                        .inputs = g_ptr_array_new_with_free_func(g_free),
                        .point_backends = g_ptr_array_new(),
                        .chart_backends = g_ptr_array_new()};
    bool ok = parse_dimensions(plan, error) && parse_shard(plan, error) &&
              parse_tolerance(plan, error) && check_point(&plan->first_point, plan, 0, error) &&
              share_random_seed(plan, error) && classify_backends(plan, error);
    if (!ok)
        return nullptr;
    list_inputs(plan);
    return g_steal_pointer(&plan);
}

void sweep_plan_free(SweepPlan *plan)
{
    point_options_clear(&plan->first_point);
    for (guint i = 0; i < plan->sweep.dimension_count; i++) {
        dimension_clear(&plan->sweep.dimensions[i]);
        variable_clear(&plan->variables[i]);
    }
    g_free(plan->sweep.dimensions);
    g_free(plan->variables);
    g_clear_pointer(&plan->tolerance, tolerance_free);
    g_ptr_array_unref(plan->inputs);
    g_ptr_array_unref(plan->point_backends);
    g_ptr_array_unref(plan->chart_backends);
    arguments_free(plan->arguments);
    g_free(plan);
}

typedef struct {
    const SweepPlan *plan;
    _Atomic guint first_invalid_index;
} PlanCheck;

static void run_check_job(Job *, guint index, gpointer data)
{
    PlanCheck *check = data;
    guint first = check->first_invalid_index;
    g_auto(PointOptions) options = {};
    g_autoptr(GError) error = nullptr;
    if (index < first && !check_point(&options, check->plan, index, &error))
        while (index < first &&
               !atomic_compare_exchange_weak(&check->first_invalid_index, &first, index))
            continue;
}

bool sweep_plan_check(const SweepPlan *plan, const JobPoolOptions *pool, GError **error)
{
    PlanCheck check = {plan, plan->sweep.point_count};
    job_pool_run(pool, "checking", plan->sweep.point_count, run_check_job, &check);
    g_auto(PointOptions) options = {};
    return check.first_invalid_index == plan->sweep.point_count ||
           check_point(&options, plan, check.first_invalid_index, error);
}

guint sweep_plan_count_shard_points(const SweepPlan *plan, guint shard_index)
{
    return (plan->sweep.point_count + plan->shard_count - 1 - shard_index) / plan->shard_count;
}

char *sweep_plan_format_command(const SweepPlan *plan, const char *backend_names)
{
    static const OptionId included_options[] = {OPTION_SEED,   OPTION_REPEAT, OPTION_TRACE_SIZE,
                                                OPTION_DAMAGE, OPTION_SWEEP,  OPTION_TOLERANCE};
    const char *resolved_values[OPTION_COUNT] = {[OPTION_BACKEND] = backend_names};
    for (gsize i = 0; i < G_N_ELEMENTS(included_options); i++)
        resolved_values[included_options[i]] = plan->arguments->values[included_options[i]];
    return arguments_format_command(plan->arguments, plan->sweep.program, resolved_values);
}
