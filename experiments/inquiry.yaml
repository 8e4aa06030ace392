title: Which program gave the paper's numbers? A wider search
description: >-
  The inquiry of the paper batch, over more of the choices that the paper leaves open. It takes
  some minutes.
runs:
  - notebook: 09-unstated-choices
    parameters:
      unstated:
        geometric: [trials]
        n_items: [250, 500, 2000, 5000]
        noise_from: [basket]
        fit: [before_noise]
        min_length: [1]
