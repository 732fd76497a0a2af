"""What `goldboard scorer` does on the organizer's own machine. It needs no Django."""
