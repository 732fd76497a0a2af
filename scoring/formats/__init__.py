"""How bytes become rows and records. Nothing here raises anything but InputError."""
