"""Everything that decides which corpus is generated."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from svlta.generation.common.errors import SVLTAError, first_problem
from svlta.generation.recipes.recipe import Simulator


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    seed: Annotated[int, Field(ge=0, lt=2**63)] = 0
    scale: Annotated[float, Field(gt=0, le=100)] = 1.0
    simulator: Simulator = "builtin"
    traversal: Literal["dfs", "bfs"] = "dfs"
    reweighting: bool = True
    permutation: bool = True
    duration_diversity: bool = True
    planning: bool = True
    lean: Annotated[float, Field(ge=0, le=1)] = 0.168
    """A cell's quota falls by exp(-lean) for each further part of the video that its moments span."""
    filter: Literal["icgf", "adversarial", "random", "none"] = "icgf"
    filter_rate: Annotated[float, Field(ge=0, le=0.5)] = 0.02

    @classmethod
    def checked(cls, **values: Any) -> "Settings":
        try:
            return cls(**values)
        except ValidationError as error:
            raise SVLTAError(f"Impossible setting {first_problem(error)}.") from None
