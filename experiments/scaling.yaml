title: Scaling on a Dask cluster
description: >-
  How the time to mine the paper's data grows with the baskets and falls with the workers. It needs
  the cluster extra, and a machine that is doing nothing else.
runs:
  - notebook: 11-scaling
    parameters: {sizes: [1000000, 2000000, 4000000, 8000000], workers: [1, 2]}
