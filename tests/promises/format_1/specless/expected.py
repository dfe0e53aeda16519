import numpy as np


def cube(x):
    return x**3


def get_inputs():
    return [np.linspace(-2, 2, 8, dtype=np.float32)]
