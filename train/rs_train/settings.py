"""The base of every kind of recipe, and its file."""

import tomllib
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from rs_gym._support import checks
from rs_gym.atomic import PathLike

MAX_FILE_MIB = 1


class Settings(BaseModel):
    """Frozen and checked. An unknown name is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class UserSettings(Settings):
    """Settings that users give: an error lists their faults on one line."""

    def __init__(self, **settings: Any):
        try:
            super().__init__(**settings)
        except ValidationError as error:
            faults = (
                ": ".join(
                    filter(
                        None,
                        [
                            ".".join(map(str, fault["loc"])),
                            fault["msg"].removeprefix("Value error, "),
                        ],
                    )
                )
                for fault in error.errors()
            )
            raise ValueError(f"the recipe is not valid. {'; '.join(faults)}") from None


def read_toml[Kind: UserSettings](path: PathLike, kind: type[Kind]) -> Kind:
    content = checks.file_size(path, MAX_FILE_MIB).read_bytes()
    try:
        return kind(**tomllib.loads(content.decode("utf-8-sig")))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise ValueError(f"{path} is not a TOML file in UTF-8: {error}") from None
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
