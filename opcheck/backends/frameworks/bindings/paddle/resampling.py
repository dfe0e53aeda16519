"""Resizing, and sampling at points and in boxes."""

from typing import Any

import numpy as np

Ints = tuple[int, ...]
Floats = tuple[float, ...]


def _interpolate(paddle: Any, x: Any, size: Ints, scale: Floats, mode: str, **attrs: Any) -> Any:
    """It takes either a size or scales."""
    layout = {1: "NCW", 2: "NCHW", 3: "NCDHW"}.get(len(size))
    if not scale:
        return paddle.nn.functional.interpolate(x, list(size), mode=mode, data_format=layout, **attrs)
    if not np.array_equal(np.floor(np.multiply(x.shape[2:], scale)), size):
        raise NotImplementedError("the size is the floor of the scaled length")
    return paddle.nn.functional.interpolate(x, scale_factor=list(scale), mode=mode, data_format=layout, **attrs)


def resize_nearest(paddle: Any, x: Any, size: Ints, scale: Floats) -> Any:
    if len(size) == 1:
        raise NotImplementedError("it is documented for two and three axes")
    return _interpolate(paddle, x, size, scale, "nearest")


def resize_linear(paddle: Any, x: Any, size: Ints, scale: Floats, align_corners: bool, coordinate_mode: str) -> Any:
    if coordinate_mode not in ("half_pixel", "asymmetric"):
        raise NotImplementedError("align_mode is half_pixel or asymmetric")
    mode = {2: "bi", 3: "tri"}.get(len(size), "") + "linear"
    align_mode = int(coordinate_mode == "asymmetric")
    return _interpolate(paddle, x, size, scale, mode, align_corners=align_corners, align_mode=align_mode)


def resize_cubic(paddle: Any, x: Any, size: Ints, scale: Floats, align_corners: bool) -> Any:
    return _interpolate(paddle, x, size, scale, "bicubic", align_corners=align_corners)


def affine_grid(paddle: Any, theta: Any, output_shape: Ints, align_corners: bool) -> Any:
    return paddle.nn.functional.affine_grid(theta, list(output_shape), align_corners)


def _by_image(paddle: Any, pool: Any, x: Any, boxes: Any, images: Any, *settings: Any) -> Any:
    """Paddle takes the boxes in the order of their images, and how many each image has."""
    if not paddle.in_dynamic_mode():
        return pool(x, boxes, paddle.zeros(x.shape[:1], "int32"), *settings)
    if images.shape != boxes.shape[:1] or x.ndim != 4:
        raise NotImplementedError("it takes no image for each box, and so cannot refuse one")
    numbers = images.numpy()
    order = np.argsort(numbers, kind="stable")
    counts = paddle.to_tensor(np.bincount(numbers, minlength=x.shape[0]), "int32")
    if np.array_equal(order, np.arange(len(order))):
        return pool(x, boxes.detach(), counts, *settings)
    out = pool(x, paddle.to_tensor(boxes.numpy()[order]), counts, *settings)
    return paddle.gather(out, paddle.to_tensor(np.argsort(order)))


def roi_align(paddle: Any, x: Any, boxes: Any, images: Any, bins: Ints, scale: float, ratio: int, aligned: bool) -> Any:
    return _by_image(paddle, paddle.vision.ops.roi_align, x, boxes, images, bins, scale, ratio, aligned)


def roi_pool(paddle: Any, x: Any, boxes: Any, images: Any, bins: Ints, scale: float) -> Any:
    return _by_image(paddle, paddle.vision.ops.roi_pool, x, boxes, images, bins, scale)
