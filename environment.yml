# For PyBullet on machines that have no wheel of it. In the project's folder: conda env create -f environment.yml
name: quadruped
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - numba
  - pybullet
  - pip
  - pip:
      - -e .
