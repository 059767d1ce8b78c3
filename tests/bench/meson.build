# Loops that only call a library, to compare ncsim with.
foreach name, library : {'gzip': zlib, 'zstd': zstd, 'otf2': otf2}
  if library.found()
    executable(name + '-loop', 'baselines' / name + '.c', dependencies: [glib, library])
  endif
endforeach
