"""What every Display promises."""

import inspect
import io
import pickle
from dataclasses import dataclass

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_array_equal

from skembedviz import (
    DistortionCurveDisplay,
    DistortionDisplay,
    EmbeddingComparisonDisplay,
    EmbeddingDisplay,
    JLProjection,
    NeighborRecallDisplay,
)
from tests.helpers import NeverFitted, assert_inside, drawn, pixels

X = np.random.default_rng(0).normal(size=(60, 9))
X.flags.writeable = False
NAME = "$10_$20 <b>"


@dataclass
class Case:
    cls: type
    keywords: str  # the option that styles ``artist``
    artist: str

    def styled(self, display):
        artist = getattr(panel(display), self.artist)
        return artist[NAME] if isinstance(artist, dict) else artist

    def make(self, estimator=None, y=X[:, 0], name=NAME, cls=None, **params):
        estimator = estimator or JLProjection(2, random_state=0).fit(X)
        cls = cls or self.cls
        if self.cls is NeighborRecallDisplay:
            return cls.from_estimators({name: estimator}, X, y, name=name, **params)
        if self.cls is EmbeddingComparisonDisplay:
            return cls.from_estimators({name: estimator}, X, y, **params)
        if self.cls is DistortionCurveDisplay:
            params["n_components"] = [2, 5]
        return cls.from_estimator(estimator, X, y, name=name, **params)


def panel(display):
    return (
        next(iter(display.displays_.values())) if hasattr(display, "axes_") else display
    )


@pytest.fixture(
    params=[
        Case(EmbeddingDisplay, "scatter_kwargs", "scatter_"),
        Case(EmbeddingComparisonDisplay, "scatter_kwargs", "scatter_"),
        Case(DistortionDisplay, "hist_kwargs", "histogram_"),
        Case(DistortionCurveDisplay, "worst_kwargs", "worst_line_"),
        Case(NeighborRecallDisplay, "line_kwargs", "lines_"),
    ],
    ids=lambda case: case.cls.__name__,
)
def case(request):
    return request.param


def test_the_constructor_only_stores(case):
    values = {name: object() for name in inspect.signature(case.cls).parameters}
    display = case.cls(**values)
    assert {name: getattr(display, name) for name in values} == values
    assert plt.get_fignums() == []


def test_a_subclass_gets_its_own_type(case):
    child = type("Child", (case.cls,), {})
    assert type(case.make(cls=child)) is child


@pytest.mark.slow
def test_plot_again_leaves_one_drawing_with_its_options(case):
    display = drawn(case.make(**{case.keywords: {"alpha": 0.25, "lw": 3}}))
    ax, n_artists = panel(display).ax_, len(display.figure_.findobj())
    (own,) = ax.plot([], [])
    assert drawn(display.plot()) is display
    assert panel(display).ax_ is ax and len(plt.get_fignums()) == 1
    assert len(display.figure_.findobj()) == n_artists + 1 and own.axes is ax
    artist = case.styled(display)
    assert artist.get_alpha() == 0.25 and np.all(
        artist.get_linewidth() == np.float64(3)
    )
    display.plot(**{case.keywords: None})
    assert case.styled(display).get_alpha() != 0.25


def test_other_axes_keep_the_old_drawing(case):
    display = case.make()
    old = case.styled(display)
    ax = Figure().add_subplot()
    display.plot(ax).plot()
    assert old.axes is not None and panel(display).ax_ is ax
    assert len(ax.texts) == 1


@pytest.mark.parametrize("end", [plt.close, Figure.clear])
def test_a_closed_figure_is_replaced(case, end):
    display = case.make()
    old = display.figure_
    end(old)
    unrelated = plt.figure()  # may take the closed figure's number
    assert display.plot().figure_ not in (old, unrelated)


@pytest.mark.slow
def test_cleared_axes_are_drawn_again(case):
    display = case.make()
    panel(display).ax_.clear()
    assert case.styled(drawn(display.plot())).axes is panel(display).ax_


def test_mistakes_fail_before_the_fit(case):
    with pytest.raises(TypeError, match=f"Did you mean '{case.keywords}'"):
        case.make(NeverFitted(), **{case.keywords[:-1]: {}})
    with pytest.raises(AttributeError, match="alhpa"):
        case.make(NeverFitted(), **{case.keywords: {"alhpa": 1}})
    with pytest.raises(ValueError, match="y has 59 rows, but X has 60"):
        case.make(NeverFitted(), y=X[1:, 0])
    with pytest.raises(ValueError, match="max_samples"):
        case.make(NeverFitted(), max_samples=0)
    with pytest.raises(TypeError, match="ax must be"):
        case.make(NeverFitted(), ax="left")
    assert plt.get_fignums() == []


def test_a_refused_plot_changes_nothing(case):
    display = case.make()
    artist = case.styled(display)
    with pytest.raises(AttributeError):
        display.plot(**{case.keywords: {"alhpa": 1}})
    assert artist.axes is not None
    display.plot()


def test_the_estimator_and_the_style_are_left_alone(case):
    estimator, style = JLProjection(2), dict(mpl.rcParams)
    drawn(case.make(estimator))
    assert vars(estimator) == vars(JLProjection(2))
    assert dict(mpl.rcParams) == style


@pytest.mark.slow
def test_a_pickle_draws_the_same(case):
    display = case.make()
    copy = pickle.loads(pickle.dumps(display))
    assert_array_equal(pixels(drawn(copy)), pixels(drawn(display)))


@pytest.mark.slow
@pytest.mark.parametrize("size", [(3, 3), (4, 8), (12, 5)])
def test_nothing_is_cut_off(case, size):
    display = case.make()
    display.figure_.set_size_inches(size)
    shown = panel(drawn(display))
    assert_inside(shown.ax_.get_tightbbox(), display.figure_.bbox.padded(1))
    assert not shown.ax_.title.get_window_extent().overlaps(
        shown.caption_.get_window_extent()
    )


@pytest.mark.slow
@pytest.mark.parametrize("style", ["default", "dark_background", "ggplot"])
def test_vector_formats_keep_text_as_typed(case, style):
    with plt.style.context([style, {"svg.fonttype": "none"}]):
        figure, svg = case.make().figure_, io.StringIO()
        figure.savefig(svg, format="svg")
        figure.savefig(io.BytesIO(), format="pdf", bbox_inches="tight")
    assert "$10_$20 &lt;b&gt;" in svg.getvalue()


def test_a_bare_display_is_a_short_summary(case):
    text = repr(case.make())
    assert text.startswith(f"<{case.cls.__name__} ") and NAME in text
    assert "0x" not in text and len(text) < 200


@pytest.mark.slow
@pytest.mark.parametrize("side", ["left", "center"])
def test_a_new_title_stays_above_the_caption(case, side):
    with plt.rc_context({"axes.titlelocation": side}):
        display = panel(case.make())
        title = display.ax_.set_title("Mine", size=14)
    drawn(display)
    assert title.get_window_extent().y0 > display.caption_.get_window_extent().y1
    assert_inside(title.get_window_extent(), display.figure_.bbox)
