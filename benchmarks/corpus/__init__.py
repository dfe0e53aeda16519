"""Wrong and right candidates for KernelBench's problems, and the checks that are measured on them.

`level1/23_softmax.py` holds the candidates for problem 23 of level 1:

- A class named `Right...` or `Wrong...` is a candidate, and its docstring says how it works or what its fault is.
  They have no type annotations, as generated kernels have none.
- `SIZES` replaces variables of the problem, so that KernelBench's own check fits a CPU. The lengths stay multiples of
  the candidates' blocks wherever the problem's are.
- `CALLS` lists small constructor arguments and inputs that confirm the labels. An input is a shape, or a function
  that makes it.
"""
