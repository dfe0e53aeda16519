"""Optimisers' steps, and the ops on lists that they are made of. Each function is for one member of the lists."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Given = Array | None


def _operand(*forms: Any) -> Any:
    return next(form for form in forms if form is not None)


def foreach_add(x: Array, y: Given, other: Given, scalars: float | None, alpha: float) -> Any:
    return x + added_term(y, other, scalars, alpha)


def added_term(y: Given, other: Given, scalars: float | None, alpha: float) -> Any:
    return alpha * _operand(y, other, scalars)


def foreach_mul(x: Array, y: Given, other: Given, scalars: float | None) -> Any:
    return x * _operand(y, other, scalars)


def foreach_div(x: Array, y: Given, other: Given, scalars: float | None) -> Any:
    return x / _operand(y, other, scalars)


def foreach_sqrt(x: Array) -> Any:
    return np.sqrt(x)


def foreach_lerp(x: Array, y: Array, weight: Given, scalars: float | None) -> Any:
    return x + _operand(weight, scalars) * (y - x)


def lerp_stored(x: Array, y: Array, weight: Given, scalars: float | None) -> Any:
    """The difference and its product, or 1 - weight and both products."""
    share = _operand(weight, scalars)
    of_difference = 2 * np.fmax(abs(share), abs(1 - share)) * abs(y - x)
    return np.fmax(of_difference, 2 * abs((1 - share) * x) + abs(share * y))


def foreach_addcmul(x: Array, y: Array, z: Array, scalars: float) -> Any:
    return x + scalars * y * z


def foreach_addcdiv(x: Array, y: Array, z: Array, scalars: float) -> Any:
    return x + scalars * y / z


def foreach_norm(x: Array, porder: float) -> Any:
    sizes = abs(x)
    top = sizes.max(initial=0)
    if porder == np.inf:
        return top
    unit = top if 0 < top < np.inf else 1  # so that no power overflows
    return unit * np.sum((sizes / unit) ** porder) ** (1 / x.dtype.type(porder))


def norm_grad_stored(x: Array, out: Array, out_grad: Array, porder: float) -> Any:
    """v * (|x| / out) ** (p - 1): the saved output, whose rounding the power magnifies, two powers and a quotient."""
    if porder in (1, np.inf):
        return 0
    return abs(out_grad) * (abs(x) / out) ** (porder - 1) * (2 if porder == 2 else 2 + porder)


# The steps. A budget serves both forms of an optimiser, so it has a default for what only the fused form takes.


def _unscaled(grad: Array, grad_scale: Given) -> Any:
    return grad if grad_scale is None else grad / grad_scale


def _decayed(grad: Any, param: Array, weight_decay: float) -> Any:
    return grad + weight_decay * param if weight_decay else grad


def gradient_terms(
    param: Array, grad: Array, weight_decay: float, grad_scale: Given = None, decoupled: bool = True
) -> Any:
    """The size of the terms of the gradient that a step follows."""
    return _decayed(abs(_unscaled(grad, grad_scale)), abs(param), 0 if decoupled else abs(weight_decay))


def adamw(
    param: Array,
    grad: Array,
    moment1: Array,
    moment2: Array,
    moment2_max: Given,
    learning_rate: float,
    beta1: float,
    beta2: float,
    epsilon: float,
    weight_decay: float,
    step: Any,
) -> tuple[Any, ...]:
    rate, beta1, beta2 = map(param.dtype.type, (learning_rate, beta1, beta2))
    first, second = beta1 * moment1 + (1 - beta1) * grad, beta2 * moment2 + (1 - beta2) * grad * grad
    largest = None if moment2_max is None else np.maximum(moment2_max, second)
    root = np.sqrt(_operand(largest, second) / (1 - beta2**step))
    update = rate * first / (1 - beta1**step) / (root + epsilon)
    return param * (1 - rate * weight_decay) - update, first, second, largest


def fused_adamw(
    param: Array,
    grad: Array,
    moment1: Array,
    moment2: Array,
    step: Array,
    moment2_max: Given,
    grad_scale: Given,
    found_inf: Given,
    learning_rate: float,
    beta1: float,
    beta2: float,
    epsilon: float,
    weight_decay: float,
    maximize: bool,
    decoupled: bool,
) -> tuple[Any, ...]:
    if found_inf:
        return param, moment1, moment2, moment2_max, grad
    unscaled = _unscaled(grad, grad_scale)
    followed = _decayed(-unscaled if maximize else unscaled, param, 0 if decoupled else weight_decay)
    settings = learning_rate, beta1, beta2, epsilon, weight_decay * decoupled, step
    return *adamw(param, followed, moment1, moment2, moment2_max, *settings), unscaled


def first_moment_scale(
    param: Array,
    grad: Array,
    moment1: Array,
    beta1: float,
    weight_decay: float,
    smallest_normal: float,
    grad_scale: Given = None,
    decoupled: bool = True,
) -> Any:
    """The terms of m + (1 - beta1) * (grad - m), which include those of the weighted sum."""
    terms = gradient_terms(param, grad, weight_decay, grad_scale, decoupled)
    return abs(moment1) + (1 - beta1) * terms + smallest_normal


def first_moment_unjudged(param: Array, grad: Array, moment1: Array, decoupled: bool = True) -> Any:
    return np.isinf(moment1) | np.isinf(grad) | (np.isinf(param) & (not decoupled))


def second_moment_scale(
    param: Array,
    grad: Array,
    moment2_out: Array,
    beta2: float,
    weight_decay: float,
    smallest_normal: float,
    grad_scale: Given = None,
    decoupled: bool = True,
) -> Any:
    terms = gradient_terms(param, grad, weight_decay, grad_scale, decoupled)
    return moment2_out + (1 - beta2) * terms * terms + smallest_normal


def squared_gradient(
    param: Array, grad: Array, weight_decay: float, narrowing: float, grad_scale: Given = None, decoupled: bool = True
) -> Any:
    return gradient_terms(param, grad, weight_decay, grad_scale, decoupled) ** 2 * narrowing


def _divisor(moment2: Array, beta1: float, beta2: float, epsilon: float, step: Any) -> Any:
    """What learning_rate times the first moment is divided by."""
    return (1 - beta1**step) * (np.sqrt(moment2 / (1 - beta2**step)) + epsilon)


def adam_scale(
    param: Array,
    grad: Array,
    moment1: Array,
    moment1_out: Array,
    moment2_out: Array,
    moment2_max_out: Given,
    learning_rate: float,
    beta1: float,
    beta2: float,
    epsilon: float,
    weight_decay: float,
    step: Any,
    smallest_normal: float,
    grad_scale: Given = None,
    decoupled: bool = True,
) -> Any:
    """The terms of both moments as they reach the update, and two roundings of each beta ** step."""
    of_gradient = weight_decay, smallest_normal, grad_scale, decoupled
    second = _operand(moment2_max_out, moment2_out)
    divisor = _divisor(second, beta1, beta2, epsilon, step)
    shifted = _divisor(
        second + second_moment_scale(param, grad, 0 * second, beta2, *of_gradient), beta1, beta2, 0, step
    )
    of_root = np.fmin(shifted / divisor, 1 / smallest_normal) ** 2
    of_powers = sum(beta**step / (1 - beta**step) for beta in (beta1, beta2)) / 8
    terms = first_moment_scale(param, grad, moment1, beta1, *of_gradient) + abs(moment1_out) * (of_root + of_powers)
    return abs(param) + (abs(learning_rate) * terms + smallest_normal) / divisor


def adam_stored(
    param: Array, param_out: Array, learning_rate: float, weight_decay: float, decoupled: bool = True
) -> Any:
    """The decayed parameter, and the update's share of both moments."""
    decayed = param * (1 - learning_rate * weight_decay * decoupled)
    return abs(decayed) * bool(weight_decay and decoupled) + 1.5 * abs(decayed - param_out)


