"""Resizing. A `vec` overload takes a size or scales, and hands both on to the `default` one."""

import math
from typing import Any

Ints = tuple[int, ...]
Floats = tuple[float, ...]
Arguments = dict[str, Any]
_NEAREST = {("asymmetric", "floor"): "upsample_nearest", ("half_pixel", "round_prefer_ceil"): "_upsample_nearest_exact"}


def _upsampled(torch: Any, name: str, x: Any, size: Ints, scale: Floats, *flags: bool) -> Any:
    if (overloads := getattr(torch.ops.aten, name, None)) is None:
        raise NotImplementedError(f"torch has no {name}")
    return overloads.default(x, size, *flags, *scale)


def _sizes(name: str, seen: Arguments) -> Arguments:
    x = seen["input" if name.endswith(".vec") else "self"]
    by_axis = (seen.get(key) for key in ("scales", "scales_d", "scales_h", "scales_w"))
    scales = seen.get("scale_factors") or [one for one in by_axis if one and one > 0]
    size = seen.get("output_size") or [math.floor(n * one) for n, one in zip(x.shape[2:], scales, strict=True)]
    return {"x": x, "size": size, "scale": scales or None, "align_corners": seen.get("align_corners")}


def resize_nearest(torch: Any, x: Any, size: Ints, scale: Floats, coordinate_mode: str, nearest_mode: str) -> Any:
    if (coordinate_mode, nearest_mode) not in _NEAREST:
        raise NotImplementedError("torch takes the floor of asymmetric coordinates, or rounds half-pixel ones up")
    return _upsampled(torch, f"{_NEAREST[coordinate_mode, nearest_mode]}{len(size)}d", x, size, scale)


def resize_nearest_inverse(name: str, seen: Arguments) -> Arguments:
    coordinate_mode, nearest_mode = next(modes for modes, start in _NEAREST.items() if name.startswith(start))
    return _sizes(name, seen) | {"coordinate_mode": coordinate_mode, "nearest_mode": nearest_mode}


def _filtered(torch: Any, name: str, x: Any, size: Ints, scale: Floats, align_corners: bool, antialias: bool) -> Any:
    if antialias and align_corners:
        raise NotImplementedError("torch's antialiasing aligns no corners: it only takes their ratio for its scale")
    return _upsampled(torch, f"_{name}_aa" if antialias else name, x, size, scale, align_corners)


def resize_linear(
    torch: Any, x: Any, size: Ints, scale: Floats, align_corners: bool, antialias: bool = False, exclude: bool = False
) -> Any:
    if antialias and not exclude:
        raise NotImplementedError("torch's antialiasing leaves out what lies outside")
    prefix = {2: "bi", 3: "tri"}.get(len(size), "")
    return _filtered(torch, f"upsample_{prefix}linear{len(size)}d", x, size, scale, align_corners, antialias)


def resize_linear_inverse(name: str, seen: Arguments) -> Arguments | None:
    antialias = "_aa." in name
    if antialias and seen["align_corners"]:
        return None
    return _sizes(name, seen) | {"antialias": antialias, "exclude_outside": antialias}


def resize_cubic(
    torch: Any, x: Any, size: Ints, scale: Floats, align_corners: bool, antialias: bool, exclude: bool, a: float
) -> Any:
    if (exclude, a) != ((True, -0.5) if antialias else (False, -0.75)):
        raise NotImplementedError(
            "torch has -0.75 and repeats the edges, or with antialiasing -0.5 and leaves them out"
        )
    return _filtered(torch, "upsample_bicubic2d", x, size, scale, align_corners, antialias)


def resize_cubic_inverse(name: str, seen: Arguments) -> Arguments | None:
    found = resize_linear_inverse(name, seen)
    return found and found | {"cubic_coeff_a": -0.5 if found["antialias"] else -0.75}
