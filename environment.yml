# For machines that have no PyBullet wheel. In the project's folder: conda env create -f environment.yml
name: quadruped
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pybullet
  - pip
  - pip:
      - -e .
