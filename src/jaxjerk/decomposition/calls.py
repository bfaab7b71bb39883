"""The arguments of `decompose`, `decompose_many` and `Stream`, each as a dataclass that extends `Options`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Annotated, Any, Literal, ParamSpec, Protocol, overload

from jaxjerk.decomposition.options import Options
from jaxjerk.decomposition.result import Fit
from jaxjerk.errors import JaxJerkError
from jaxjerk.keywords import called_like
from jaxjerk.recording import Recording

if TYPE_CHECKING:
    from distributed import Client

Raising = ParamSpec("Raising")
Returning = ParamSpec("Returning")


@dataclass(frozen=True)
class DecomposeCall(Options):
    recording: Recording


@dataclass(frozen=True)
class _ManyCall(Options):
    recordings: Iterable[Recording]
    cluster: "Client | str | None" = field(default=None, kw_only=True)


@dataclass(frozen=True, kw_only=True)
class RaisingCall(_ManyCall):
    errors: Literal["raise"] = "raise"


@dataclass(frozen=True, kw_only=True)
class ReturningCall(_ManyCall):
    errors: Literal["return"]


class DecomposeMany(Protocol[Raising, Returning]):
    @overload
    def __call__(self, *arguments: Raising.args, **options: Raising.kwargs) -> list[Fit]: ...
    @overload
    def __call__(self, *arguments: Returning.args, **options: Returning.kwargs) -> list[Fit | JaxJerkError]: ...


def called_like_either(
    raising: Callable[Raising, object], returning: Callable[Returning, object]
) -> Callable[[Callable[..., object]], DecomposeMany[Raising, Returning]]:
    """Do what `called_like` does, for `decompose_many`, whose list holds errors only with `errors="return"`."""
    decorate: Any = called_like(raising)
    return decorate


@dataclass(frozen=True, kw_only=True)
class StreamCall(Options):
    dims: Annotated[int, "The dimensions of the position, or 0 for no position."] = 3
    rotation: Annotated[bool, "Whether the samples have a rotation."] = False
    delay: Annotated[
        float | None, "Seconds from a submovement's end until it is final. About 1.6 paces unless given."
    ] = None
    refresh: Annotated[float, "The seconds of new samples that must arrive before the next search."] = 0.02
    name: Annotated[str, "The track's name, as a label for the result."] = ""
    unit: Annotated[str | None, "The unit of length, as a label for the result."] = None
    frame: Annotated[str | None, "The frame of reference, as a label for the result."] = None

    def options(self) -> Options:
        return Options(**{one.name: getattr(self, one.name) for one in fields(Options)})
