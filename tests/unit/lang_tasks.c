#include "lang/eval/interval_analysis.h"
#include "tests/unit/support/pattern.h"

static char *format_task_list(const TaskList *list)
{
    GString *text = g_string_new(nullptr);
    for (guint32 i = 0; i < list->count; i++)
        g_string_append_printf(text, "%s%u", i ? " " : "", list->ids[i]);
    return g_string_free(text, false);
}

static char *format_tasks(Eval *eval, const TaskDescription *tasks)
{
    TaskList list = {};
    eval_tasks(eval, tasks, 2, &list);
    char *text = eval->error ? g_strdup(eval->error->message) : format_task_list(&list);
    g_free(list.ids);
    return text;
}

static char *format_targets(const char *description)
{
    g_autoptr(TestPattern) pattern =
        pattern_new("let g be tasks {6, 1} while task 2 sends a message to %s", description);
    eval_bind(pattern->eval, pattern->first->bindings);
    return format_tasks(pattern->eval, pattern->first->body->peers);
}

TEST(task_descriptions_give_sorted_unique_tasks)
{
    static const TestCase cases[] = {
        {"7", "task num_tasks-1"},
        {"", "task 8"},
        {"", "task -1"},
        {"", "task 4G"},
        {"0 1 3 4 5 6 7", "all other tasks"},
        {"1 6", "task group g"},
        {"0 3 7", "tasks {7, 3, 3, 99, -1}, {0}"},
        {"1 4 7", "tasks {1T, 1T-3, ..., -1T}"},
        {"0 1 2 3 4 5 6 7", "tasks {k mod 8 for each k in {0, ..., 99}}"},
        {"1 4 7", "tasks t such that 3 divides t-1"},
        {"!division by zero", "task 1/0"},
    };
    CHECK_CASES(format_targets, cases);
}

#define PICK(random, array) (array)[g_rand_int_range(random, 0, G_N_ELEMENTS(array))]

static const char *const comparisons[] = {
    "E = E",
    "t = E",
    "t < E",
    "E >= t",
    "E <> E",
    "E <= E",
    "E > N",
    "E is even",
    "E is odd",
    "E divides E",
    "t is in {N, N, E}",
    "E is in [N, N]",
    "t is not in {N, ..., N}",
    "t is in {N, N, ..., N}",
    "E is in {k*N for each k in {1, ..., 4}}",
    "F = s",
    "s/3 = F",
    "F <> s",
    "F - s = D",
    "N = s - (D + F)",
    "F is in {s, s+1}",
    "s is in {F, F}",
    "abs(F-s) < 3",
    "mesh_distance(M, s, t) = D",
    "mesh_distance(M, t, s) <= D",
    "mesh_distance(M, F, s) > D",
};
static const char *const connectives[] = {"(C /\\ C)", "(C \\/ C)"};
static const char *const leaves[] = {"t", "t", "N", "s", "N", "num_tasks"};
static const char *const operations[] = {
    "(E+E)",     "(E-E)",     "(E*N)",
    "(E/N)",     "(N/E)",     "(E mod N)",
    "(E mod E)", "(E&E)",     "(E|N)",
    "(E xor E)", "(E>>2)",    "(N<<E)",
    "(2**E)",    "(E**2)",    "abs(E)",
    "min(E, N)", "sqrt(E)",   "(-(E))",
    "(E*1E17)",  "real(E/3)", "(E if C otherwise E)",
    "F",         "bits(E)",   "tree_parent(E, D)",
    "(E**3)",    "log10(E)",  "factor10(E)",
    "cbrt(E)",
};
static const char *const functions[] = {
    "tree_parent(t)",
    "tree_parent(t, D)",
    "tree_child(t, 1, D)",
    "knomial_parent(t)",
    "knomial_child(t, D)",
    "knomial_children(t, 3)",
    "mesh_neighbor((D*, 9), t, (1, -1))",
    "mesh_coordinate(M, t, 1)",
    "processor_of(t)",
    "(t*N mod num_tasks)",
    "(500/(t-N))",
    "((t+s/40) mod N)",
    "real(t/3)",
};
static const char *const meshes[] = {
    "(N)", "(N*)", "(7*, D*)", "(D, 12)", "(D*, 4, 5*)", "(3, D*, D)",
};

