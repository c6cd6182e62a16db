"""Draw a result's views as matplotlib figures that fit a column of a paper."""
