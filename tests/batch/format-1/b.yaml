format: 1
title: Two seeds
timeout: 600
runs:
  - notebook: n.ipynb
    grid: {seed: [1, 2]}
