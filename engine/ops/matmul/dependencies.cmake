option(CLUNE_CLBLAST "Has no effect: clune makes its own matrix products" OFF)
mark_as_advanced(CLUNE_CLBLAST)
