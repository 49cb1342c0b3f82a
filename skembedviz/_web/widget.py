"""The page as a notebook's widget. Only this module needs anywidget."""

from typing import Any

import numpy as np
import traitlets
from anywidget import AnyWidget

from .._utils import check_positions
from .page import read_asset


class MapWidget(AnyWidget):
    """An interactive map whose ``selection`` holds row positions, both ways."""

    _esm = read_asset("widget.js")
    _frame = traitlets.Unicode().tag(sync=True)
    selection = traitlets.Any().tag(sync=True)

    def __init__(self, frame: str, n_samples: int) -> None:
        self._n_samples = n_samples
        super().__init__(_frame=frame, selection=[])

    def __repr__(self) -> str:
        return (
            f"<MapWidget: {len(self.selection):,} of {self._n_samples:,} rows selected>"
        )

    @traitlets.validate("selection")
    def _as_positions(self, proposal: Any) -> list[int]:
        rows = [] if proposal["value"] is None else proposal["value"]
        return np.unique(check_positions(rows, self._n_samples, "selection")).tolist()