def unfused_adam_stored(param: Array, param_out: Array, learning_rate: float, weight_decay: float) -> Any:
    """Also the decayed second moment, and three steps from it to the divisor."""
    update = param * (1 - learning_rate * weight_decay) - param_out
    return adam_stored(param, param_out, learning_rate, weight_decay) + 3.5 * abs(update)


def adam_intermediates(
    param: Array,
    grad: Array,
    moment1_out: Array,
    moment2_out: Array,
    moment2_max_out: Given,
    beta1: float,
    beta2: float,
    weight_decay: float,
    step: Any,
    narrowing: float,
    grad_scale: Given = None,
    decoupled: bool = True,
) -> Any:
    """The squared gradient, and the moments before and after their correction."""
    second = _operand(moment2_max_out, moment2_out)
    corrected = np.fmax(abs(moment1_out) / (1 - beta1**step), second / (1 - beta2**step)) * narrowing
    return np.fmax(
        np.fmax(corrected, second), squared_gradient(param, grad, weight_decay, narrowing, grad_scale, decoupled)
    )


def adam_unjudged(param: Array, grad: Array, moment1: Array) -> Any:
    """The decay and the first moment each have two usual forms, of which one has infinity less infinity."""
    return np.isinf(param) | first_moment_unjudged(param, grad, moment1)


