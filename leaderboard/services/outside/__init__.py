"""Values that an organizer's scorer or raters give entries, as they are stored and versioned."""
