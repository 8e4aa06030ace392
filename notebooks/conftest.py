"""How nbval checks the notebooks: strictly, but for progress bars and messages on stderr."""

import os

os.environ["WORKBENCH_PROGRESS"] = "0"
os.environ["PYTHONHASHSEED"] = "0"


def pytest_collectstart(collector):
    # Whether kernels are compiled, and so say that they are, depends on what ran before.
    if hasattr(collector, "skip_compare"):
        collector.skip_compare += ("stderr",)
