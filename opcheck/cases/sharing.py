"""How the dtypes of one run share the cases that do not depend much on the dtype."""

from dataclasses import dataclass
from typing import TypeVar

from opcheck.core import dtypes

T = TypeVar("T")
# A wrong index or stride is wrong in any dtype, and shows best in these.
_LEADERS = ("float32", "float16", "bfloat16", "float64", "complex64", "int32", "int64", *dtypes.KNOWN)


@dataclass(frozen=True)
class Share:
    """One dtype's. The first of the run's dtypes leads, and gets every case."""

    place: int = 0

    @staticmethod
    def of(dtype: str, dtypes_run: tuple[str, ...]) -> "Share":
        return Share(sorted({dtype, *dtypes_run}, key=_LEADERS.index).index(dtype))

    @property
    def leads(self) -> bool:
        return self.place == 0

    def one_in(self, step: int, items: list[T]) -> list[T]:
        return items if self.leads else items[self.place % step :: step]
