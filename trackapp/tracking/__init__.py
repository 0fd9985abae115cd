"""Following one box: crop, networks, correlation filter, and the search for a lost target."""
