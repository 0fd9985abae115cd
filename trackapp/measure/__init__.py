"""Motion in the user's units: true times, derivatives and fits."""
