# In the checkout: conda env create -f environment.yml && conda activate fringelab
name: fringelab
channels:
  - conda-forge
dependencies:
  - python>=3.11
  - cloudpickle>=3
  - filelock>=4
  - jinja2>=3.1
  - lazy-loader>=0.4
  - matplotlib-base>=3.10
  - networkx>=3.3,<4
  - numba>=0.61,<0.69
  - numpy>=2.0
  - pandas>=2.2.2
  - pillow>=10.1
  - platformdirs>=4
  - psutil>=5.9
  - py-cpuinfo>=9
  - requests>=2.31
  - scipy>=1.15
  - tqdm>=4.66
  - urllib3>=2.6.3
  - jupyterlab>=4.2
  - ipywidgets>=8.1
  - anywidget>=0.9
  - pytest
  - pip
  - pip:
      - --editable .[lab,dask,test]
