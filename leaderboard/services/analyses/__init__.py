"""Comparisons, ensembles, analyses and reports on the site.

A `request` checks what its viewer may study (`available`, `entries`, `parameters`) and writes that down as a
`spec`. Equal specs share one of the `jobs`. The `worker` writes the `files`, and stores them as `output`.

Only `files` and `studies` import pandas and Plotly at the top, since those cost each process time and memory.
"""
