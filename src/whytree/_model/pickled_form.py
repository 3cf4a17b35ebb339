"""A pickle's state: the saved form, with its bulky parts as arrays and bytes."""

from typing import Any

import msgspec
import numpy as np

from whytree._model.builder import tree_from_arrays
from whytree._model.joining import join, separate
from whytree._model.learner import Learner
from whytree._model.model import Model
from whytree._model.profile import Profile
from whytree._model.saved_form import (
    VERSION,
    SavedModel,
    arrays_of,
    check_version,
    pack_with,
    saved_profiles,
    unpack_with,
)
from whytree._runtime.arrays import Array
from whytree._table.schema import Column
from whytree._wording.findings import WhytreeError


def to_pickled(model: Model) -> dict[str, Any]:
    """Plain data, with the trees as the arrays of one joined tree."""
    trees = model.all_trees
    joined = join(trees) if len(trees) > 1 else trees[0]
    arrays = {name: _narrowed(array) for name, array in arrays_of(joined).items()}
    return {
        "version": VERSION,
        "model": msgspec.to_builtins(pack_with(model, [])),
        "trees": arrays,
        "profiles": msgspec.msgpack.encode(saved_profiles(model)),  # far quicker than pickle
    }


def _narrowed(array: Array) -> Array:
    """Whole numbers in the smallest signed type that holds them. No array has one below -2."""
    if array.dtype.kind != "i":
        return array
    return array.astype(np.min_scalar_type(-1 - int(array.max(initial=0))))


def from_pickled(state: dict[str, Any], learner: Learner) -> Model:
    """A pickle can run any code, so checking its arrays would guard against nothing."""
    try:
        check_version(state["version"])
        trees = separate(tree_from_arrays(**state["trees"])) if "trees" in state else None
        # Nor are its columns checked, which would be most of the work where they are many.
        listed = state["model"]["columns"]
        saved = msgspec.convert(state["model"] | {"columns": []}, SavedModel)
        columns = msgspec.convert(listed, tuple[Column, ...])
        if "profiles" in state:
            profiles = msgspec.msgpack.decode(state["profiles"], type=dict[int, Profile])
        else:  # up to version 5
            found = {at: each["profile"] for at, each in enumerate(listed) if each.get("profile")}
            profiles = msgspec.convert(found, dict[int, Profile])
        return unpack_with(saved, learner, columns, profiles, trees)
    except (WhytreeError, msgspec.ValidationError) as error:
        why = error if isinstance(error, WhytreeError) else str(error)
        raise WhytreeError("cannot_unpickle", "Cannot unpickle the tree. {why}", why=why) from None
