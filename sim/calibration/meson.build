sim_sources += files('benchmark_output.c', 'fit.c', 'nelder_mead.c')
