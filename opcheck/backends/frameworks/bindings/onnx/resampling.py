"""Resizing, and sampling at points and in boxes."""

from typing import Any

import numpy as np

from opcheck.backends.frameworks.bindings.onnx import Arguments, Described, Ints, Node, ints

Floats = tuple[float, ...]
_GRID_MODES = {"bilinear": "linear", "nearest": "nearest", "bicubic": "cubic"}


def _resize(node: Node, x: Any, size: Ints, scale: Floats, align_corners: bool, coordinates: str, **attrs: Any) -> Any:
    """The node takes either scales or sizes. Aligned corners need no scale."""
    if not all(isinstance(length, int) and length >= 0 for length in (x.shape if scale else x.shape[:2])):
        raise NotImplementedError("the node takes these lengths as constants")
    attrs["coordinate_transformation_mode"] = "align_corners" if align_corners else coordinates
    if not scale or align_corners:
        return node("Resize", x, None, None, ints([*x.shape[:2], *size]), **attrs)
    if not np.array_equal(np.floor(np.multiply(x.shape[2:], scale)), size):
        raise NotImplementedError("the node's size is the floor of the scaled length")
    return node("Resize", x, None, np.array([1, 1, *scale], np.float32), **attrs)


def _resized(seen: Arguments, mode: str) -> Arguments | None:
    """None also if the batch or the channels are resized, or a region is cut out."""
    x, coordinates = seen["X"], seen["coordinate_transformation_mode"]
    if seen["mode"] != mode or coordinates == "tf_crop_and_resize":
        return None
    axes, lengths = list(seen.get("axes", range(x.ndim))), np.array(x.shape)
    sizes, scales = lengths.copy(), np.ones(x.ndim)
    if has_scales := not np.size(seen.get("sizes", ())):
        scales[axes] = seen["scales"]
        sizes = np.floor(lengths * scales).astype(int)
        if not np.array_equal(sizes, np.floor((lengths * scales).astype(np.float32))):
            return None  # the size depends on the precision of that product
    elif has_scales := (policy := seen["keep_aspect_ratio_policy"]) != "stretch":
        scales[axes] = (min if policy == "not_larger" else max)(seen["sizes"] / lengths[axes])
        sizes = np.floor(lengths * scales + 0.5).astype(int)
    else:
        sizes[axes] = seen["sizes"]
    if (sizes[:2] != lengths[:2]).any() or (scales[:2] != 1).any():
        return None
    found = {"x": x, "size": sizes[2:], "scale": scales[2:] if has_scales else None}
    if coordinates != "align_corners":
        return found | {"coordinate_mode": coordinates}
    # The standard's text aligns the corners of the output, and its examples those of the scaled length before rounding.
    return None if has_scales and not np.allclose(lengths * scales, sizes, 2e-7, 0) else found | {"align_corners": True}


def resize_nearest(
    node: Node, x: Any, size: Ints, scale: Floats, align_corners: bool, coordinates: str, nearest_mode: str
) -> Any:
    return _resize(node, x, size, scale, align_corners, coordinates, mode="nearest", nearest_mode=nearest_mode)


def resize_nearest_inverse(name: str, seen: Arguments) -> Arguments | None:
    found = _resized(seen, "nearest")
    return found and found | {"nearest_mode": seen["nearest_mode"]}


def resize_linear(
    node: Node, x: Any, size: Ints, scale: Floats, align_corners: bool, coordinates: str, antialias: bool, exclude: bool
) -> Any:
    """Without antialiasing, excluding what lies outside changes nothing, and no exporter asks for it."""
    flags = {"antialias": int(antialias), "exclude_outside": int(exclude and antialias)}
    return _resize(node, x, size, scale, align_corners, coordinates, mode="linear", **flags)


def resize_linear_inverse(name: str, seen: Arguments, mode: str = "linear") -> Arguments | None:
    found = _resized(seen, mode)
    return found and found | {flag: bool(seen[flag]) for flag in ("antialias", "exclude_outside")}


def resize_cubic(
    node: Node,
    x: Any,
    size: Ints,
    scale: Floats,
    align_corners: bool,
    coordinates: str,
    antialias: bool,
    exclude: bool,
    a: float,
) -> Any:
    filter = {"mode": "cubic", "cubic_coeff_a": float(a), "antialias": int(antialias), "exclude_outside": int(exclude)}
    return _resize(node, x, size, scale, align_corners, coordinates, **filter)


def resize_cubic_inverse(name: str, seen: Arguments) -> Arguments | None:
    found = resize_linear_inverse(name, seen, "cubic")
    return found and found | {"cubic_coeff_a": seen["cubic_coeff_a"]}


def grid_sample(node: Node, x: Any, grid: Any, mode: str, padding_mode: str, align_corners: bool) -> Any:
    mode = _GRID_MODES.get(mode, mode)
    return node("GridSample", x, grid, mode=mode, padding_mode=padding_mode, align_corners=int(align_corners))


def grid_sample_inverse(name: str, seen: Arguments) -> Arguments:
    """Before opset 20 the modes had the op's names."""
    mode = next((ours for ours, theirs in _GRID_MODES.items() if theirs == seen["mode"]), seen["mode"])
    attrs = {"mode": mode, "padding_mode": seen["padding_mode"], "align_corners": bool(seen["align_corners"])}
    return {"x": seen["X"], "grid": seen["grid"]} | attrs


def roi_align(
    node: Node, x: Any, boxes: Any, images: Any, height: int, width: int, scale: float, ratio: int, aligned: bool
) -> Any:
    bins = {"output_height": height, "output_width": width, "spatial_scale": float(scale)}
    mode = "half_pixel" if aligned else "output_half_pixel"
    return node("RoiAlign", x, boxes, images, **bins, sampling_ratio=max(ratio, 0), coordinate_transformation_mode=mode)


def roi_align_inverse(name: str, seen: Arguments) -> Arguments | None:
    if seen["mode"] != "avg":
        return None
    names = {"x": "X", "boxes": "rois", "pooled_height": "output_height", "pooled_width": "output_width"}
    names |= {same: same for same in ("batch_indices", "spatial_scale", "sampling_ratio")}
    aligned = seen["coordinate_transformation_mode"] == "half_pixel"
    return {ours: seen[theirs] for ours, theirs in names.items()} | {"aligned": aligned}


def roi_pool(node: Node, x: Any, boxes: Any, images: Any, bins: Ints, scale: float) -> Any:
    """A box starts with the number of its image."""
    if isinstance(boxes, Described):
        rois: Any = Described(boxes.dtype, (boxes.shape[0], 5))
    elif not np.array_equal(images.astype(boxes.dtype), images):
        raise NotImplementedError(f"{boxes.dtype} cannot hold the numbers of these images")
    else:
        rois = np.column_stack([images.astype(boxes.dtype), boxes])
    return node("MaxRoiPool", x, rois, pooled_shape=bins, spatial_scale=float(scale))


def roi_pool_inverse(name: str, seen: Arguments) -> Arguments:
    rois, (height, width) = seen["rois"], seen["pooled_shape"]
    bins = {"pooled_height": height, "pooled_width": width, "spatial_scale": seen["spatial_scale"]}
    return {"x": seen["X"], "boxes": rois[:, 1:], "batch_indices": ints(rois[:, 0])} | bins
