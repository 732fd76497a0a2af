"""Who may see what, and who may submit now."""
