"""Comparisons, ensembles, analyses and reports on the site.

A `request` checks what its viewer may study (`available`, `entries`, `parameters`) and writes that down as a
`spec`. Equal specs share one of the `jobs`. The `worker` runs the library, and stores its `output`.

Only the worker's modules import pandas and Plotly at the top, since they would slow each process's start.
"""
