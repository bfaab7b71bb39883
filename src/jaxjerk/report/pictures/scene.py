"""What the pictures of tracks show, as plain arrays that can be sent to another process."""

from typing import NamedTuple

from jaxjerk.recording import Floats, Indices


class Panel(NamedTuple):
    """One channel in one row: its speeds above its error."""

    span: tuple[float, float]
    time: Floats
    recorded: Floats
    fitted: Floats
    error: Floats
    top_speed: float  # of the axis, as is the next; all rows share them
    top_error: float
    speed_label: str
    error_label: str
    numbers: Indices  # of the submovements in this row
    bells: Floats  # (submovements, phases, 2) times and speeds, from onset to end
    probability: Floats  # of each, or NaN


class PathView(NamedTuple):
    """The path on the two axes along which it spreads most."""

    position: Floats  # with NaN between segments
    steps: Floats  # the displacement of each submovement
    ends: Floats  # where each leads
    target: Floats | None  # the places that it took
    labels: tuple[str, ...]


class Scene(NamedTuple):
    """The picture of one track. All its times count from one origin."""

    title: str
    time_label: str
    rows: list[list[Panel]]
    outliers: Floats
    frozen: Floats  # (spans, 2)
    jumps: Floats
    path: PathView | None

    @property
    def layout(self) -> tuple[int, int, bool]:
        """The numbers of rows and channels, and whether there is a path. Scenes of one layout can share a figure."""
        return len(self.rows), len(self.rows[0]), self.path is not None

    @property
    def texts(self) -> list[str]:
        """The texts that may hold the user's own characters."""
        return [self.title, *(panel.speed_label for panel in self.rows[0]), *(self.path.labels if self.path else ())]


class Thumbnail(NamedTuple):
    """Shapes in inches from the corner of a cell. They are small, so that thousands can wait for their sheet."""

    title: str
    lines: list[Floats]
    bells: Floats
    roles: list[str]
    probability: Floats
    target: Floats
    doubtful: bool = False


class Sheet(NamedTuple):
    """One page of thumbnails."""

    thumbnails: list[Thumbnail]

    @property
    def texts(self) -> list[str]:
        return [one.title for one in self.thumbnails]


Picture = Scene | Sheet
