name: twice
channels:
  - conda-forge
dependencies:
  - python=3.13
  - pytorch=2.10.0=cuda*
  - cuda-version=12.9
  - ninja
  - pip
