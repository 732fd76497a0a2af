"""Live evaluation. `engine` keeps a run; `calling` and `serving` are the two ways in."""
