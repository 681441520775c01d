"""A word cloud for each metric."""

from collections.abc import Mapping, Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from wordcloud import WordCloud

from um2l.plots.colors import color
from um2l.plots.style import styled

Topic = Mapping[str, float]

_COLUMNS = 3
# At three clouds to a page's width, the smallest word is 6.5 points.
_WIDTH, _HEIGHT, _SMALLEST, _LARGEST = 660, 340, 26, 84


@styled()
def plot_word_clouds(topics: Mapping[str, Sequence[Topic]], title: str) -> Figure:
    """`topics` holds, for each method, the weighted words of each of its metrics."""
    rows = [-(-len(metrics) // _COLUMNS) for metrics in topics.values()]
    figure = Figure(figsize=(7.2, 0.4 + 1.45 * sum(rows)))
    cells, first_row = figure.add_gridspec(sum(rows), _COLUMNS), 0
    for index, (method, metrics) in enumerate(topics.items()):
        for number, words in enumerate(metrics):
            axes = figure.add_subplot(cells[first_row * _COLUMNS + number], xticks=[], yticks=[])
            _draw(axes, words, color(index))
            axes.set_title(
                method if len(metrics) == 1 else f"{method}, reason {number + 1}", fontsize=9
            )
        first_row += rows[index]
    figure.suptitle(title, fontsize=10)
    return figure


def _draw(axes: Axes, words: Topic, tint: str) -> None:
    cloud = WordCloud(
        width=_WIDTH,
        height=_HEIGHT,
        min_font_size=_SMALLEST,
        max_font_size=_LARGEST,
        font_step=2,
        relative_scaling=0.4,
        prefer_horizontal=1,
        margin=16,
        background_color="white",
        color_func=lambda *_, **__: tint,
        random_state=0,
    )
    axes.imshow(cloud.generate_from_frequencies(words).to_array())
    axes.spines[:].set(visible=True, color="0.8")
