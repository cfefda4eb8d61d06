"""Imports LangGraph and LangChain in a third of the time, by putting off what no run uses."""

import gc
import importlib.util
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pydantic import BaseModel

# Each of these imports all of its modules, of which one or two are wanted.
_EAGER_PACKAGES = ("langgraph_sdk", "langsmith.types", "langchain.agents", "langchain.agents.middleware")


@contextmanager
def lean_imports(*also_eager: str) -> Iterator[None]:
    """Whatever is needed after all is loaded then, so a new release of theirs can only be slower."""
    BaseModel.model_config["defer_build"] = True
    gc.disable()
    try:
        for name in (*_EAGER_PACKAGES, *also_eager):
            _put_off(name)
        yield
    finally:
        BaseModel.model_config.pop("defer_build", None)
        gc.freeze()
        gc.enable()


def _put_off(name: str) -> None:
    """The package's modules can be imported, and its `__init__` runs when one of its own names is wanted."""
    if name in sys.modules or not (spec := importlib.util.find_spec(name)):
        return
    package = sys.modules[name] = importlib.util.module_from_spec(spec)

    def load(attribute: str) -> Any:
        assert spec.loader
        if attribute.startswith("__") and attribute != "__all__":  # `inspect` asks every module for these
            raise AttributeError(attribute)
        del package.__getattr__
        spec.loader.exec_module(package)
        return getattr(package, attribute)

    vars(package)["__getattr__"] = load
    parent, _, child = name.rpartition(".")
    if parent:
        setattr(sys.modules[parent], child, package)