/* Appends a random expansion of the template `form`, in which C is a condition, E an expression,
 * F a function of the variable t, M the dimensions of a mesh, N a number and D a digit. */
static void append_random_text(GString *text, GRand *random, const char *form, int depth)
{
    for (; *form; form++) {
        bool deeper = depth > 0 && g_rand_boolean(random);
        if (*form == 'C')
            append_random_text(text, random,
                               deeper ? PICK(random, connectives) : PICK(random, comparisons),
                               depth - 1);
        else if (*form == 'E' && !g_ascii_isdigit(form[1]))
            append_random_text(text, random,
                               deeper ? PICK(random, operations) : PICK(random, leaves), depth - 1);
        else if (*form == 'F' || *form == 'M')
            append_random_text(text, random,
                               *form == 'F' ? PICK(random, functions) : PICK(random, meshes), 0);
        else if (*form == 'D')
            g_string_append_printf(text, "%d", g_rand_int_range(random, 0, 9));
        else if (*form == 'N')
            g_string_append_printf(text, "(%d)", g_rand_int_range(random, -10, 110));
        else
            g_string_append_c(text, *form);
    }
}

static char *scan_linearly(Eval *eval, const TaskDescription *tasks)
{
    g_autofree guint32 *ids = g_new(guint32, eval->num_tasks);
    TaskList list = {ids, 0, eval->num_tasks};
    for (guint32 task = 0; task < eval->num_tasks; task++) {
        eval->variables[tasks->variable] = task;
        if (eval_int(eval, tasks->expr))
            ids[list.count++] = task;
    }
    return eval->error ? g_strdup(eval->error->message) : format_task_list(&list);
}

/* Compares the two methods for up to `sender_count` values of s, and reassigns a task at
 * intervals. */
static void check_random_condition(GRand *random, int depth, guint32 sender_count)
{
    g_autoptr(GString) condition = g_string_new(nullptr);
    append_random_text(condition, random, "C", depth);
    g_autoptr(TestPattern) pattern =
        pattern_new("all tasks s send a message to tasks t such that %s then "
                    "task 0 is assigned to a random processor",
                    condition->str);
    if (!CHECK(pattern->first, "%s", pattern_get_error(pattern)))
        return;
    const Stmt *send = pattern->first, *assignment = send->next;
    guint32 num_tasks = (guint32)g_rand_int_range(random, 13, 150);
    g_autoptr(Eval) eval = eval_new(pattern->program, nullptr, num_tasks, 1);
    guint32 first = (guint32)g_rand_int_range(random, 0, (gint32)num_tasks);
    for (guint32 i = 0; i < sender_count; i++) {
        guint32 sender = (first + i) % num_tasks;
        eval->variables[send->tasks->variable] = sender;
        g_autofree char *narrowed = format_tasks(eval, send->peers);
        g_clear_error(&eval->error);
        g_autofree char *scanned = scan_linearly(eval, send->peers);
        g_clear_error(&eval->error);
        if (!CHECK(g_str_equal(narrowed, scanned), "%s with s=%u among %u gave %s, not %s",
                   condition->str, sender, num_tasks, narrowed, scanned))
            return;
        if (i % 32 == 31)
            eval_assign(eval, assignment, sender);
    }
}

TEST(interval_analysis_matches_linear_scan)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int iteration = 0; iteration < 10000; iteration++)
        check_random_condition(random, 4, 1);
}

TEST(task_tables_match_linear_scan)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    for (int iteration = 0; iteration < 400; iteration++)
        check_random_condition(random, 2, 64);
}

/* Returns the number of task ranges that it takes to decide `condition` in [begin, end). */
static guint count_analyzed_ranges(Eval *eval, const Expr *condition, guint32 begin, guint32 end)
{
    guint32 split_point = 0;
    if (end - begin == 1 ||
        interval_eval_condition(eval, condition, begin, end, &split_point) != TRI_STATE_UNKNOWN)
        return 1;
    split_point = split_point ? split_point : (begin + end) / 2;
    return 1 + count_analyzed_ranges(eval, condition, begin, split_point) +
           count_analyzed_ranges(eval, condition, split_point, end);
}

