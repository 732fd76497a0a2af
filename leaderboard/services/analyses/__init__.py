"""Comparisons, ensembles, analyses and reports on the site.

A request decides what its viewer may study (`roster`, `menus`, `questions`) and writes that down as an
order (`orders`). Equal orders share one job (`ledger`). A worker opens what the order names (`studies`),
runs the library (`running`), and stores the answer ready to show (`answers`).
"""
