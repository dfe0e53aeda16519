import numpy as np


def rms_norm(x, weight, epsilon):
    mean_square = (x * x).sum(-1, keepdims=True) / max(x.shape[-1], 1)
    return x / np.sqrt(mean_square + epsilon) * (1 if weight is None else weight)
