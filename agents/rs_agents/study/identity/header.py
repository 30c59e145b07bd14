"""A journal's first line, which says whose journal it is."""

import json
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from rs_agents.study.identity.profile import Profile

VERSION = 2


class Header(BaseModel, strict=True):
    """What makes two runs the same study. The budget and the agent may change.

    Attributes:
        designs: Their digest, before any run.
        changed_designs: Their digests after the simulator changed them, most recent last.
        simulator: Its name.
        earlier: A digest of the samples that the user already had.
        profiles: Of each simulator that has made runs, most recent last.
    """

    format: Literal["rs-gym journal"] = "rs-gym journal"
    version: Annotated[int, Field(ge=1, le=VERSION)]
    n_designs: int
    designs: str
    simulator: str
    minimize: bool
    seed: Annotated[int, Field(ge=0)]
    common_seeds: bool
    earlier: str
    changed_designs: list[str] = []
    profiles: list[Profile] = []

    def line(self) -> bytes:
        unknown = {"changed_designs", "profiles"} if self.version == 1 else None
        return f"{json.dumps(self.model_dump(exclude=unknown))}\n".encode()
