"""The views of single queries in a comparison."""

import numpy as np

from cfcore import compare
from cfcore.testing import samples


def drawings(X, answers, names="a", **options):
    data = {"X": X, "X_train": X, "model": samples.classifier, "counterfactuals": answers}
    result = compare(dict.fromkeys(names, data), metrics="validity", **options)
    return [view for view in result.views if view.kind == "lines"]


def test_a_view_has_the_row_of_its_query_and_each_methods_first_answer_in_every_channel():
    X = samples.series(9, 2, seed=0)
    views = drawings(X, {"query": np.stack([-X, -2 * X], axis=1)}, n_queries=3, k=2)
    assert len({view.query for view in views}) == 3
    for view in views:
        lines = [list(panel.lines.values()) for panel in view.figures[f"Query {view.query}"]]
        np.testing.assert_allclose(lines, np.stack([X[view.query], -X[view.query]], axis=1), atol=1e-5)
        assert "first counterfactual" in view.caption


def test_data_sets_share_the_room_and_a_query_that_divides_the_methods_is_among_those_drawn():
    X = np.tile(samples.series(30, 1, seed=0)[:, 0], 50)
    partial = -X
    partial[29] = np.nan
    views = drawings(X, {"all": -X, "most": partial}, "abc")
    assert sum(len(line) for view in views for line in view.figures[view.title][0].lines.values()) <= 120_000
    assert sorted(sum(view.title.startswith(name) for view in views) for name in "abc") == [8, 8, 9]
    assert [view.title for view in views if view.query == 29] == [f"{name}, query 29" for name in "abc"]
