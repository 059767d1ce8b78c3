/* Construction and destruction of an Eval, and the statements that modify it. */
#include "lang/eval/state.h"

Eval *eval_new(const Program *program, const gint64 *parameter_values, guint32 num_tasks,
               gint32 seed)
{
    EvalState *state = g_new0(EvalState, 1);
    Eval *eval = &state->eval;
    eval->program = program;
    eval->num_tasks = num_tasks;
    eval->variables = g_new0(gint64, program->slot_count);
    eval->variables[SLOT_NUM_TASKS] = num_tasks;
    for (guint i = 0; i < program->parameters->len; i++) {
        const Parameter *parameter = &g_array_index(program->parameters, Parameter, i);
        eval->variables[parameter->variable] =
            program_get_parameter_value(program, parameter_values, i);
    }
    state->slot_count = program->slot_count;
    state->groups = g_new0(TaskList, program->slot_count);
    state->seed = seed;
    state->task_rng.seed = (guint64)(gint64)seed;
    return eval;
}

#define COPY_ARRAY(array, count) g_memdup2(array, (count) * sizeof *(array))

Eval *eval_copy(const Eval *eval)
{
    EvalState *copy = COPY_ARRAY((const EvalState *)eval, 1);
    copy->eval.variables = COPY_ARRAY(eval->variables, copy->slot_count);
    copy->eval.processor_of = COPY_ARRAY(eval->processor_of, eval->num_tasks);
    copy->eval.error = eval->error ? g_error_copy(eval->error) : nullptr;
    copy->task_tables = nullptr;
    copy->task_of = COPY_ARRAY(copy->task_of, eval->num_tasks);
    copy->groups = COPY_ARRAY(copy->groups, copy->slot_count);
    for (TaskList *group = copy->groups; group < copy->groups + copy->slot_count; group++) {
        group->ids = COPY_ARRAY(group->ids, group->count);
        group->capacity = group->count;
    }
    random_generator_unshare(&copy->task_rng);
    copy->processor_rngs = COPY_ARRAY(copy->processor_rngs, eval->num_tasks);
    for (guint32 i = 0; copy->processor_rngs && i < eval->num_tasks; i++)
        random_generator_unshare(&copy->processor_rngs[i]);
    return &copy->eval;
}

void eval_free(Eval *eval)
{
    if (!eval)
        return;
    EvalState *state = eval_get_state(eval);
    for (guint32 i = 0; state->processor_rngs && i < eval->num_tasks; i++)
        random_generator_clear(&state->processor_rngs[i]);
    g_free(state->processor_rngs);
    random_generator_clear(&state->task_rng);
    for (guint32 i = 0; i < state->slot_count; i++)
        g_free(state->groups[i].ids);
    g_free(state->groups);
    g_clear_pointer(&state->task_tables, task_table_cache_free);
    g_free(state->task_of);
    g_free(eval->processor_of);
    g_free(eval->variables);
    g_clear_error(&eval->error);
    g_free(state);
}

[[gnu::cold, gnu::noinline]] void eval_fail(Eval *eval, Span span, const char *format, ...)
{
    if (eval->error)
        return;
    if (eval_get_state(eval)->is_speculative) {
        eval->error = g_error_new_literal(NCSIM_ERROR, NCSIM_ERROR_PATTERN, "");
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    source_set_error(eval->program->source, span, &eval->error, "%s", message);
}

Speculation eval_begin_speculation(Eval *eval)
{
    Speculation speculation = {g_steal_pointer(&eval->error), eval_get_state(eval)->is_speculative};
    eval_get_state(eval)->is_speculative = true;
    return speculation;
}

bool eval_end_speculation(Eval *eval, Speculation speculation)
{
    bool succeeded = !eval->error;
    if (!succeeded)
        g_error_free(eval->error);
    eval->error = speculation.saved_error;
    eval_get_state(eval)->is_speculative = speculation.was_speculative;
    return succeeded;
}

/* Returns a random task in [min, max] other than `excluded`, or -1 if there is none. */
static gint64 draw_task(Eval *eval, gint64 min, gint64 max, gint64 excluded)
{
    bool excludes = excluded >= min && excluded <= max;
    gint64 count = max - min + 1;
    if (count - excludes <= 0)
        return -1;
    gint64 random = (gint64)(random_generator_next(&eval_get_state(eval)->task_rng) >> 1);
    /* Counting starts just after the excluded task, and wraps around. */
    gint64 task = (excludes ? excluded + 1 : min) + (random % (count - excludes));
    return task - (task > max ? count : 0);
}

static gint64 draw_bound_task(Eval *eval, const Binding *binding)
{
    gint64 last = (gint64)eval->num_tasks - 1;
    gint64 min = 0, max = last;
    if (binding->min) {
        gint64 bound = eval_int(eval, binding->min);
        min = MAX(MIN(bound, last + 1) + binding->has_exclusive_bounds, 0);
    }
    if (binding->max) {
        gint64 bound = eval_int(eval, binding->max);
        max = MIN(MAX(bound, -1) - binding->has_exclusive_bounds, last);
    }
    return draw_task(eval, min, max, binding->excluded ? eval_int(eval, binding->excluded) : -1);
}

void eval_bind(Eval *eval, const Binding *bindings)
{
    for (const Binding *binding = bindings; binding; binding = binding->next) {
        if (binding->value)
            eval->variables[binding->variable] = eval_int(eval, binding->value);
        else if (binding->tasks)
            eval_tasks(eval, binding->tasks, 0, &eval_get_state(eval)->groups[binding->variable]);
        else
            eval->variables[binding->variable] = draw_bound_task(eval, binding);
    }
}

static guint32 *create_identity_map(guint32 count)
{
    guint32 *map = g_new(guint32, count);
    for (guint32 i = 0; i < count; i++)
        map[i] = i;
    return map;
}

void eval_assign(Eval *eval, const Stmt *stmt, guint32 task)
{
    EvalState *state = eval_get_state(eval);
    gint64 last = (gint64)eval->num_tasks - 1;
    gint64 processor = stmt->amount ? eval_int(eval, stmt->amount) : draw_task(eval, 0, last, -1);
    if (processor < 0 || processor > last) {
        eval_fail(eval, stmt->span,
                  "task %u cannot be assigned to processor %" G_GINT64_FORMAT
                  "; the processors are 0 to %" G_GINT64_FORMAT,
                  task, processor, last);
        return;
    }
    if (!eval->processor_of) {
        eval->processor_of = create_identity_map(eval->num_tasks);
        state->task_of = create_identity_map(eval->num_tasks);
    }
    state->assignment_count++;
    guint32 displaced = state->task_of[processor];
    guint32 vacated = eval->processor_of[task];
    eval->processor_of[displaced] = vacated;
    state->task_of[vacated] = displaced;
    eval->processor_of[task] = (guint32)processor;
    state->task_of[processor] = task;
}
