title: The report on noise
description: >-
  Whether the report stays empty on unrelated items, and finds a planted pair, on 100 data sets of
  each of twelve kinds.
runs:
  - notebook: 13-noise
    parameters: {n_seeds: 100}
