"""The kinds of input that find faults, as a list of designs that every seed goes through."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import replace

from opcheck.cases import form_strata, model_lengths, pair_strata, sample_strata, shape_strata, value_strata
from opcheck.cases.designs import Aim, CaseDesign
from opcheck.cases.drawing import Style
from opcheck.core import dtypes

__all__ = ["CaseDesign", "Strata"]

_SHARED_LENGTH = 1025


class Strata(Aim):
    def designs(self) -> dict[str, list[CaseDesign]]:
        """By stratum. The plainest cases come first, so that the first failure is easy to read."""
        makers: dict[str, Callable[[Aim], Iterator[CaseDesign]]] = {
            "plain": _plain,
            **({"samples": sample_strata.samples} if self.spec.is_random else {}),
            "special values": value_strata.specials,
            "shapes": shape_strata.shapes,
            "broadcasting": shape_strata.broadcasting,
            "ties and zeros": value_strata.ties,
            "magnitudes": value_strata.magnitudes,
            "attributes": value_strata.attributes,
            "layouts": form_strata.layouts,
            "vector paths": shape_strata.vector_paths,
            "long axes": shape_strata.long_axes,
            "model lengths": model_lengths.model_lengths,
            "pairs": pair_strata.pairs,
            "empty pairs": pair_strata.empty_pairs,
            "buffers": form_strata.buffers,
            "call forms": form_strata.call_forms,
            "compatibility": form_strata.compatibility,
        }
        turns = itertools.count()
        designs = {name: [self.typed(design, next(turns)) for design in make(self)] for name, make in makers.items()}
        for name, step in self._shared().items():
            designs[name] = self.share.one_in(step, designs[name])
        if self.support.few_shapes:
            designs = {name: [self._padded(design) for design in stratum] for name, stratum in designs.items()}
            # A gradient is compiled for each Python number, too.
            for name in ("shapes", "broadcasting", "long axes", *["call forms"] * self.gradient):
                designs[name] = designs[name][::3]
            for name, step in (("model lengths", 5), ("pairs", 16), ("empty pairs", 16)):
                designs[name] = designs[name][::step]
        if len(self.support.call_names) > 1 and not self.support.compiled_calls:
            designs["other calls"] = form_strata.other_calls(designs)
        if self.support.modes:
            designs["modes"] = list(form_strata.modes(self, designs))
        return designs

    def _shared(self) -> dict[str, int]:
        """Of these strata, a dtype that does not lead the run gets one design in so many."""
        is_half = self.dtype in dtypes.HALVES  # fast paths are written for these above all
        if self.gradient:
            return {"model lengths": 2 if is_half else 4, "shapes": 2, "broadcasting": 2, "layouts": 2, "long axes": 2}
        return {"model lengths": 1 if is_half else 6}

    def typed(self, design: CaseDesign, turn: int) -> CaseDesign:
        """Where an attribute is the output's dtype, designs take its values in turn: floats only, for a gradient."""
        rule = self.spec.outputs[0].dtype
        attr = self.spec.attrs_by_name.get(rule.source) if rule else None
        choices = attr.choices_for(self.dtype) if attr else ()
        names = [name for name in choices if name in dtypes.DIFFERENTIABLE or not self.gradient]
        if attr is None or not names or design.style.attrs.get(attr.name) in names:
            return design
        pinned = {**design.style.attrs, attr.name: names[turn % len(names)]}
        return replace(design, style=replace(design.style, attrs=pinned))

    def _padded(self, design: CaseDesign) -> CaseDesign:
        """For an elementwise op, one long vector serves for all those of middling length."""
        style = design.style
        if self.spec.elementwise and style.rank == 1 and 3 < style.pinned.get(0, 0) <= _SHARED_LENGTH:
            return replace(design, style=replace(style, pinned={0: _SHARED_LENGTH}))
        return design

    def filler(self, number: int) -> CaseDesign:
        recipes = self.usable(("ordinary", "positive", "whole", "moderate"))
        span = (1, 4) if self.gradient else (1, 7)
        return self.typed(CaseDesign(Style(span=span, relation="random"), (recipes[number % len(recipes)],)), number)


def _plain(aim: Aim) -> Iterator[CaseDesign]:
    yield CaseDesign(Style(rank=2, defaults=True))
    yield CaseDesign(Style(rank=2), ("positive",), repeats_shapes=True)
    yield CaseDesign(aim.roomy())
    yield CaseDesign(aim.roomy(), ("positive", "ordinary"), repeats_shapes=True)