TEST(sparse_conditions_take_a_logarithmic_number_of_steps)
{
    static const char *const conditions[] = {
        "tree_parent(t) = s",
        "s = knomial_parent(t, 3)",
        "knomial_children(t) > 0 /\\ tree_child(t, 1) = s",
        "t > 0 /\\ (7919*t + 100/t) mod num_tasks = s",
        "processor_of(t)/4 = processor_of(s)/4 /\\ t <> s",
        "s is in {mesh_neighbor((128*, 128*), t, (1, 0)), mesh_neighbor((128, 128), t, (0, 1))}",
        "mesh_distance((128, 128), s, t) = 1",
        "mesh_distance((32*, 32*, 16*), t, s) < 2",
        "(mesh_coordinate((128, 128), t, 1) - s/128)**2 + (t mod 128 - s mod 128)**2 = 1",
        "7919*t mod num_tasks - s = 0",
        "bits(t xor s) = 2",
    };
    const guint32 num_tasks = 16384;
    for (gsize i = 0; i < G_N_ELEMENTS(conditions); i++) {
        g_autoptr(TestPattern) pattern =
            pattern_new("all tasks s send a message to tasks t such that %s", conditions[i]);
        g_autoptr(Eval) eval = eval_new(pattern->program, nullptr, num_tasks, 1);
        guint step_count = 0;
        for (gint64 sender = 5000; sender < 5004; sender++) {
            eval->variables[pattern->first->tasks->variable] = sender;
            step_count = count_analyzed_ranges(eval, pattern->first->peers->expr, 0, num_tasks);
        }
        CHECK(step_count < 150, "%s took %u steps", conditions[i], step_count);
    }
}

static char *analyze_large_range(const char *condition)
{
    static const char *const names[] = {"none", "all", "unknown"};
    g_autoptr(TestPattern) pattern = pattern_new("tasks t such that %s synchronize", condition);
    guint32 split_point = 0;
    TriState result = interval_eval_condition(pattern->eval, pattern->first->tasks->expr, 1000,
                                              1000000, &split_point);
    return split_point ? g_strdup_printf("split at %u", split_point) : g_strdup(names[result]);
}

TEST(interval_analysis_decides_or_splits_task_range)
{
    static const TestCase cases[] = {
        {"none", "t = num_tasks+1"},
        {"all", "t > num_tasks"},
        {"none", "t is in {1, 2, 4, ..., 512}"},
        {"none", "t is even /\\ t < 9 \\/ t = 1M"},
        {"none", "t/4 = 7"},
        {"none", "abs(t-5) <= 1"},
        {"none", "t < 9 /\\ sqrt(t) = 2"},
        {"all", "t is not in [1, 999]"},
        {"split at 5000", "t = 7000 \\/ 5000 = t"},
        {"split at 1001", "t = 1000"},
        {"split at 4096", "t is in {4K, 8K}"},
        {"unknown", "t is even"},
        {"unknown", "1/(t-5000) = 9"},
    };
    CHECK_CASES(analyze_large_range, cases);
}

TEST(eval_copy_has_independent_groups_and_processor_map)
{
    g_autoptr(TestPattern) pattern =
        pattern_new("let g be task processor_of(1) while task group g is assigned to processor 5");
    const Stmt *assignment = pattern->first->body;
    eval_bind(pattern->eval, pattern->first->bindings);
    eval_assign(pattern->eval, assignment, 2);
    g_autoptr(Eval) copy = eval_copy(pattern->eval);
    eval_assign(pattern->eval, assignment, 1);
    eval_bind(pattern->eval, pattern->first->bindings);

    g_autofree char *changed = format_tasks(pattern->eval, assignment->tasks);
    g_autofree char *kept = format_tasks(copy, assignment->tasks);
    CHECK_TEXT(changed, "5");
    CHECK_TEXT(kept, "1");
    CHECK_INT(pattern->eval->processor_of[2], 1);
    CHECK_INT(copy->processor_of[2], 5);
}
