"""Live evaluation. `engine` keeps a run; `push` and `pull` are the two ways in."""
