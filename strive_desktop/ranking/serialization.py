"""Converts models to and from named arrays, which an npz file stores without pickled code.

Array names are a stored format: the shipped models and every library's personal model use them.
"""

from collections.abc import Mapping
from dataclasses import Field, field, fields, is_dataclass
from typing import Any, get_type_hints


def serialize_as(array_name: str) -> Any:
    """Declare a dataclass field that is stored under `array_name` instead of its own name."""
    return field(metadata={"array_name": array_name})


def to_arrays(model: Any, prefix: str = "") -> dict[str, Any]:
    """Return the leaves of the nested dataclasses in `model`, keyed by dotted name."""
    if not is_dataclass(model):
        return {prefix.rstrip("."): model}
    return {
        name: array
        for model_field in fields(model)
        for name, array in to_arrays(
            getattr(model, model_field.name), f"{prefix}{_get_array_name(model_field)}."
        ).items()
    }


def from_arrays[Model](
    model_type: type[Model], arrays: Mapping[str, Any], prefix: str = ""
) -> Model:
    """Build a `model_type` from `arrays`. The inverse of `to_arrays`."""
    if not is_dataclass(model_type):
        leaf: Model = arrays[prefix.rstrip(".")]
        return leaf
    field_types = get_type_hints(model_type)
    return model_type(
        **{
            model_field.name: from_arrays(
                field_types[model_field.name], arrays, f"{prefix}{_get_array_name(model_field)}."
            )
            for model_field in fields(model_type)
        }
    )


def _get_array_name(model_field: Field[Any]) -> str:
    return str(model_field.metadata.get("array_name", model_field.name))
