"""Which of an op's calls in the backend's dialect fit a case."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from opcheck.cases.case import CALLED_AS, Case
from opcheck.cases.support import Support
from opcheck.spec.calls import patterns_of
from opcheck.spec.model import Spec, base_name, grouped
from opcheck.spec.patterns import changed_arguments, scope_of, unset_arguments
from opcheck.spec.rules import MISFITS
from opcheck.spec.shape_functions import Shape


class DialectCalls:
    def __init__(self, spec: Spec, support: Support) -> None:
        patterns = patterns_of(spec.calls, support.dialect) if support.call_names else ()
        self._patterns = [one for one in patterns if not one.names or one.names[0] in support.call_names]
        self._spec, self._uses, self._unset = spec, Counter[str](), unset_arguments(spec.prototype)
        # An argument that no call mentions is passed by name, or is never drawn.
        self._carried = {name for one in self._patterns for name in one.mentioned}.intersection(spec.named_arguments)

    def will_decline(self, shapes: Mapping[str, Shape], attrs: dict[str, Any], inplace: bool) -> bool:
        """Whether the arguments rule out every call before there are values. A condition on a tensor may still hold."""
        if not (patterns := [one for one in self._patterns if one.is_in_place == inplace]):
            return False
        tensors = dict.fromkeys(map(base_name, shapes))
        changed, scope = self._changed(tensors | attrs), scope_of(self._unset, attrs)
        carrying = [one for one in patterns if changed <= one.mentioned]
        with suppress(*MISFITS):
            return not any(
                (one.condition and tensors.keys() & one.condition.names) or one.holds(scope) for one in carrying
            )
        return False

    def other_for(self, case: Case) -> Case | None:
        """A backend makes the first call that fits. This asks for the least used of the others, if there is one."""
        first, *others = self._fitting(case) or [""]
        if not (names := [name for name in others if name not in ("", first)]):
            return None
        self._uses[name := min(names, key=self._uses.__getitem__)] += 1
        return replace(case, modes=(*case.modes, CALLED_AS + name))

    def _changed(self, given: Mapping[str, Any]) -> set[str]:
        return changed_arguments(self._unset, given) & self._carried

    def _fitting(self, case: Case) -> list[str]:
        tensors = case.inputs | {key: case.inputs[key].item() for key in case.scalars}
        given = {name: one for name, one in grouped(tensors, self._spec.inputs).items() if one is not None} | case.attrs
        changed, scope, names = self._changed(given), scope_of(self._unset, given), []
        for pattern in self._patterns:
            with suppress(*MISFITS):
                if pattern.is_in_place == case.inplace and pattern.fits(changed, {*case.scalars}, scope):
                    names.append(next(iter(pattern.names), ""))
        return names
