"""An op's other calls in a dialect. A backend makes the first call that fits, so these have to be asked for."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace

from opcheck.cases.case import CALLED_AS, Case
from opcheck.cases.support import Support
from opcheck.spec.calls import patterns_of
from opcheck.spec.model import Spec, grouped
from opcheck.spec.patterns import scope_of, unset_arguments
from opcheck.spec.rules import MISFITS


class OtherCalls:
    def __init__(self, spec: Spec, support: Support) -> None:
        patterns = patterns_of(spec.calls, support.dialect)
        self._patterns = [one for one in patterns if not one.names or one.names[0] in support.call_names]
        self._spec, self._uses = spec, Counter[str]()

    def chosen_for(self, case: Case) -> Case | None:
        """The case under the least used of the other names that fit it. None if there is none."""
        first, *others = self._fitting(case) or [""]
        if not (names := [name for name in others if name not in ("", first)]):
            return None
        self._uses[name := min(names, key=self._uses.__getitem__)] += 1
        return replace(case, modes=(*case.modes, CALLED_AS + name))

    def _fitting(self, case: Case) -> list[str]:
        spec, unset = self._spec, unset_arguments(self._spec.prototype)
        tensors = case.inputs | {key: case.inputs[key].item() for key in case.scalars}
        given = {name: one for name, one in grouped(tensors, spec.inputs).items() if one is not None} | case.attrs
        changed = {name for name in given if name not in unset or unset[name] is None or given[name] != unset[name]}
        scope, names = scope_of(unset, given), []
        for pattern in self._patterns:
            has_the_form = pattern.is_in_place == case.inplace and pattern.numbers <= {*case.scalars}
            with suppress(*MISFITS):
                if has_the_form and changed & {*spec.named_arguments} <= pattern.mentioned and pattern.holds(scope):
                    names.append(next(iter(pattern.names), ""))
        return names
