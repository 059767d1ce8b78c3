/* Suggests a statement to replace a call of an MPI function. */
#pragma once

/* `function` is the name after MPI_. Returns a new string, which is a complete pattern. */
char *format_mpi_advice(const char *function);
