"""Weights on disk: a safetensors file, whose metadata says what they are and how they were made."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from rs_agents.alpharank.network import Network
from rs_agents.alpharank.paper import PaperNetwork
from rs_agents.alpharank.shared import SharedNetwork
from rs_gym._support import Floats, checks
from rs_gym.atomic import PathLike, write_atomically

SHIPPED = Path(__file__).with_name("shipped")
MAX_FILE_MIB = 256
_FORMAT, _VERSION = "rs-gym alpharank weights", 2
_NETWORKS: dict[str, Any] = {network.kind: network for network in (SharedNetwork, PaperNetwork)}


@dataclass(frozen=True)
class Model:
    """A network with its weights.

    Attributes:
        notes: The recipe and the learning curve, as JSON values.
    """

    network: Network
    weights: dict[str, Floats]
    notes: dict[str, Any] = field(default_factory=dict)

    def save(self, path: PathLike) -> None:
        settings = asdict(self.network)  # type: ignore[call-overload]
        header = {"kind": self.network.kind, "settings": settings, "notes": self.notes}
        save_arrays(path, _FORMAT, _VERSION, self.weights, header)


def load_model(path: PathLike) -> Model:
    weights, header = load_arrays(path, _FORMAT, _VERSION)
    try:
        network = _NETWORKS[header["kind"]](**header["settings"])
        if header["version"] == 1:
            weights = network.from_version_1(weights)
        fits = {name: array.shape for name, array in weights.items()} == network.shapes()
        model = Model(network, weights, header["notes"])
    except KeyError, TypeError, ValueError:
        fits = False
    if not fits or not all(
        w.dtype == np.float32 and np.isfinite(w).all() for w in weights.values()
    ):
        raise ValueError(f"{path} holds weights that do not fit the network that it names")
    return model


def save_arrays(
    path: PathLike, kind: str, version: int, arrays: Mapping[str, Any], header: dict[str, Any]
) -> None:
    text = json.dumps(header)
    metadata = {"format": kind, "version": str(version), "header": text}
    metadata["sha256"] = _digest(arrays, text)
    write_atomically(path, safetensors.numpy.save(dict(arrays), metadata))


def load_arrays(path: PathLike, kind: str, version: int) -> tuple[dict[str, Any], dict[str, Any]]:
    """The arrays and header of a file of this kind, checked against its checksum.

    The file may have any version up to `version`, and the header is given its own.
    """
    if not checks.path("weights", path).is_file():
        raise FileNotFoundError(f"there is no file of {kind} at {path}")
    checks.file_size(path, MAX_FILE_MIB)
    try:
        with safetensors.safe_open(path, "numpy") as file:
            metadata = file.metadata() or {}
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (safetensors.SafetensorError, TypeError) as error:
        raise ValueError(f"{path} is damaged, or is not a safetensors file: {error}") from None
    if metadata.get("format") != kind:
        raise ValueError(f"{path} does not hold {kind} (it holds {metadata.get('format')!r})")
    if metadata.get("version") not in [str(k + 1) for k in range(version)]:
        raise ValueError(
            f"{path} has format version {metadata.get('version')}, and this release reads up to "
            f"version {version}: upgrade rs-gym"
        )
    if metadata.get("sha256") != _digest(arrays, metadata.get("header", "")):
        raise ValueError(f"{path} is damaged: its checksum does not match")
    return arrays, json.loads(metadata["header"]) | {"version": int(metadata["version"])}


def _digest(arrays: Mapping[str, Any], header: str) -> str:
    digest = hashlib.sha256(header.encode())
    for name in sorted(arrays):
        digest.update(name.encode() + arrays[name].tobytes())
    return digest.hexdigest()
