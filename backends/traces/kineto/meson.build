backend_sources += files('kineto.c', 'nccl.c', 'operations.c')
