"""The kinds of input that find faults, as a list of plans that every seed goes through."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import replace

from opcheck import dtypes
from opcheck.cases import form_strata, shape_strata, value_strata
from opcheck.cases.drawing import Style
from opcheck.cases.plans import Aim, Plan

__all__ = ["Plan", "Strata"]

_SHARED_LENGTH = 1025


class Strata(Aim):
    def plans(self) -> dict[str, list[Plan]]:
        """By stratum. The plainest cases come first, so that the first failure is easy to read."""
        makers: dict[str, Callable[[Aim], Iterator[Plan]]] = {
            "plain": _plain,
            "special values": value_strata.specials,
            "shapes": shape_strata.shapes,
            "broadcasting": shape_strata.broadcasting,
            "ties and zeros": value_strata.ties,
            "magnitudes": value_strata.magnitudes,
            "attributes": value_strata.attributes,
            "layouts": form_strata.layouts,
            "vector paths": shape_strata.vector_paths,
            "long axes": shape_strata.long_axes,
            "call forms": form_strata.call_forms,
            "compatibility": form_strata.compatibility,
        }
        turns = itertools.count()
        plans = {name: [self._typed(plan, next(turns)) for plan in make(self)] for name, make in makers.items()}
        if self.support.few_shapes:
            plans = {name: [self._padded(plan) for plan in stratum] for name, stratum in plans.items()}
            # A gradient is compiled for each Python number, too.
            for name in ("shapes", "broadcasting", "long axes", *["call forms"] * self.gradient):
                plans[name] = plans[name][::3]
        return plans

    def _typed(self, plan: Plan, turn: int) -> Plan:
        """Where an attribute is the output's dtype, the plans take its values in turn: floats only, for a gradient."""
        rule = self.spec.outputs[0].dtype
        attr = self.spec.attrs_by_name.get(rule.source) if rule else None
        names = [name for name in (attr.choices if attr else ()) if name in dtypes.INEXACT or not self.gradient]
        if attr is None or not names or plan.style.attrs.get(attr.name) in names:
            return plan
        pinned = {**plan.style.attrs, attr.name: names[turn % len(names)]}
        return replace(plan, style=replace(plan.style, attrs=pinned))

    def _padded(self, plan: Plan) -> Plan:
        """For an elementwise op, one long vector serves for all those of middling length."""
        style = plan.style
        if self.spec.elementwise and style.rank == 1 and 3 < style.pinned.get(0, 0) <= _SHARED_LENGTH:
            return replace(plan, style=replace(style, pinned={0: _SHARED_LENGTH}))
        return plan

    def filler(self, number: int) -> Plan:
        recipes = self.usable(("ordinary", "positive", "whole", "moderate"))
        span = (1, 4) if self.gradient else (1, 7)
        return self._typed(Plan(Style(span=span, relation="random"), (recipes[number % len(recipes)],)), number)


def _plain(aim: Aim) -> Iterator[Plan]:
    yield Plan(Style(rank=2, defaults=True))
    yield Plan(Style(rank=2), ("positive",), repeats_shapes=True)
    yield Plan(aim.roomy())
    yield Plan(aim.roomy(), ("positive", "ordinary"), repeats_shapes=True)
