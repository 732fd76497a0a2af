"""The site's side of `goldboard scorer`: tokens, programs, and the work that scorers take."""
