"""What the elements of an article tell a batch, which copies it into the run's manifest."""

from typing import Literal, NotRequired, TypedDict

# A batch names the run's folder in this environment variable.
FOLDER_VARIABLE = "WORKBENCH_RUN_FOLDER"
# An element leaves its record under this key of its output's metadata.
RECORD_KEY = "workbench"

Holds = bool | Literal["in part"] | None
VERDICTS: dict[Holds, str] = {
    True: "Holds",
    "in part": "Holds in part",
    False: "Does not hold",
    None: "Undecided",
}


class TableRecord(TypedDict):
    file: str
    caption: str
    rows: int
    kinds: list[str]
    formats: NotRequired[dict[str, str]]
    headings: NotRequired[dict[str, str]]
    rows_shown: NotRequired[int]
    ranked: NotRequired[bool]


class FigureRecord(TypedDict):
    file: str
    caption: str
    main: NotRequired[bool]


class ClaimRecord(TypedDict):
    source: str
    finding: str
    holds: Holds
    by: NotRequired[str]
