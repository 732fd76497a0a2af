"""Human ratings: uploading them, and the blind sheets that raters fill in."""
