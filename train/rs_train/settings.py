"""The base of both kinds of recipe."""

from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError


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
                ": ".join(filter(None, [".".join(map(str, fault["loc"])), fault["msg"]]))
                for fault in error.errors()
            )
            raise ValueError(f"the recipe is not valid. {'; '.join(faults)}") from None
