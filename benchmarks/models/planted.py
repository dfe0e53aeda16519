"""For `--import`: replaces the CPU kernel that the variable PLANTED names with one that has a fault."""

import os
import warnings

import torch


def changed(change, place=0):
    """The kernel's own results, with a change to one of them."""

    def faulty(kernel, *args, **kwargs):
        results = kernel(*args, **kwargs)
        if not isinstance(results, tuple):
            return change(results)
        return tuple(change(one) if n == place and one is not None else one for n, one in enumerate(results))

    return faulty


def given(position, change):
    """The kernel, with a change to one argument."""
    return lambda kernel, *args, **kwargs: kernel(
        *(change(one) if n == position else one for n, one in enumerate(args)), **kwargs
    )


def through_half(tensor):
    return tensor.half().to(tensor.dtype)


def a_little_large(tensor):
    values = tensor.detach().numpy()  # NumPy's arithmetic, which no planted kernel has a part in
    values *= 1.001
    return tensor


def last_is_unwritten(tensor):
    tensor.detach().numpy()[..., -1] = 0
    return tensor


def strides_ignored(tensor):
    return tensor.as_strided(tensor.shape, torch.empty(tensor.shape).stride())


def tanh_formula(kernel, *args, **kwargs):
    return kernel(*args, approximate="tanh")


FAULTS = {
    "gelu.default": tanh_formula,
    "silu.default": given(0, through_half),
    "tanh.default": changed(through_half),
    "sigmoid.default": changed(a_little_large),
    "relu.default": changed(last_is_unwritten),
    "rsqrt.default": changed(through_half),
    "pow.Tensor_Scalar": given(0, through_half),
    "mean.dim": changed(a_little_large),
    "cumsum.default": changed(through_half),
    "_softmax.default": given(0, through_half),
    "_log_softmax.default": changed(a_little_large),
    "mm.default": given(0, strides_ignored),
    "bmm.default": given(1, through_half),
    "addmm.default": given(0, torch.zeros_like),
    "convolution.default": given(1, through_half),
    "avg_pool2d.default": changed(last_is_unwritten),
    "upsample_bilinear2d.default": given(2, lambda align_corners: not align_corners),
    "native_layer_norm.default": changed(a_little_large, 2),  # only the statistic that the backward reads
    "native_batch_norm.default": given(6, lambda momentum: 1 - momentum),  # only the running statistics
    "native_group_norm.default": given(7, lambda epsilon: 1e-3),
    "_scaled_dot_product_flash_attention_for_cpu.default": given(1, through_half),
    "nll_loss_forward.default": changed(a_little_large),
    "embedding.default": changed(through_half),
    "gelu_backward.default": tanh_formula,
    "silu_backward.default": changed(a_little_large),
    "tanh_backward.default": given(1, through_half),
    "threshold_backward.default": given(2, lambda threshold: 0.05),
    "_softmax_backward_data.default": changed(last_is_unwritten),
    "_log_softmax_backward_data.default": given(1, through_half),
    "native_layer_norm_backward.default": changed(a_little_large, 1),
    "native_batch_norm_backward.default": changed(through_half),
    "native_group_norm_backward.default": changed(last_is_unwritten, 2),
    "convolution_backward.default": changed(a_little_large, 1),
    "max_pool2d_with_indices_backward.default": changed(last_is_unwritten),
    "embedding_dense_backward.default": given(4, lambda scale_by_frequency: True),
    "_scaled_dot_product_flash_attention_for_cpu_backward.default": changed(a_little_large, 1),
}


def plant(name):
    """Returns the library, which holds the override for as long as it lives."""
    op, overload = name.split(".")
    target, library = getattr(getattr(torch.ops.aten, op), overload), torch.library.Library("aten", "IMPL")
    kernel, fault = torch.library.get_kernel(target, "CPU"), FAULTS[name]

    def override(keys, *args, **kwargs):
        return fault(lambda *given, **named: kernel.call_boxed(keys, *given, **named), *args, **kwargs)

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        library.impl(target, override, "CPU", with_keyset=True)
    return library


libraries = [plant(name) for name in os.environ.get("PLANTED", "").split()]
