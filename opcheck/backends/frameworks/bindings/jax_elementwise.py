"""Activations, functions of one or two tensors, and logic in JAX."""

import jax
import jax.numpy as jnp
from jax.scipy import special

from opcheck.backends.frameworks.framework import OpBinding

BINDINGS = {
    **{
        name: OpBinding(getattr(jax.nn, name))
        for name in ("relu", "relu6", "leaky_relu", "elu", "silu", "swish", "mish", "sigmoid", "log_softmax")
    },
    "selu": OpBinding(jax.nn.selu, lacks=("scale", "alpha")),
    "gelu": OpBinding(lambda x, approximate=False: jax.nn.gelu(x, approximate)),
    "logsigmoid": OpBinding(jax.nn.log_sigmoid),
    "softplus": OpBinding(jax.nn.softplus, lacks=("beta", "threshold")),
    "softsign": OpBinding(jax.nn.soft_sign),
    "hardswish": OpBinding(jax.nn.hard_swish),
    "hardsigmoid": OpBinding(jax.nn.hard_sigmoid, lacks=("slope", "offset")),
    "hardtanh": OpBinding(jax.nn.hard_tanh, lacks=("min", "max")),
    "rsqrt": OpBinding(jax.lax.rsqrt),
    "erf": OpBinding(special.erf),
    "erfinv": OpBinding(special.erfinv),
    "lgamma": OpBinding(special.gammaln),
    "digamma": OpBinding(special.digamma),
    "logit": OpBinding(special.logit, lacks=("eps",)),
    "gammaincc": OpBinding(special.gammaincc),
    "round": OpBinding(jnp.round),
    "cast": OpBinding(lambda x, dtype: jnp.astype(x, dtype)),
    "clip": OpBinding(jnp.clip),
    "less_than": OpBinding(jnp.less),
    "greater_than": OpBinding(jnp.greater),
    "isclose": OpBinding(jnp.isclose),
}
