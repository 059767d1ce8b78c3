/* Implementation limits of the language. docs/limits.md lists the same values. */
#pragma once

constexpr int MAX_NESTING = 1000; /* statements within statements; brackets within brackets */
/* Operators on the results of operators, as in 1+1+...+1. */
constexpr int MAX_EXPRESSION_DEPTH = 5000;
constexpr int MAX_ENUMERATED_VALUES = 1 << 24; /* per list comprehension or geometric range */
/* Statements visited in one FOR EACH, while searching for the highest task that it names. */
constexpr int MAX_TASK_SEARCH_STEPS = 1 << 20;
constexpr int MAX_WARNINGS = 20;
