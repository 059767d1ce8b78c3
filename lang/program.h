/* From source text to a checked program. */
#pragma once

#include "lang/ast.h"

/* A command-line option that the pattern declares. */
typedef struct {
    const char *description;
    const char *long_name; /* without the dashes */
    char short_name;       /* 0 if there is no short option */
    Span span;
    Slot variable;
    gint64 default_value;
} Parameter;

typedef struct {
    const Source *source;
    GArray *parameters;     /* Parameter */
    Stmt *statements;       /* the top-level ones, each a STMT_BLOCK */
    GPtrArray *stmts_by_id; /* every Stmt, at index Stmt.id */
    guint32 slot_count;
    bool has_outputs, has_logs;
    GPtrArray *warnings;   /* strings from source_format_diagnostic() */
    GPtrArray *data_files; /* the paths that FILE_DATA names; one may appear more than once */
} Program;

/* `values` has an entry for each parameter, or is null for the defaults. */
static inline gint64 program_get_parameter_value(const Program *program, const gint64 *values,
                                                 guint index)
{
    return values ? values[index]
                  : g_array_index(program->parameters, Parameter, index).default_value;
}

/* Parses and checks, and reads the FILE_DATA tables. `source` must outlive the result, which is
 * immutable, so threads may share it. */
Program *program_parse(const Source *source, GError **error);
void program_free(Program *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Program, program_free)

/* The tasks whose number depends on neither num_tasks, a task variable nor a random draw. */
typedef struct {
    gint64 count;       /* one more than the highest, or 0 */
    Span span;          /* names the highest, if `count` is positive */
    bool is_open_ended; /* the pattern uses num_tasks, or describes tasks by other than constants */
} NamedTasks;

/* `parameter_values` is as for program_get_parameter_value(). With a `task_count` of 0, the result
 * covers every constant task, and every other task that a run of the default count reaches. With
 * another `task_count`, it covers only the tasks that such a run reaches but lacks, so `count` is 0
 * or above `task_count`. */
NamedTasks program_find_named_tasks(const Program *program, const gint64 *parameter_values,
                                    guint32 task_count);

constexpr int MIN_OPEN_ENDED_TASK_COUNT = 4;

/* The task count of a run without --tasks. */
static inline gint64 named_tasks_get_default_count(NamedTasks tasks)
{
    return MAX(tasks.count, tasks.is_open_ended ? MIN_OPEN_ENDED_TASK_COUNT : 1);
}

/* Parses an optionally signed integer literal of the language: 64K, 2E3. */
bool program_parse_integer(const char *text, gint64 *value, GError **error);