def momentum(
    param: Array,
    grad: Array,
    velocity: Array,
    learning_rate: float,
    mu: float,
    use_nesterov: bool,
    weight_decay: float,
) -> tuple[Any, ...]:
    return fused_sgd(param, grad, velocity, None, None, learning_rate, mu, use_nesterov, weight_decay)[:2]


def fused_sgd(
    param: Array,
    grad: Array,
    velocity: Given,
    grad_scale: Given,
    found_inf: Given,
    learning_rate: float,
    mu: float,
    use_nesterov: bool,
    weight_decay: float,
    dampening: float = 0,
    maximize: bool = False,
    is_first_step: bool = False,
) -> tuple[Any, ...]:
    if found_inf:
        return param, velocity, grad
    unscaled = _unscaled(grad, grad_scale)
    followed = _decayed(-unscaled if maximize else unscaled, param, weight_decay)
    if velocity is not None:
        velocity = followed if is_first_step else mu * velocity + (1 - param.dtype.type(dampening)) * followed
        followed = followed + mu * velocity if use_nesterov else velocity
    return param - learning_rate * followed, velocity, unscaled


def velocity_terms(
    param: Array, grad: Array, velocity: Given, mu: float, weight_decay: float, grad_scale: Given = None
) -> Any:
    terms = gradient_terms(param, grad, weight_decay, grad_scale, decoupled=False)
    return terms if velocity is None else terms + abs(mu * velocity)


def velocity_stored(
    param: Array, grad: Array, velocity: Given, mu: float, weight_decay: float, grad_scale: Given = None
) -> Any:
    """Each term, and the decayed gradient."""
    return 2 * velocity_terms(param, grad, velocity, mu, weight_decay, grad_scale)


def sgd_terms(
    param: Array,
    grad: Array,
    velocity: Given,
    mu: float,
    use_nesterov: bool,
    weight_decay: float,
    grad_scale: Given = None,
) -> Any:
    """Of the direction in which the step goes."""
    return (1 + use_nesterov) * velocity_terms(param, grad, velocity, mu, weight_decay, grad_scale)


def sgd_scale(
    param: Array,
    grad: Array,
    velocity: Given,
    learning_rate: float,
    mu: float,
    use_nesterov: bool,
    weight_decay: float,
    smallest_normal: float,
    grad_scale: Given = None,
) -> Any:
    terms = sgd_terms(param, grad, velocity, mu, use_nesterov, weight_decay, grad_scale)
    return abs(param) + abs(learning_rate) * terms + smallest_normal


def sgd_stored(
    param: Array,
    grad: Array,
    velocity: Given,
    learning_rate: float,
    mu: float,
    use_nesterov: bool,
    weight_decay: float,
    grad_scale: Given = None,
) -> Any:
    """What the velocity stores, the velocity itself, and the update."""
    return 4 * abs(learning_rate) * sgd_terms(param, grad, velocity, mu, use_nesterov, weight_decay, grad_scale)
