"""A cache for what is worked out about a home."""

import weakref
from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, cast


def cached_by_home[Function: Callable[..., Any]](maxsize: int) -> Callable[[Function], Function]:
    """`lru_cache` for a function whose first argument is a layout, which the cache does not keep alive."""

    def decorate(function: Function) -> Function:
        @lru_cache(maxsize)
        def by_reference(reference: weakref.ref, *given: Any, **named: Any) -> Any:
            return function(reference(), *given, **named)

        @wraps(function)
        def cached(layout: Any, *given: Any, **named: Any) -> Any:
            return by_reference(weakref.ref(layout), *given, **named)

        return cast(Function, cached)

    return decorate
