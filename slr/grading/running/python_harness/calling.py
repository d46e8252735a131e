"""Finding the function or method that a task names, and calling it."""

import importlib
import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from .values import is_students, plain

Caller = Callable[[list[Any]], tuple[Any, dict[str, Any]]]  # the value, and an object's attributes


def find(name: str, scope: dict[str, Any], count: int) -> Caller | None:
    """A function of that name, or else the first of the student's classes with such a method."""
    if key := key_of(name, scope):
        function = scope[key]
        return lambda given: (plain(function(*map(argument, given)), any_object=True), {})
    for kind in list(scope.values()):
        if isinstance(kind, type) and is_students(kind):
            with suppress(TypeError, ValueError):
                if key := key_of(name, {key: getattr(kind, key, None) for key in dir(kind)}):
                    inspect.signature(getattr(kind(), key)).bind(*range(count))
                    return partial(call_method, kind, key)
    return None


def key_of(name: str, scope: dict[str, Any]) -> str | None:
    """The name as the student spelt it, if something that can be called has it."""
    alike = [name, *(key for key in scope if key.lower() == name.lower())]
    return next((key for key in alike if callable(scope.get(key))), None)


def call_method(kind: type, name: str, given: list[Any]) -> tuple[Any, dict[str, Any]]:
    """Classes modelled on scikit-learn's want x as an n × 1 matrix, and some want y so too."""
    failures = []
    for columns in range(3):
        arguments = list(map(argument, given))
        arguments[:columns] = map(other_shape, arguments[:columns])
        try:
            returned = getattr(instance := kind(), name)(*arguments)
        except Exception as error:
            failures.append(error)
            continue
        state = plain(instance)
        if returned is None or returned is instance:
            return state, {}
        attributes = dict(zip(state["names"], state["values"])) if state else {}
        return plain(returned, any_object=True), attributes
    raise failures[0]


def other_shape(value: Any) -> Any:
    match getattr(value, "shape", None):
        case (_,):
            return value[:, None]
        case (_, 1):
            return value.ravel()
    return value


def argument(value: Any) -> Any:
    """A new copy for every call, because some students centre y in place."""
    match value:
        case {"formula": formula}:
            return formula
        case {"csv": file}:
            return importlib.import_module("pandas").read_csv(file)
        case list():
            return importlib.import_module("numpy").array(value)
    return value
