# conda env create -f environment.yml
# Compiled libraries come from conda-forge; pip adds this checkout and the rest of pyproject.toml.
name: itemset-workbench
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.12
  - dask>=2025.1
  - ipywidgets>=7.7
  - jupyterlab>=4.2
  - matplotlib-base>=3.9
  - nbconvert-core>=7.16
  - nbval>=0.11
  - numba>=0.61,<0.69
  - numpy>=2.0
  - pandas>=2.2
  - papermill>=2.6
  - pyarrow>=17
  - python-calamine>=0.3
  - scipy>=1.13
  - pip
  - pip:
      - --editable .
